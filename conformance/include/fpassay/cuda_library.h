/* What the library built in cuda/ exports, as `fpa_cuda_functions`. */
#ifndef FPASSAY_CUDA_LIBRARY_H
#define FPASSAY_CUDA_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *from, *to, *round, *overflow;
    bool on_device;
} fpa_cuda_conversion;

/* The inputs from `first` up to the next run's should give `code`. */
typedef struct {
    uint32_t first, code;
} fpa_cuda_run;

/* Those that return text return NULL if all went well. */
typedef struct {
    const char *(*find_device)(void);
    bool (*has)(const fpa_cuda_conversion *conversion);
    const char *(*convert)(const fpa_cuda_conversion *conversion, const void *src, void *dst,
                           size_t n);
    /* Makes `count` f32 inputs from `first` on and converts them, all in one place, and counts
     * those that give their run's code; 0 if it could not. */
    uint32_t (*count_right)(const fpa_cuda_conversion *conversion, const fpa_cuda_run *runs,
                            uint32_t run_count, uint32_t first, uint32_t count);
} fpa_cuda_library;

#endif
