#include "wording.h"

#include <inttypes.h>
#include <string.h>

fpa_text fpa_count_text(uint64_t count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    fpa_text out = {""};
    for (int i = 0, at = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            out.text[at++] = ',';
        out.text[at++] = digits[i];
    }
    return out;
}

void fpa_write_conversion(FILE *out, const fpa_conversion *c) {
    fprintf(out, "%s -> %s %s %s", c->from.name, c->to.name, fpa_rounding_names[c->round],
            fpa_overflow_names[c->overflow]);
    if (c->flush != FPA_FLUSH_NONE)
        fprintf(out, " flush-%s", fpa_flush_names[c->flush]);
    if (c->tininess != FPA_TINY_AFTER)
        fprintf(out, " tiny-%s", fpa_tininess_names[c->tininess]);
    if (c->fixes_nan)
        fprintf(out, " nan=%s", fpa_code_text(&c->to, c->nan_code).text);
    if (c->packed)
        fputs(" packed", out);
}

static void write_shell_word(FILE *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputc('\'', out);
}

static void write_option(FILE *out, const char *option, const char *value) {
    if (!value)
        return;
    fprintf(out, " --%s ", option);
    write_shell_word(out, value);
}

static void write_conversion_options(FILE *out, const fpa_conversion *c) {
    write_option(out, "from", c->from.name);
    write_option(out, "to", c->to.name);
    write_option(out, "round", fpa_rounding_names[c->round]);
    write_option(out, "overflow", fpa_overflow_names[c->overflow]);
    if (c->flush != FPA_FLUSH_NONE)
        write_option(out, "flush", fpa_flush_names[c->flush]);
    if (c->tininess != FPA_TINY_AFTER)
        write_option(out, "tininess", fpa_tininess_names[c->tininess]);
    if (c->fixes_nan)
        write_option(out, "nan", fpa_code_text(&c->to, c->nan_code).text);
    if (c->packed)
        fputs(" --packed", out);
}

/* One input if that is enough, or else the lowest level that has a failing stage. */
static void write_reach(FILE *out, const fpa_check *check, const fpa_settings *settings) {
    const fpa_finding *finding = check->stages[fpa_check_main_stage(check)].finding;
    if (settings->has_input || (finding && finding->first_fails_alone)) {
        const uint64_t input =
            settings->has_input ? settings->input : finding->wrong.items[0].input;
        write_option(out, "input", fpa_code_text(&check->conversion.from, input).text);
        return;
    }
    fpa_level level = FPA_STANDARD;
    for (int stage = 0; stage < FPA_STAGE_COUNT; stage++)
        if (stage != FPA_STAGE_SWEEP && check->stages[stage].tally.failures > 0)
            level = FPA_QUICK;
    fprintf(out, " --level %s --seed 0x%" PRIx64, fpa_level_names[level], settings->seed);
}

void fpa_write_replay(FILE *out, const fpa_check *check, const fpa_settings *settings,
                      const char *program) {
    const fpa_subject_facts *subject = &check->subject;
    write_shell_word(out, program);
    fputs(" check", out);
    write_conversion_options(out, &check->conversion);
    write_option(out, "isa", subject->isa);
    write_option(out, "lib", subject->library);
    write_option(out, "symbol", subject->symbol);
    if (subject->multiple > 1)
        fprintf(out, " --multiple %zu", subject->multiple);
    if (subject->all_environments && !subject->isa)
        fputs(" --all-environments", out);
    if (settings->timeout)
        fprintf(out, " --timeout %u", settings->timeout);
    if (settings->has_tolerance)
        fprintf(out, " --ranks %" PRIu64, settings->ranks);
    write_reach(out, check, settings);
}
