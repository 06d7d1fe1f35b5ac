/* A library that is awkward to judge. Its functions mostly convert bf16 to f32. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

const int table[4] = {1, 2, 3, 4};

void chatty(const uint16_t *src, uint32_t *dst, size_t n) {
    puts("hello");
    for (size_t i = 0; i < n; i++)
        dst[i] = (uint32_t)src[i] << 16;
}

void stops(const uint16_t *src, uint32_t *dst, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (src[i] == 0x3f80)
            abort();
        dst[i] = (uint32_t)src[i] << 16;
    }
}

float widen_one(uint16_t code) {
    const union {
        uint32_t bits;
        float value;
    } wide = {(uint32_t)code << 16};
    return wide.value;
}

/* From e5m2 to itself. */
int spill(uint8_t code) { return code == 0x40 ? 0x140 : code; }

void counts_in_int(const uint16_t *src, uint32_t *dst, size_t n) {
    for (int i = 0; i < (int)n; i++)
        dst[i] = (uint32_t)src[i] << 16;
}
