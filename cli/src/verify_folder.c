/* A returned folder, which answers each file of a pack with a file of the same name. */
#include "verify.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    stated_options held;
    fpa_verify_request request;
    char *path;      /* of the results */
    fpa_error fault; /* why they were not judged */
} answer;

static size_t stem_size(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) : strlen(name);
}

/* The extension may be another. Of two such files, one is likely to be our own vectors. */
static bool find_answer(DIR *listing, const char *folder, const char *sent, answer *a) {
    const size_t size = stem_size(sent);
    char name[NAME_MAX + 1] = "";
    bool is_found = true;
    rewinddir(listing);
    for (const struct dirent *entry; is_found && (entry = readdir(listing));) {
        if (stem_size(entry->d_name) != size || strncmp(entry->d_name, sent, size) != 0 ||
            strcmp(entry->d_name + size, ".allowed") == 0)
            continue;
        if (*name)
            is_found =
                fpa_fail(&a->fault, "both %.100s and %.100s may hold the results; remove one",
                         strcmp(name, entry->d_name) < 0 ? name : entry->d_name,
                         strcmp(name, entry->d_name) < 0 ? entry->d_name : name);
        snprintf(name, sizeof name, "%s", entry->d_name);
    }
    if (asprintf(&a->path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 *name && is_found ? name : sent) < 0) {
        a->path = NULL;
        return fpa_fail(&a->fault, "out of memory");
    }
    return is_found && (*name || fpa_fail(&a->fault, "%.300s is missing", a->path));
}

/* Every option is held to every file before any is judged. */
static bool read_requests(const arguments *args, const fpa_pack *pack, answer *answers,
                          fpa_error *error) {
    const json_t *files = json_object_get(pack->manifest, "files");
    arguments for_values = *args;
    for (size_t i = 0; i < pack->count; i++)
        if (pack->entries[i].conversion.block.recipe)
            for (option_id option = OPTION_SCALE_RANKS; option <= OPTION_INPUT_ERROR; option++)
                for_values.value[option] = NULL;
    for (size_t i = 0; i < pack->count; i++) {
        const fpa_pack_entry *entry = &pack->entries[i];
        json_t *header = json_array_get(files, i);
        answer *a = &answers[i];
        a->request.vectors = entry->path, a->request.is_run_table = args->value[OPTION_SET];
        if (!read_verify_request(entry->conversion.block.recipe ? args : &for_values, header, true,
                                 &a->held, &a->request, error) ||
            !fpa_header_agrees(header, &a->request.conversion, error))
            return fpa_fail(error, "%.200s: %s", entry->path, error->message);
    }
    return true;
}

static bool judge_answer(answer *a, json_t *header, fpa_check *check) {
    a->request.file = a->path;
    fpa_verify_files *files = fpa_verify_open(a->path, a->request.vectors, header, &a->fault);
    fpa_results one;
    const bool is_judged = files && fpa_verify_judge(files, &a->request, &one, &a->fault);
    fpa_verify_close(files);
    if (is_judged) {
        *check = one.checks[0];
        one.count = 0; /* its findings have moved */
        fpa_results_free(&one);
    }
    return is_judged;
}

static bool judge_folder(const char *folder, const fpa_pack *pack, answer *answers,
                         fpa_results *results, fpa_error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return fpa_fail(error, "%.300s: %s", folder, strerror(errno));
    const double start = fpa_seconds_now();
    const answer *first = NULL;
    size_t left_out = 0;
    for (size_t i = 0; i < pack->count; i++) {
        json_t *header = json_array_get(json_object_get(pack->manifest, "files"), i);
        answer *a = &answers[i];
        fpa_check *check = &results->checks[results->count++];
        if (find_answer(listing, folder, fpa_json_string(header, "file"), a) &&
            judge_answer(a, header, check))
            continue;
        *check = (fpa_check){
            a->request.conversion,
            {a->path ? a->path : folder, .unavailable = a->fault.message, .multiple = 1},
            a->request.settings,
            .recording = {a->path, a->request.vectors, .is_stated = true}};
        first = left_out++ ? first : a;
    }
    closedir(listing);
    results->settings = answers->request.settings;
    results->seconds = fpa_seconds_now() - start;
    if (first)
        snprintf(results->run.shortfall, sizeof results->run.shortfall,
                 "no sound results for %zu of the pack's %zu files (%s%.200s)", left_out,
                 pack->count, left_out > 1 ? "the first: " : "", first->fault.message);
    return true;
}

exit_status verify_folder(const arguments *args, fpa_error *error) {
    fpa_pack pack;
    const bool is_open = fpa_pack_open(args->value[OPTION_VECTORS], &pack, error);
    answer *answers = is_open ? calloc(pack.count, sizeof *answers) : NULL;
    fpa_results results = {.checks = is_open ? calloc(pack.count, sizeof(fpa_check)) : NULL};
    const bool is_judged = is_open &&
                           ((answers && results.checks) || fpa_fail(error, "out of memory")) &&
                           read_requests(args, &pack, answers, error) &&
                           judge_folder(args->words[0], &pack, answers, &results, error);
    const exit_status status = is_judged ? report_results(args, &results, error) : EXIT_ERROR;
    fpa_results_free(&results);
    for (size_t i = 0; answers && i < pack.count; i++)
        close_stated_options(&answers[i].held), free(answers[i].path);
    free(answers);
    fpa_pack_close(&pack);
    return status;
}
