/* fpassay check --from f32 --to bf16 --cmd ./filter */
#include <stdint.h>
#include <stdio.h>

int main(void) {
    uint32_t in[4096];
    uint16_t out[4096];
    for (size_t n; (n = fread(in, sizeof *in, 4096, stdin)) > 0;
         fwrite(out, sizeof *out, n, stdout))
        for (size_t i = 0; i < n; i++)
            out[i] = in[i] << 1 > 0xff000000
                         ? 0x7fc0
                         : (uint16_t)((in[i] + 0x7fff + (in[i] >> 16 & 1)) >> 16);
    return 0;
}
