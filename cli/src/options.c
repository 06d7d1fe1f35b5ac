#include "options.h"

#include <fpassay/codes.h>

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPTION_FROM]        = {"from", "FORMAT", "the source; `fpassay formats` lists them"},
    [OPTION_TO]          = {"to", "FORMAT", "the target"},
    [OPTION_ROUND]       = {"round", "MODE", "rne (default), rna, rnz, rtz, rup, rdn or rto"},
    [OPTION_OVERFLOW]    = {"overflow", "POLICY", "ieee (default), sat or propagate"},
    [OPTION_FLUSH]       = {"flush", "SIDE", "subnormals become zero: in, out or both"},
    [OPTION_TININESS]    = {"tininess", "WHEN", "judged after (default) or before rounding"},
    [OPTION_NAN]         = {"nan", "CODE", "the one result that a NaN must give"},
    [OPTION_PACKED]      = {"packed", NULL, "4-bit and 6-bit codes lie in a bit stream"},
    [OPTION_ISA]         = {"isa", "NAME", "only our kernels for scalar, avx2 or avx512"},
    [OPTION_LIB]         = {"lib", "FILE", "judge a function of this shared library"},
    [OPTION_SYMBOL]      = {"symbol", "NAME", "void NAME(const void *src, void *dst, size_t n)"},
    [OPTION_MULTIPLE]    = {"multiple", "N", "it takes only lengths that are multiples of N"},
    [OPTION_ALL_ENVIRONMENTS] = {"all-environments", NULL, "judge it under each CPU rounding and flush mode"},
    [OPTION_LEVEL]       = {"level", "LEVEL", "quick, standard (default) or full"},
    [OPTION_RANKS]       = {"ranks", "N", "accept results up to N ranks from the right one"},
    [OPTION_SEED]        = {"seed", "N", "for the random inputs"},
    [OPTION_INPUT]       = {"input", "CODE", "try this source code and nothing else"},
    [OPTION_JOBS]        = {"jobs", "N", "worker processes (default: one for each core)"},
    [OPTION_TIMEOUT]     = {"timeout", "SECONDS", "for one call of the subject (default: 30)"},
    [OPTION_PEER_PYTHON] = {"peer-python", "PROGRAM", "a Python that has PyTorch (default: python3)"},
    [OPTION_JSON]        = {"json", "FILE", "write the results as JSON; - is standard output"},
    [OPTION_HELP]        = {"help", NULL, "show this text"},
};
// clang-format on

void write_option_help(unsigned taken) {
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(taken & TAKES(i)))
            continue;
        const int used =
            printf("  --%s %s", options[i].name, options[i].value ? options[i].value : "");
        printf("%*s%s\n", 26 - used, "", options[i].help);
    }
}

static bool read_option(int argc, char **argv, unsigned taken, arguments *args, fpa_error *error) {
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++)
        table[i] = (struct option){options[i].name, options[i].value != NULL, NULL, i};
    const char *word = argv[optind];
    const int length = (int)strcspn(word, "=");
    const int id = getopt_long(argc, argv, "+:", table, NULL);
    if (id == ':')
        return fpa_fail(error, "%.100s needs a value", word);
    /* An abbreviation would stop working as soon as an option like it was added. */
    if (id < 0 || id >= OPTION_COUNT || !(taken & TAKES(id)) ||
        (int)strlen(options[id].name) != length - 2)
        return fpa_fail(error, "%s does not take %.100s; see `fpassay %s --help`", argv[0], word,
                        argv[0]);
    if (args->value[id])
        return fpa_fail(error, "--%s is given twice", options[id].name);
    if (options[id].value && (!*optarg || strncmp(optarg, "--", 2) == 0))
        return fpa_fail(error, "--%s needs a value", options[id].name);
    args->value[id] = options[id].value ? optarg : "";
    return true;
}

/* There are no short options, which leaves a single dash free for negative numbers. */
bool read_arguments(int argc, char **argv, unsigned taken, arguments *args, fpa_error *error) {
    args->words = argv + 1;
    for (bool options_ended = false; optind < argc;) {
        if (!options_ended && strcmp(argv[optind], "--") == 0)
            options_ended = true, optind++;
        else if (!options_ended && strcmp(argv[optind], "-h") == 0)
            args->value[OPTION_HELP] = "", optind++;
        else if (options_ended || strncmp(argv[optind], "--", 2) != 0)
            args->words[args->word_count++] = argv[optind++];
        else if (!read_option(argc, argv, taken, args, error))
            return false;
    }
    return true;
}

static bool blame(option_id option, fpa_error *error) {
    return fpa_fail(error, "--%s: %s", options[option].name, error->message);
}

bool read_choice(const arguments *args, option_id option, const char *const names[], int *choice,
                 fpa_error *error) {
    return !args->value[option] || fpa_choice_parse(names, args->value[option], choice, error) ||
           blame(option, error);
}

bool read_number(const arguments *args, option_id option, uint64_t least, uint64_t most,
                 uint64_t *number, fpa_error *error) {
    const char *text = args->value[option];
    if (!text)
        return true;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, fpa_text_is_code(text) ? 16 : 10);
    return (isdigit((unsigned char)text[0]) && !*end && !errno && *number >= least &&
            *number <= most) ||
           fpa_fail(error, "--%s: '%.100s' is not a whole number from %" PRIu64 " to %" PRIu64,
                    options[option].name, text, least, most);
}

static bool read_format(const arguments *args, option_id option, fpa_format *format,
                        fpa_error *error) {
    return !args->value[option] || fpa_format_parse(args->value[option], format, error) ||
           blame(option, error);
}

bool read_selection(const arguments *args, fpa_selection *selection, fpa_error *error) {
    *selection = (fpa_selection){.has_from = args->value[OPTION_FROM],
                                 .has_to = args->value[OPTION_TO],
                                 .has_round = args->value[OPTION_ROUND],
                                 .has_overflow = args->value[OPTION_OVERFLOW]};
    fpa_conversion *c = &selection->like;
    int round = 0, overflow = 0, flush = 0, tininess = 0;
    if (!read_format(args, OPTION_FROM, &c->from, error) ||
        !read_format(args, OPTION_TO, &c->to, error) ||
        !read_choice(args, OPTION_ROUND, fpa_rounding_names, &round, error) ||
        !read_choice(args, OPTION_OVERFLOW, fpa_overflow_names, &overflow, error) ||
        !read_choice(args, OPTION_FLUSH, fpa_flush_names, &flush, error) ||
        !read_choice(args, OPTION_TININESS, fpa_tininess_names, &tininess, error))
        return false;
    c->round = (fpa_rounding)round;
    c->overflow = (fpa_overflow)overflow;
    c->flush = (fpa_flush)flush;
    c->tininess = (fpa_tininess)tininess;
    c->packed = args->value[OPTION_PACKED];
    c->fixes_nan = args->value[OPTION_NAN];
    if (selection->has_to && !fpa_format_is_target(&c->to))
        return fpa_fail(error, "--to: %s is a source only", c->to.name);
    if (c->packed && selection->has_from && selection->has_to && !fpa_format_packs(&c->from) &&
        !fpa_format_packs(&c->to))
        return fpa_fail(error, "--packed: neither %s nor %s has 4 or 6 bits", c->from.name,
                        c->to.name);
    if (c->fixes_nan && !selection->has_to)
        return fpa_fail(error, "--nan needs --to");
    return !c->fixes_nan || fpa_code_parse(&c->to, args->value[OPTION_NAN], &c->nan_code, error) ||
           blame(OPTION_NAN, error);
}
