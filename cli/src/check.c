#include "commands.h"
#include "progress.h"

#include <fpassay/output_file.h>
#include <fpassay/report.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 256, LONGEST_TIMEOUT = 86400 };

typedef struct {
    fpa_results results;
    const char *program;
} report;

static bool write_json(FILE *out, const void *content, fpa_error *error) {
    const report *r = content;
    return fpa_report_json(out, &r->results, r->program, error);
}

/* Returns how many there are, or 0 with an error. */
static size_t read_subjects(const arguments *args, bool one_conversion, fpa_subject *subjects,
                            fpa_error *error) {
    const char *library = args->value[OPTION_LIB], *symbol = args->value[OPTION_SYMBOL];
    uint64_t multiple = 1;
    if (!read_number(args, OPTION_MULTIPLE, 1, FPA_MOST_MULTIPLE, &multiple, error))
        return 0;
    if (!library != !symbol)
        return fpa_fail(error, "--lib and --symbol go together");
    if (!library && args->value[OPTION_MULTIPLE])
        return fpa_fail(error, "--multiple describes a kernel given with --lib and --symbol");
    if (!library)
        return fpa_own_subjects(args->value[OPTION_ISA], subjects, error);
    if (args->value[OPTION_ISA])
        return fpa_fail(error, "--isa chooses among our kernels, so it cannot go with --lib");
    if (!one_conversion)
        return fpa_fail(error, "--lib needs --from and --to");
    subjects[0] = fpa_library_subject(library, symbol);
    subjects[0].facts.multiple = multiple;
    subjects[0].facts.all_environments = args->value[OPTION_ALL_ENVIRONMENTS];
    return 1;
}

static bool read_settings(const arguments *args, fpa_request *request, fpa_error *error) {
    fpa_settings *settings = &request->settings;
    *settings =
        (fpa_settings){.seed = FPA_DEFAULT_SEED, .has_tolerance = args->value[OPTION_RANKS]};
    int level = FPA_STANDARD;
    uint64_t jobs = 0, timeout = 0;
    if (!read_choice(args, OPTION_LEVEL, fpa_level_names, &level, error) ||
        !read_number(args, OPTION_RANKS, 0, UINT32_MAX, &settings->ranks, error) ||
        !read_number(args, OPTION_SEED, 0, UINT64_MAX, &settings->seed, error) ||
        !read_number(args, OPTION_JOBS, 1, MOST_JOBS, &jobs, error) ||
        !read_number(args, OPTION_TIMEOUT, 1, LONGEST_TIMEOUT, &timeout, error))
        return false;
    settings->level = (fpa_level)level;
    request->workers = (unsigned)jobs;
    settings->timeout = (unsigned)timeout;
    return true;
}

static bool read_input(const arguments *args, const fpa_selection *selection,
                       fpa_settings *settings, fpa_error *error) {
    settings->has_input = args->value[OPTION_INPUT];
    if (!settings->has_input)
        return true;
    if (!selection->has_from)
        return fpa_fail(error, "--input needs --from");
    if (args->value[OPTION_LEVEL])
        return fpa_fail(error, "--input tries one code, so it cannot go with --level");
    return fpa_code_parse(&selection->like.from, args->value[OPTION_INPUT], &settings->input,
                          error) ||
           fpa_fail(error, "--input: %s", error->message);
}

static exit_status run_and_report(const arguments *args, fpa_request *request, fpa_error *error) {
    const char *json = args->value[OPTION_JSON];
    if (json && !fpa_output_probe(json, error))
        return EXIT_ERROR;
    progress_bar bar = {0};
    request->progress = draw_progress;
    request->progress_context = &bar;
    report r = {.program = args->program};
    const bool ran = fpa_check_run(request, &r.results, error);
    clear_progress(&bar);
    if (!ran)
        return EXIT_ERROR;
    if (!json || strcmp(json, "-") != 0)
        fpa_report_text(stdout, &r.results, r.program);
    const bool saved = !json || fpa_output_write(json, write_json, &r, error);
    const fpa_verdict verdict = fpa_results_verdict(&r.results);
    fpa_results_free(&r.results);
    return saved ? status_of_verdict(verdict, error) : EXIT_ERROR;
}

exit_status run_check(const arguments *args, fpa_error *error) {
    fpa_selection selection;
    fpa_subject subjects[FPA_MOST_OWN_SUBJECTS];
    fpa_request request = {.subjects = subjects};
    if (!read_selection(args, &selection, error) || !read_settings(args, &request, error) ||
        !read_input(args, &selection, &request.settings, error))
        return EXIT_ERROR;
    request.subject_count =
        read_subjects(args, selection.has_from && selection.has_to, subjects, error);
    if (request.subject_count == 0)
        return EXIT_ERROR;
    fpa_conversion *conversions =
        fpa_select_conversions(&selection, &request.conversion_count, error);
    request.conversions = conversions;
    const exit_status status = conversions ? run_and_report(args, &request, error) : EXIT_ERROR;
    free(conversions);
    return status;
}
