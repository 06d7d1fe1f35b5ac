/* One failing check, for a reader. */
#include "wording.h"

#include <inttypes.h>
#include <string.h>

static void write_code(FILE *out, const char *label, const fpa_format *format, uint64_t code,
                       int width, const char *remark) {
    const fpa_value value = fpa_decode(format, code);
    fprintf(out, "    %-5s %-*s  ", label, width, fpa_code_text(format, code).text);
    if (value.kind == FPA_NOT_A_CODE)
        fprintf(out, "not a code of %s", format->name);
    else if (fpa_is_finite(value.kind))
        fprintf(out, "%s (%s)", fpa_decimal_text(value).text, fpa_hex_float_text(value).text);
    else
        fputs(fpa_decimal_text(value).text, out);
    fprintf(out, "%s%s\n", *remark ? "  " : "", remark);
}

static fpa_text distance_text(const fpa_format *to, const fpa_example *example) {
    const uint64_t ranks = fpa_answer_distance(to, &example->want, example->got);
    fpa_text out = {"no rank distance"};
    if (ranks == 0)
        out = (fpa_text){"0 ranks off: the other zero"};
    else if (ranks != FPA_NO_RANK)
        snprintf(out.text, sizeof out.text, "%" PRIu64 " rank%s off", ranks, ranks > 1 ? "s" : "");
    if (example->is_poison)
        strncat(out.text, "; perhaps never written", sizeof out.text - strlen(out.text) - 1);
    return out;
}

static void write_example(FILE *out, const fpa_conversion *c, const fpa_example *example) {
    const int from_bits = fpa_format_bits(&c->from) + c->from.pad_bits;
    const int to_bits = fpa_format_bits(&c->to) + c->to.pad_bits;
    const int width = 2 + ((from_bits > to_bits ? from_bits : to_bits) + 3) / 4;
    write_code(out, "in", &c->from, example->input, width, "");
    write_code(out, "want", &c->to, example->want.code, width,
               fpa_answer_others_text(&c->to, &example->want).text);
    write_code(out, "got", &c->to, example->got, width, distance_text(&c->to, example).text);
}

static void write_mismatches(FILE *out, const fpa_check *check, fpa_stage index, size_t examples) {
    const fpa_stage_result *stage = &check->stages[index];
    const fpa_tally *tally = &stage->tally;
    fprintf(out,
            index > FPA_STAGE_SWEEP ? "  %s: %s wrong in %s tries" : "  %s: %s of %s inputs wrong",
            fpa_stage_names[index], fpa_count_text(tally->mismatches).text,
            fpa_count_text(tally->inputs).text);
    if (tally->unranked < tally->mismatches)
        fprintf(out, ", by at most %s rank%s", fpa_count_text(tally->max_rank_distance).text,
                tally->max_rank_distance == 1 ? "" : "s");
    if (tally->unranked > 0)
        fprintf(out, "; %s with no rank distance", fpa_count_text(tally->unranked).text);
    fputc('\n', out);
    if (!stage->finding || examples == 0)
        return;
    if (index > FPA_STAGE_SWEEP && stage->finding->wrong.count > 0)
        fprintf(out, "    first %s\n", stage->finding->setting);
    for (size_t i = 0; i < stage->finding->wrong.count && i < examples; i++)
        write_example(out, &check->conversion, &stage->finding->wrong.items[i]);
}

static const char *problem_of(const fpa_check *check, fpa_stage stage) {
    return check->stages[stage].finding ? check->stages[stage].finding->problem : "";
}

/* Each problem once. A call with one element tells most, since it names the input. */
static void write_problems(FILE *out, const fpa_check *check) {
    bool told[FPA_STAGE_COUNT] = {false}, lost_counts = false;
    for (fpa_stage i = 0; i < FPA_STAGE_COUNT; i++) {
        const fpa_stage_result *stage = &check->stages[i];
        lost_counts |=
            stage->finished != stage->planned || (stage->finding && stage->finding->lost_counts);
        if (told[i] || !*problem_of(check, i))
            continue;
        fpa_stage shown = i;
        int others = -1;
        for (fpa_stage same = i; same < FPA_STAGE_COUNT; same++) {
            if (strcmp(problem_of(check, same), problem_of(check, i)) != 0)
                continue;
            told[same] = true;
            others++;
            shown = same == FPA_STAGE_ONE_BY_ONE ? same : shown;
        }
        const char *setting = check->stages[shown].finding->problem_setting;
        fprintf(out, "  %s", fpa_stage_names[shown]);
        if (others > 0)
            fprintf(out, " and %d more", others);
        fprintf(out, ": %s%s%s\n", problem_of(check, i), *setting ? " " : "", setting);
    }
    if (lost_counts)
        fputs("  The counts leave out the work that this cut short.\n", out);
}

void fpa_write_failure(FILE *out, const fpa_check *check, const fpa_settings *settings,
                       const char *program) {
    fputs("FAIL  ", out);
    fpa_write_conversion(out, &check->conversion);
    fprintf(out, "  %s  (%s)\n", check->subject.name,
            fpa_check_is_exhaustive(check) ? "every input" : "sampled");
    const fpa_stage main_stage = fpa_check_main_stage(check);
    if (check->stages[main_stage].tally.mismatches > 0)
        write_mismatches(out, check, main_stage, 2);
    size_t spare_examples = main_stage <= FPA_STAGE_SWEEP;
    for (fpa_stage i = FPA_STAGE_SWEEP + 1; i < FPA_STAGE_COUNT; i++) {
        const fpa_finding *finding = check->stages[i].finding;
        if (i != main_stage && finding && finding->wrong.count > 0) {
            write_mismatches(out, check, i, spare_examples);
            spare_examples = 0;
        }
    }
    write_problems(out, check);
    fputs("  replay: ", out);
    fpa_write_replay(out, check, settings, program);
    fputc('\n', out);
}
