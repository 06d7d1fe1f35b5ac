/* An answer is a set of codes: membership, distance and wording. */
#include <fpassay/oracle.h>

#include <stdio.h>

bool fpa_answer_allows(const fpa_format *to, const fpa_answer *answer, uint64_t code) {
    if (code == answer->code || code == answer->alternative)
        return true;
    if (answer->also == FPA_ALSO_NOTHING)
        return false;
    const fpa_class kind = fpa_decode(to, code).kind;
    return answer->also == FPA_ALSO_ANY_NAN ? fpa_is_nan(kind) : kind != FPA_NOT_A_CODE;
}

bool fpa_answers_equal(const fpa_answer *a, const fpa_answer *b) {
    return a->code == b->code && a->alternative == b->alternative && a->also == b->also;
}

static uint64_t distance(uint64_t a, uint64_t b) {
    if (a == FPA_NO_RANK || b == FPA_NO_RANK)
        return FPA_NO_RANK;
    return a > b ? a - b : b - a;
}

uint64_t fpa_answer_distance(const fpa_format *to, const fpa_answer *answer, uint64_t code) {
    const uint64_t rank = fpa_rank(to, code);
    if (answer->also == FPA_ALSO_ANY_CODE)
        return distance(rank, rank);
    const uint64_t usual = distance(rank, fpa_rank(to, answer->code));
    const uint64_t other = distance(rank, fpa_rank(to, answer->alternative));
    return other < usual ? other : usual;
}

fpa_text fpa_answer_others_text(const fpa_format *to, const fpa_answer *answer) {
    static const char *const also[] = {"", "or any NaN", "or any code"};
    fpa_text out;
    if (answer->alternative == answer->code)
        snprintf(out.text, sizeof out.text, "%s", also[answer->also]);
    else
        snprintf(out.text, sizeof out.text, "or %.18s%s%s",
                 fpa_code_text(to, answer->alternative).text, answer->also ? " " : "",
                 also[answer->also]);
    return out;
}

fpa_text fpa_flags_text(unsigned flags) {
    static const struct {
        unsigned flag;
        const char *name;
    } names[] = {{FPA_INVALID, "invalid"},
                 {FPA_OVERFLOW, "overflow"},
                 {FPA_UNDERFLOW, "underflow"},
                 {FPA_INEXACT, "inexact"}};
    fpa_text out = {"exact"};
    int length = 0;
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (flags & names[i].flag)
            length += snprintf(out.text + length, sizeof out.text - (size_t)length, "%s%s",
                               length ? "," : "", names[i].name);
    return out;
}
