#include "commands.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define CONVERSION TAKES_RANGE(OPTION_FROM, OPTION_PACKED)

static const struct subcommand {
    const char *name, *usage, *summary;
    command *run;
    unsigned options;
    int most_words;
} subcommands[] = {
    {"formats", "[NAME]", "List the formats, or every code of one.", run_formats, 0, 1},
    {"convert", "[--from FORMAT] --to FORMAT [OPTION...] [VALUE...]",
     "Give the exact result for codes (0x43e80001) or numbers (464.5).", run_convert, CONVERSION,
     INT_MAX},
    {"check", "[OPTION...]", "Hold our kernels, or yours, to the oracle.", run_check,
     TAKES_RANGE(OPTION_FROM, OPTION_TIMEOUT) | TAKES(OPTION_JSON), 0},
    {"bench", "[OPTION...]", "Time our kernels and the sweep (default: f32 to e4m3fn).", run_bench,
     CONVERSION | TAKES(OPTION_ISA) | TAKES(OPTION_PEER_PYTHON) | TAKES(OPTION_JSON), 0},
};
enum { SUBCOMMAND_COUNT = sizeof subcommands / sizeof subcommands[0] };

static void write_overview(void) {
    puts("fpassay: the referee for low-precision number formats\n\n"
         "Usage: fpassay COMMAND [OPTION...]\n");
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        printf("  %-9s%s\n", subcommands[i].name, subcommands[i].summary);
    puts("\n`fpassay COMMAND --help` lists a command's options.\n"
         "Exit status: 0 passed, 1 did not conform, 2 wrong call, bad input or nothing checked.");
}

static exit_status run_subcommand(const struct subcommand *sub, int argc, char **argv,
                                  fpa_error *error) {
    arguments args = {.program = argv[0]};
    const unsigned taken = sub->options | TAKES(OPTION_HELP);
    if (!read_arguments(argc - 1, argv + 1, taken, &args, error))
        return EXIT_ERROR;
    if (args.value[OPTION_HELP]) {
        printf("Usage: fpassay %s %s\n%s\n\n", sub->name, sub->usage, sub->summary);
        write_option_help(taken);
        return EXIT_PASSED;
    }
    if (args.word_count > sub->most_words)
        return status_of(fpa_fail(error, "%s does not take '%.100s'; see `fpassay %s --help`",
                                  sub->name, args.words[sub->most_words], sub->name));
    return sub->run(&args, error);
}

static exit_status run(int argc, char **argv, fpa_error *error) {
    if (argc < 2)
        return status_of(fpa_fail(error, "no command given; see `fpassay --help`"));
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return run_subcommand(&subcommands[i], argc, argv, error);
    if (strcmp(argv[1], "--version") == 0)
        puts("fpassay " FPASSAY_VERSION);
    else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        write_overview();
    else
        return status_of(
            fpa_fail(error, "unknown command '%.100s'; see `fpassay --help`", argv[1]));
    return EXIT_PASSED;
}

int main(int argc, char **argv) {
    signal(SIGCHLD, SIG_DFL); /* inherited as ignored, it would hide how a worker ended */
    fpa_error error;
    exit_status status = run(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_ERROR)
        status = status_of(fpa_fail(&error, "cannot write standard output: %s", strerror(errno)));
    if (status == EXIT_ERROR)
        fprintf(stderr, "fpassay: %s\n", error.message);
    return (int)status;
}
