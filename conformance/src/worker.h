/* A worker is a forked process with one thread, and the only place where a subject runs. */
#ifndef FPASSAY_WORKER_H
#define FPASSAY_WORKER_H

#include "job.h"

#include <sys/types.h>

typedef struct {
    size_t first, end;
} job_range;

typedef struct {
    pid_t pid;  /* 0 if none is running */
    int socket; /* takes a job_range, and gives an outcome for each job in it */
    call_record *call;
} worker;

bool fpa_worker_start(worker *w, const fpa_request *request, const job *jobs, fpa_error *error);

/* Kills it if it still runs. Returns its wait status, and leaves its last call in *last. */
int fpa_worker_stop(worker *w, call_record *last);

/* Whether it has ended, though a child of its own may still hold the socket open. */
bool fpa_worker_has_ended(const worker *w);

#endif
