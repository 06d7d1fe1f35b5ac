/* Memory between two pages that fault when touched. */
#ifndef FPASSAY_ARENA_H
#define FPASSAY_ARENA_H

#include <fpassay/error.h>

#include <stddef.h>

typedef struct {
    unsigned char *start, *end;
} arena;

/* Makes it at least `size` bytes long. Growing loses the contents. */
bool fpa_arena_reserve(arena *a, size_t size, fpa_error *error);
void fpa_arena_free(arena *a);

#endif
