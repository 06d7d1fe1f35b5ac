#include "peer.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char script[] = {
#include "torch_peer.inc"
};

static void give_up(peer *p, fpa_timing *timing, const char *reason) {
    snprintf(timing->skipped, sizeof timing->skipped, "%s", reason);
    fpa_peer_stop(p);
}

/* Returns an errno value. */
static int spawn(peer *p, char *const arguments[]) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO);
    const int failure = posix_spawnp(&p->pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    if (failure) {
        p->pid = 0;
        close(sockets[0]);
        return failure;
    }
    p->replies = fdopen(sockets[0], "r");
    return p->replies ? 0 : errno;
}

static bool tell(const peer *p, const void *bytes, size_t size) {
    return send(fileno(p->replies), bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

void fpa_peer_start(peer *p, const fpa_bench_request *request, const fpa_codes *inputs,
                    fpa_timing *timing) {
    *p = (peer){0};
    *timing = (fpa_timing){.name = "PyTorch"};
    fpa_conversion c = request->conversion;
    if (c.round != FPA_RNE) {
        give_up(p, timing, "it rounds only to nearest even");
        return;
    }
    const size_t size = fpa_codes_size(inputs->bits, inputs->count);
    char size_text[24], line[128];
    snprintf(size_text, sizeof size_text, "%zu", size);
    const int failure = spawn(p, (char *const[]){(char *)request->python, "-c", script, c.from.name,
                                                 c.to.name, size_text, NULL});
    if (failure)
        snprintf(line, sizeof line, "skip cannot run %.60s: %s", request->python,
                 strerror(failure));
    else if (!fgets(line, sizeof line, p->replies))
        line[0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (!failure && strncmp(line, "ready ", 6) == 0 && tell(p, inputs->bytes, size))
        snprintf(timing->name, sizeof timing->name, "%.63s", line + 6);
    else
        give_up(p, timing, strncmp(line, "skip ", 5) == 0 ? line + 5 : "it did not start");
}

double fpa_peer_nanoseconds(peer *p, fpa_timing *timing) {
    char line[64];
    if (!p->replies)
        return 0;
    if (tell(p, "\n", 1) && fgets(line, sizeof line, p->replies))
        return strtod(line, NULL);
    give_up(p, timing, "it stopped answering");
    return 0;
}

void fpa_peer_stop(peer *p) {
    if (p->replies)
        fclose(p->replies);
    if (p->pid) {
        kill(p->pid, SIGKILL);
        waitpid(p->pid, NULL, 0);
    }
    *p = (peer){0};
}
