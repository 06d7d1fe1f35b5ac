/* Two kernels to try with `fpassay check --from f32 --to bf16 --lib FILE --symbol NAME`. */
#include <stddef.h>
#include <stdint.h>

/* A common shortcut. It sends ties away from zero, and turns some NaNs into Inf or zero. */
void add_half(const uint32_t *src, uint16_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++)
        dst[i] = (uint16_t)((src[i] + 0x8000) >> 16);
}

void nearest_even(const uint32_t *src, uint16_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++) {
        const uint32_t rounded = (src[i] + 0x7fff + (src[i] >> 16 & 1)) >> 16;
        dst[i] = (uint16_t)((src[i] & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : rounded);
    }
}
