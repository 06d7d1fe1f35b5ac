/* fpassay check --from f32 --to bf16 --lib FILE --symbol one_value --signature 'uint16_t(float)' */
#include <math.h>
#include <stdint.h>
#include <string.h>

uint16_t one_value(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return isnan(x) ? 0x7fc0 : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
