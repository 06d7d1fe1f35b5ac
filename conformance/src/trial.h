/* What a worker holds while it does a job, and the stages that it can run. */
#ifndef FPASSAY_TRIAL_H
#define FPASSAY_TRIAL_H

#include "arena.h"
#include "batches.h"
#include "job.h"

/* Around an array, for a subject that strays where that is not being looked for. */
enum { SPARE_BYTES = 256 };

typedef struct {
    const fpa_request *request;
    call_record *call;
    batches held;
    arena src, dst;      /* the subject's arrays */
    arena inputs, usual; /* ours, which it never sees */
    const job *job;
    const fpa_subject *subject;
    const fpa_conversion *conversion;
    fpa_callable callable;
    fpa_codes own_results; /* the subject's for the quick inputs, if some were wrong */
    fpa_codes counted;     /* for each quick input, whether this job has found it wrong */
    bool accepted_poison;  /* a result that passed may only be what was there before the call */
    fpa_tally tally;
    fpa_finding finding;
    fpa_error error;
} trial;

void fpa_trial_run(trial *t, const job *piece, outcome *result);

/* Every stage returns false, with t->error, only if it could not be run. */
typedef bool stage_function(trial *t);
stage_function fpa_stage_values, fpa_stage_sweep, fpa_stage_shuffled, fpa_stage_one_by_one,
    fpa_stage_lengths, fpa_stage_alignment, fpa_stage_guard_pages, fpa_stage_environments,
    fpa_stage_monotone, fpa_stage_levels_reached, fpa_stage_representable, fpa_stage_round_trip,
    fpa_stage_sign_symmetry, fpa_stage_mode_order;

static inline const batch *trial_batch(trial *t, batch_kind kind) {
    return fpa_batch(&t->held, kind, t->request, &t->error);
}

/* The least length from n up that the subject takes. */
size_t fpa_trial_length(const trial *t, size_t n);

/* The least length from n up that the subject takes and that leaves no vector a tail. */
size_t fpa_trial_whole_length(const trial *t, size_t n);

/* A length from n up that the subject takes, and that leaves a remainder however it is split. */
size_t fpa_trial_awkward_length(const trial *t, size_t n);

/* Words that describe the calls from here on; "" for none. */
void fpa_trial_setting(trial *t, const char *setting);

/* Leaves a record of the call, makes it, and sees that the floating-point controls were kept. */
void fpa_trial_call(trial *t, const fpa_callable *callable, const fpa_codes *src, void *dst);

/* New results for the inputs under any conversion: the subject's if it has that one, or else the
 * oracle's. Nothing is judged. */
bool fpa_trial_results(trial *t, const fpa_conversion *conversion, const fpa_codes *inputs,
                       fpa_codes *results);

/* The subject's result for one input, from a call that holds nothing else. */
bool fpa_trial_result(trial *t, uint64_t input, uint64_t *got);

/* Counts a failure that is not a wrong result, and keeps the words of the first. */
void fpa_trial_problem(trial *t, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, for a failure of the last call. */
void fpa_trial_problem_in_call(trial *t, const char *problem);

#endif
