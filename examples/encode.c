/* Uses the kernels from another program. It links against libfpassay_kernels.a and libc alone. */
#include <fpassay/kernels.h>

#include <stdio.h>

int main(void) {
    const fpa_kernel_spec spec = {.from = "f32", .to = "e4m3fn", .overflow = "sat"};
    fpa_kernel *kernel;
    const fpa_kernel_status status = fpa_kernel_new(&spec, &kernel);
    if (status != FPA_KERNEL_OK) {
        fprintf(stderr, "%s\n", fpa_kernel_status_text(status));
        return 1;
    }
    const float values[3] = {1.0F, -0.3F, 1000.0F};
    unsigned char codes[3];
    fpa_kernel_run(kernel, values, codes, 3);
    printf("%02x %02x %02x\n", codes[0], codes[1], codes[2]);
    fpa_kernel_free(kernel);
    return 0;
}
