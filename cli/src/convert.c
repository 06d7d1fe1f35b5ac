#include "commands.h"

#include <fpassay/word_reader.h>

#include <string.h>

typedef struct {
    fpa_answer answer;
    bool input_was_rounded;
    uint64_t input;
} line;

/* With a source format, a number stands for the nearest code of it. */
static bool answer_for(const fpa_selection *selection, const char *text, line *out,
                       fpa_error *error) {
    const fpa_conversion *c = &selection->like;
    *out = (line){0};
    fpa_value value;
    if (selection->has_from && fpa_text_is_code(text)) {
        if (!fpa_code_parse(&c->from, text, &out->input, error))
            return false;
    } else if (!fpa_number_parse(text, &value, error)) {
        return false;
    } else if (selection->has_from) {
        const fpa_answer source = fpa_round(&(fpa_conversion){.to = c->from}, value);
        if (source.also == FPA_ALSO_ANY_CODE)
            return fpa_fail(error, "%s has no code for %.100s", c->from.name, text);
        out->input = source.code;
        out->input_was_rounded = source.flags != 0;
    } else {
        out->answer = fpa_round(c, value);
        return true;
    }
    out->answer = fpa_convert(c, out->input);
    return true;
}

static void write_line(const fpa_conversion *c, const line *l) {
    const fpa_text others = fpa_answer_others_text(c, &l->answer);
    printf("%s  %s  %s", fpa_code_text(fpa_result_format(c), l->answer.code).text,
           fpa_decimal_text(fpa_decode(fpa_result_format(c), l->answer.code)).text,
           fpa_flags_text(l->answer.flags).text);
    if (others.text[0])
        printf("  (%s)", others.text);
    if (l->input_was_rounded)
        printf("  (read as %s %s)", c->from.name, fpa_code_text(&c->from, l->input).text);
    putchar('\n');
}

static bool convert_words(const fpa_selection *selection, const arguments *args, fpa_error *error) {
    line l;
    for (int i = 0; i < args->word_count; i++)
        if (!answer_for(selection, args->words[i], &l, error))
            return fpa_fail(error, "value %d: %s", i + 1, error->message);
    for (int i = 0; i < args->word_count && answer_for(selection, args->words[i], &l, error); i++)
        write_line(&selection->like, &l);
    return true;
}

static bool convert_standard_input(const fpa_selection *selection, fpa_error *error) {
    fpa_word_reader reader = {.in = stdin};
    line l;
    for (bool found_any = false; fpa_read_word(&reader, error); found_any = true) {
        if (!reader.word[0])
            return found_any || fpa_fail(error, "standard input holds no values");
        if (!answer_for(selection, reader.word, &l, error))
            break;
        write_line(&selection->like, &l);
    }
    return fpa_fail(error, "standard input, line %zu: %s", reader.lines_ended + 1, error->message);
}

/* A number has no source format, so a profile's row for f32 serves. With no word, either neighbour
 * is right. */
static bool read_conversion(const arguments *args, fpa_selection *selection, fpa_error *error) {
    arguments filled = *args;
    filled.value[OPTION_FROM] = args->value[OPTION_FROM] ? args->value[OPTION_FROM] : "f32";
    if (!args->value[OPTION_TO])
        return fpa_fail(error, "convert needs --to");
    if (!read_selection(&filled, selection, error))
        return false;
    fpa_conversion *c = &selection->like;
    selection->has_from = args->value[OPTION_FROM];
    c->random.is_own = !args->value[OPTION_RANDOM];
    return selection->has_from ||
           !(c->flush & FPA_FLUSH_IN || c->qdq || c->random.align == FPA_ALIGN_DROPPED) ||
           fpa_fail(error, "input flushing, --qdq and --random-align dropped need --from");
}

exit_status run_convert(const arguments *args, fpa_error *error) {
    fpa_selection selection = {0};
    if (!read_conversion(args, &selection, error))
        return EXIT_ERROR;
    return status_of(args->word_count > 0 ? convert_words(&selection, args, error)
                                          : convert_standard_input(&selection, error));
}
