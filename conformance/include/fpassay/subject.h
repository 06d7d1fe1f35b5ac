/* A subject is a kernel under test. Ours and anyone else's pass through this one interface. */
#ifndef FPASSAY_SUBJECT_H
#define FPASSAY_SUBJECT_H

#include <fpassay/result.h>

typedef struct {
    void (*run)(void *state, const void *src, void *dst, size_t n);
    void (*close)(void *state); /* may be NULL */
    void *state;
} fpa_callable;

typedef struct fpa_subject {
    fpa_subject_facts facts;
    bool any_conversion; /* it can be opened for the reverse conversion and the other modes too */
    bool any_alignment;  /* its arrays need not be aligned even to their elements */
    bool is_slow;        /* at the full level, only its default conversions are swept */
    /* A check calls this only in its workers. A failure ends the whole run as a wrong call. */
    bool (*open)(const struct fpa_subject *subject, const fpa_conversion *conversion,
                 fpa_callable *callable, fpa_error *error);
    const void *context;
} fpa_subject;

/* Our kernels on each instruction set, slowest first, those that this CPU lacks included.
 * With `isa`, or failing that FPASSAY_ISA, only that one, which must be available.
 * Returns how many there are, or 0 with an error. */
enum { FPA_MOST_OWN_SUBJECTS = 8 };
size_t fpa_own_subjects(const char *isa, fpa_subject subjects[FPA_MOST_OWN_SUBJECTS],
                        fpa_error *error);

/* `void symbol(const void *src, void *dst, size_t n)` in a shared library. */
fpa_subject fpa_library_subject(const char *path, const char *symbol);

#endif
