/* Hands jobs to workers, and turns a worker's death into a failing outcome. */
#ifndef FPASSAY_POOL_H
#define FPASSAY_POOL_H

#include "job.h"

/* Returning false, with an error, ends the run. */
typedef bool outcome_taker(void *context, const outcome *result, fpa_error *error);

/* Gives `take` one outcome for each job, but none for what is left of a check that hung. */
bool fpa_pool_run(const plan *work, outcome_taker *take, void *context, fpa_error *error);

#endif
