/* A library that is awkward to judge. Its functions convert bf16 to f32. */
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
