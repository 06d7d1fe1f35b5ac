/* fpassay check --from f32 --to bf16 --qdq --lib FILE --symbol round_trip */
#include <stddef.h>
#include <stdint.h>

void round_trip(const uint32_t *src, uint32_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++)
        dst[i] =
            src[i] << 1 > 0xff000000 ? src[i] : (src[i] + 0x7fff + (src[i] >> 16 & 1)) & 0xffff0000;
}
