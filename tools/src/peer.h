/* PyTorch in a process of its own, which times one round whenever it is asked. */
#ifndef FPASSAY_PEER_H
#define FPASSAY_PEER_H

#include <fpassay/bench.h>
#include <fpassay/codes.h>

#include <sys/types.h>

typedef struct {
    pid_t pid;
    FILE *replies; /* NULL if it is not running */
} peer;

/* Each leaves the reason in timing->skipped if the peer cannot go on. */
void fpa_peer_start(peer *p, const fpa_bench_request *request, const fpa_codes *inputs,
                    fpa_timing *timing);
double fpa_peer_nanoseconds(peer *p, fpa_timing *timing);

void fpa_peer_stop(peer *p);

#endif
