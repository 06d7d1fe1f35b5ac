/* The options of every subcommand, and their values as the libraries want them. */
#ifndef FPASSAY_OPTIONS_H
#define FPASSAY_OPTIONS_H

#include <fpassay/check.h>

typedef enum {
    OPTION_FROM,
    OPTION_TO,
    OPTION_ROUND,
    OPTION_OVERFLOW,
    OPTION_FLUSH,
    OPTION_TININESS,
    OPTION_NAN,
    OPTION_PACKED,
    OPTION_ISA,
    OPTION_LIB,
    OPTION_SYMBOL,
    OPTION_MULTIPLE,
    OPTION_ALL_ENVIRONMENTS,
    OPTION_LEVEL,
    OPTION_RANKS,
    OPTION_SEED,
    OPTION_INPUT,
    OPTION_JOBS,
    OPTION_TIMEOUT,
    OPTION_PEER_PYTHON,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

/* A set of options. */
#define TAKES(option) (1U << (option))
#define TAKES_RANGE(first, last) (TAKES((last) + 1) - TAKES(first))

typedef struct {
    const char *program;
    const char *value[OPTION_COUNT]; /* NULL if not given; "" for a switch that is */
    char **words;                    /* the arguments that are not options */
    int word_count;
} arguments;

/* argv[0] is the subcommand. Reorders argv. */
bool read_arguments(int argc, char **argv, unsigned taken, arguments *args, fpa_error *error);
void write_option_help(unsigned taken);

/* Each leaves the value as it is if the option was not given. */
bool read_choice(const arguments *args, option_id option, const char *const names[], int *choice,
                 fpa_error *error);
bool read_number(const arguments *args, option_id option, uint64_t least, uint64_t most,
                 uint64_t *number, fpa_error *error);

bool read_selection(const arguments *args, fpa_selection *selection, fpa_error *error);

#endif
