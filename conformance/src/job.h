/* A piece of work for a worker, and what comes back. */
#ifndef FPASSAY_JOB_H
#define FPASSAY_JOB_H

#include <fpassay/check.h>

#include <stdatomic.h>

enum { SLICE_BITS = 24 };

typedef struct {
    uint32_t check;  /* conversion * subject_count + subject */
    uint16_t slice;  /* of a sweep */
    uint8_t stage;   /* an fpa_stage */
    bool joins_last; /* it needs the inputs of the job before it, so the same worker takes it */
} job;

typedef struct {
    size_t job;
    bool impossible; /* the job could not be done, and `error` says why */
    union {
        struct {
            fpa_tally tally;
            fpa_finding finding;
        };
        fpa_error error;
    };
} outcome;

/* The call that a worker is making. It lies in shared memory, to outlive a crash. */
typedef struct {
    atomic_ullong steps; /* odd while the subject has control */
    bool is_opening;
    size_t n;
    uint64_t first_input;
    unsigned src_offset, dst_offset; /* from a 64-byte boundary */
    char setting[64];
} call_record;

/* "in a call with n = 17, ..." */
void fpa_describe_call(const call_record *call, const fpa_format *from, char *text, size_t size);

/* The jobs of a request, in the order to hand them out. The caller frees them. */
job *fpa_plan_jobs(const fpa_request *request, size_t *count, fpa_error *error);

#endif
