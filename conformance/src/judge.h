/* Compares a subject's results with the oracle's answers. */
#ifndef FPASSAY_JUDGE_H
#define FPASSAY_JUDGE_H

#include "trial.h"

/* `count` consecutive inputs from example->input on gave example->got. */
void fpa_judge_result(trial *t, const fpa_example *example, uint64_t count);

/* Fills dst with the complement of the usual results, so that an element left unwritten fails. */
void fpa_poison(unsigned char *restrict dst, const unsigned char *restrict usual, size_t size);

typedef enum { IN_THE_OPEN, AFTER_GUARD_PAGE, BEFORE_GUARD_PAGE } placement;

typedef struct {
    const batch *vectors;
    size_t first; /* the batch wraps round at its end */
    size_t n;
    size_t padding; /* elements at the end of the n that are not judged */
    placement place;
    size_t src_offset, dst_offset; /* in the open: bytes past a 64-byte boundary */
} attempt;

/* Makes one call on poisoned output between canaries, and judges all that it did. */
bool fpa_judge_attempt(trial *t, attempt a);

#endif
