#include "worker.h"

#include "trial.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A subject must not read our input, write among our results, dump core or outlive us. */
static void isolate(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    for (int number = 1; number < SIGRTMIN; number++)
        if (signal(number, SIG_DFL) == SIG_IGN && (number == SIGHUP || number == SIGINT))
            signal(number, SIG_IGN);
    setenv("OMP_NUM_THREADS", "1", 0); /* there is a worker on every core already */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static _Noreturn void serve(const worker *w, const fpa_request *request, const job *jobs) {
    trial t = {.request = request, .call = w->call};
    job_range range;
    while (TEMP_FAILURE_RETRY(recv(w->socket, &range, sizeof range, 0)) == sizeof range) {
        for (size_t i = range.first; i < range.end; i++) {
            outcome result = {.job = i};
            fpa_trial_run(&t, &jobs[i], &result);
            fflush(stdout);
            if (TEMP_FAILURE_RETRY(send(w->socket, &result, sizeof result, 0)) != sizeof result)
                _exit(1);
        }
    }
    _exit(0);
}

bool fpa_worker_start(worker *w, const fpa_request *request, const job *jobs, fpa_error *error) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return fpa_fail(error, "cannot start a worker: %s", strerror(errno));
    w->call =
        mmap(NULL, sizeof *w->call, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL); /* or a subject that calls exit would write our buffers again */
    const pid_t parent = getpid(), pid = w->call == MAP_FAILED ? -1 : fork();
    if (pid == 0) {
        close(sockets[0]);
        w->socket = sockets[1];
        isolate(parent);
        serve(w, request, jobs);
    }
    if (pid < 0) {
        fpa_fail(error, "cannot start a worker: %s", strerror(errno));
        close(sockets[0]);
        if (w->call != MAP_FAILED)
            munmap(w->call, sizeof *w->call);
    }
    close(sockets[1]);
    w->socket = sockets[0];
    w->pid = pid < 0 ? 0 : pid;
    return pid > 0;
}

int fpa_worker_stop(worker *w, call_record *last) {
    int status = 0;
    kill(w->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(w->pid, &status, 0));
    memcpy(last, w->call, sizeof *last);
    close(w->socket);
    munmap(w->call, sizeof *w->call);
    *w = (worker){0};
    return status;
}

bool fpa_worker_has_ended(const worker *w) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)w->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}
