#include <fpassay/json.h>

#include "wording.h"

#include <stdlib.h>

enum { FORMAT_VERSION = 1, MOST_LISTED = 256 };

static json_t *code_json(const fpa_format *format, uint64_t code) {
    return json_string(fpa_code_text(format, code).text);
}

/* The usual result first. The rest of the set follows where the target is small enough. */
static json_t *want_json(const fpa_format *to, const fpa_answer *want) {
    json_t *codes = json_pack("[o]", code_json(to, want->code));
    const uint64_t last = fpa_format_last_index(to);
    if (last >= MOST_LISTED && want->alternative != want->code)
        return fpa_json_append(codes, code_json(to, want->alternative));
    for (uint64_t code = 0; last < MOST_LISTED && code <= last; code++)
        if (code != want->code && fpa_answer_allows(to, want, code))
            codes = fpa_json_append(codes, code_json(to, code));
    return codes;
}

static json_t *example_json(const fpa_conversion *c, const fpa_example *example) {
    static const char *const also[] = {NULL, "any-nan", "any-code"};
    const uint64_t ranks = fpa_answer_distance(&c->to, &example->want, example->got);
    return json_pack("{so so so ss? so ss ss ss}", "input", code_json(&c->from, example->input),
                     "got", code_json(&c->to, example->got), "want",
                     want_json(&c->to, &example->want), "want_also", also[example->want.also],
                     "rank_distance",
                     ranks == FPA_NO_RANK ? json_null() : json_integer((json_int_t)ranks),
                     "input_value", fpa_decimal_text(fpa_decode(&c->from, example->input)).text,
                     "got_value", fpa_decimal_text(fpa_decode(&c->to, example->got)).text,
                     "want_value", fpa_decimal_text(fpa_decode(&c->to, example->want.code)).text);
}

static json_t *examples_json(const fpa_conversion *c, const fpa_finding *finding) {
    json_t *list = json_array();
    for (size_t i = 0; finding && i < finding->wrong.count; i++)
        list = fpa_json_append(list, example_json(c, &finding->wrong.items[i]));
    return list;
}

static json_t *open_json(const fpa_conversion *c, const fpa_finding *finding) {
    json_t *list = json_array();
    for (size_t i = 0; finding && i < finding->open.count; i++)
        list = fpa_json_append(
            list, json_pack("{so so}", "input", code_json(&c->from, finding->open.items[i].input),
                            "got", code_json(&c->to, finding->open.items[i].got)));
    return list;
}

static json_t *stage_json(const fpa_check *check, fpa_stage index) {
    const fpa_stage_result *stage = &check->stages[index];
    const fpa_finding *finding = stage->finding;
    const bool shows = finding && finding->wrong.count > 0;
    json_t *examples = shows ? examples_json(&check->conversion, finding) : NULL;
    return json_pack(
        "{ss ss sI sI so* ss* so*}", "name", fpa_stage_names[index], "verdict",
        fpa_verdict_names[fpa_stage_verdict(stage)], "inputs", (json_int_t)stage->tally.inputs,
        "failures", (json_int_t)stage->tally.failures, "problem",
        finding && finding->problem[0]
            ? json_sprintf("%s%s%s", finding->problem, finding->problem_setting[0] ? " " : "",
                           finding->problem_setting)
            : NULL,
        "setting", shows ? finding->setting : NULL, "examples", examples);
}

static json_t *stages_json(const fpa_check *check) {
    json_t *list = json_array();
    for (fpa_stage i = 0; i < FPA_STAGE_COUNT; i++)
        if (check->stages[i].planned > 0)
            list = fpa_json_append(list, stage_json(check, i));
    return list;
}

static json_t *replay_json(const fpa_check *check, const fpa_settings *settings,
                           const char *program) {
    if (fpa_check_verdict(check) != FPA_FAIL)
        return json_null();
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fpa_write_replay(out, check, settings, program);
    json_t *replay = fclose(out) == 0 ? json_string(text) : NULL;
    free(text);
    return replay;
}

static json_t *subject_json(const fpa_subject_facts *subject) {
    return json_pack("{ss ss? ss? ss? sI sb}", "name", subject->name, "isa", subject->isa, "lib",
                     subject->library, "symbol", subject->symbol, "multiple",
                     (json_int_t)subject->multiple, "all_environments", subject->all_environments);
}

static json_t *check_json(const fpa_check *check, const fpa_settings *settings,
                          const char *program) {
    const fpa_conversion *c = &check->conversion;
    const fpa_stage_result *main_stage = &check->stages[fpa_check_main_stage(check)];
    const fpa_tally *tally = &main_stage->tally;
    // clang-format off
    return json_pack("{so so ss ss? sI sb sI sI sI sI s[] so so so so}",
        "conversion",          fpa_conversion_json(c),
        "subject",             subject_json(&check->subject),
        "verdict",             fpa_verdict_names[fpa_check_verdict(check)],
        "skip_reason",         check->subject.unavailable,
        "inputs",              (json_int_t)fpa_check_inputs(check),
        "exhaustive",          fpa_check_is_exhaustive(check),
        "mismatches",          (json_int_t)tally->mismatches,
        "max_rank_distance",   (json_int_t)tally->max_rank_distance,
        "unranked_mismatches", (json_int_t)tally->unranked,
        "tolerated",           (json_int_t)tally->tolerated,
        "faults",
        "examples",            examples_json(c, main_stage->finding),
        "open_choices",        open_json(c, check->stages[FPA_STAGE_VALUES].finding),
        "stages",              stages_json(check),
        "replay",              replay_json(check, settings, program));
    // clang-format on
}

bool fpa_report_json(FILE *out, const fpa_results *results, const char *program, fpa_error *error) {
    const fpa_settings *settings = &results->settings;
    json_t *checks = json_array();
    for (size_t i = 0; i < results->count; i++)
        checks = fpa_json_append(checks, check_json(&results->checks[i], settings, program));
    // clang-format off
    return fpa_json_write(out, json_pack("{si ss ss? so so sf so}",
        "format_version", FORMAT_VERSION,
        "verdict",        fpa_verdict_names[fpa_results_verdict(results)],
        "level",          settings->has_input ? NULL : fpa_level_names[settings->level],
        "seed",           json_sprintf("0x%llx", (unsigned long long)settings->seed),
        "ranks",          settings->has_tolerance ? json_integer((json_int_t)settings->ranks)
                                                  : json_null(),
        "seconds",        results->seconds,
        "checks",         checks), error);
    // clang-format on
}
