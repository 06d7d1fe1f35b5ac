/* fpassay check --from f32 --to bf16 --round sr-a --random-bits 16 --lib FILE --symbol stochastic
 */
#include <stddef.h>
#include <stdint.h>

void stochastic(const uint32_t *src, const uint32_t *random, uint16_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++)
        dst[i] =
            src[i] << 1 > 0xff000000 ? 0x7fc0 : (uint16_t)((src[i] + (random[i] & 0xffff)) >> 16);
}
