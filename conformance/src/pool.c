#include "pool.h"

#include "worker.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, POLL_MILLISECONDS = 100 };

typedef struct {
    worker worker;
    job_range left; /* of the jobs it was given */
    bool is_busy;
    unsigned long long steps_seen;
    double seconds_in_call;
} slot;

typedef struct {
    const fpa_request *request;
    const job *jobs;
    size_t job_count, next_job;
    bool *hung; /* by check: each further job would cost another timeout */
    outcome_taker *take;
    void *context;
    fpa_error *error;
} pool;

double fpa_seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static size_t worker_count(const fpa_request *request) {
    cpu_set_t cores;
    size_t count = request->workers;
    if (count == 0)
        count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores)
                                                                : MOST_WORKERS;
    return count < MOST_WORKERS ? count : MOST_WORKERS;
}

static unsigned timeout_of(const pool *p) {
    return p->request->settings.timeout ? p->request->settings.timeout : FPA_DEFAULT_TIMEOUT;
}

static bool find_work(pool *p, job_range *left) {
    for (;;) {
        while (left->first < left->end && p->hung[p->jobs[left->first].check])
            left->first++;
        if (left->first < left->end || p->next_job == p->job_count)
            return left->first < left->end;
        left->first = p->next_job++;
        while (p->next_job < p->job_count && p->jobs[p->next_job].joins_last)
            p->next_job++;
        left->end = p->next_job;
    }
}

static bool feed(pool *p, slot *s) {
    if (s->is_busy || !find_work(p, &s->left))
        return true;
    if (!s->worker.pid && !fpa_worker_start(&s->worker, p->request, p->jobs, p->error))
        return false;
    /* If it has just died, the next poll says so. */
    send(s->worker.socket, &s->left, sizeof s->left, MSG_NOSIGNAL);
    s->is_busy = true;
    s->seconds_in_call = 0;
    return true;
}

static bool report_death(pool *p, slot *s, bool hung) {
    call_record last;
    const int status = fpa_worker_stop(&s->worker, &last);
    outcome result = {.job = s->left.first++, .tally.failures = 1};
    s->is_busy = false;
    const uint32_t check = p->jobs[result.job].check;
    p->hung[check] |= hung;
    const bool in_subject = last.steps % 2;
    if (!in_subject && !hung && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return fpa_fail(p->error, "a worker was killed outside the subject; is memory short?");
    fpa_finding *finding = &result.finding;
    finding->lost_counts = true;
    const char *when = in_subject ? "" : " between calls, perhaps from memory damaged";
    if (hung)
        snprintf(finding->problem, sizeof finding->problem, "did not return within %u s",
                 timeout_of(p));
    else if (WIFSIGNALED(status))
        snprintf(finding->problem, sizeof finding->problem, "crashed with signal %d (%s)%s",
                 WTERMSIG(status), strsignal(WTERMSIG(status)), when);
    else
        snprintf(finding->problem, sizeof finding->problem, "ended its process with status %d%s",
                 WEXITSTATUS(status), when);
    fpa_describe_call(&last, &p->request->conversions[check / p->request->subject_count].from,
                      finding->problem_setting, sizeof finding->problem_setting);
    return p->take(p->context, &result, p->error);
}

/* The subject shares the worker's memory, so nothing that a worker sends is trusted to be sane. */
static bool is_sane(const outcome *result, const slot *s) {
    if (result->job != s->left.first)
        return false;
    if (result->impossible)
        return memchr(result->error.message, 0, sizeof result->error.message);
    const fpa_finding *finding = &result->finding;
    return finding->wrong.count <= FPA_MOST_EXAMPLES && finding->open.count <= FPA_MOST_EXAMPLES &&
           memchr(finding->problem, 0, sizeof finding->problem) &&
           memchr(finding->problem_setting, 0, sizeof finding->problem_setting) &&
           memchr(finding->setting, 0, sizeof finding->setting);
}

static bool attend(pool *p, slot *s, double seconds) {
    const bool had_ended = fpa_worker_has_ended(&s->worker);
    while (s->is_busy) {
        outcome result;
        const ssize_t size = recv(s->worker.socket, &result, sizeof result, MSG_DONTWAIT);
        if (size < 0 && (errno == EAGAIN || errno == EINTR) && !had_ended)
            break;
        if (size != sizeof result || !is_sane(&result, s))
            return report_death(p, s, false);
        s->is_busy = ++s->left.first < s->left.end;
        if (!p->take(p->context, &result, p->error))
            return false;
    }
    const unsigned long long steps = atomic_load(&s->worker.call->steps);
    s->seconds_in_call = steps % 2 && steps == s->steps_seen ? s->seconds_in_call + seconds : 0;
    s->steps_seen = steps;
    return !s->is_busy || s->seconds_in_call < timeout_of(p) || report_death(p, s, true);
}

static bool run(pool *p, slot *slots, size_t count) {
    for (double then = fpa_seconds_now();;) {
        struct pollfd sockets[MOST_WORKERS];
        nfds_t busy = 0;
        for (slot *s = slots; s < slots + count; s++) {
            if (!feed(p, s))
                return false;
            if (s->is_busy)
                sockets[busy++] = (struct pollfd){.fd = s->worker.socket, .events = POLLIN};
        }
        if (busy == 0)
            return true;
        poll(sockets, busy, POLL_MILLISECONDS);
        /* A long gap means that we were suspended, which is not the subject's doing. */
        const double now = fpa_seconds_now(), seconds = now - then < 1 ? now - then : 0;
        then = now;
        for (slot *s = slots; s < slots + count; s++)
            if (s->is_busy && !attend(p, s, seconds))
                return false;
    }
}

bool fpa_pool_run(const fpa_request *request, const job *jobs, size_t job_count,
                  outcome_taker *take, void *context, fpa_error *error) {
    bool *hung = calloc(request->conversion_count * request->subject_count, sizeof *hung);
    if (!hung)
        return fpa_fail(error, "out of memory for the workers");
    pool p = {request, jobs, job_count, 0, hung, take, context, error};
    slot slots[MOST_WORKERS] = {0};
    const bool finished = run(&p, slots, worker_count(request));
    call_record last;
    for (slot *s = slots; s < slots + MOST_WORKERS; s++)
        if (s->worker.pid)
            fpa_worker_stop(&s->worker, &last);
    free(hung);
    return finished;
}
