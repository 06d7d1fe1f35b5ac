#include "judge.h"

enum { CHUNK = 64 };

static bool is_poison(const trial *t, uint64_t got, uint64_t usual) {
    const int bits = fpa_storage_bits(&t->conversion->to, t->conversion->packed);
    return (got ^ usual) == (UINT64_C(1) << bits) - 1;
}

/* The later stages draw on the quick inputs, and may try one many times. Only the wording of a
 * report depends on what this finds: each wrong result is a failure all the same. */
static void recall(trial *t, const fpa_example *example, bool *is_counted, bool *is_repeat) {
    const fpa_codes *quick = &t->held.batches[QUICK_BATCH].inputs;
    const size_t at = fpa_codes_search(quick, example->input);
    if (at == quick->count ||
        (!t->counted.bytes && !fpa_codes_new(8, quick->count, &t->counted, &t->error)))
        return;
    *is_counted = fpa_codes_get(&t->counted, at);
    fpa_codes_set(&t->counted, at, true);
    *is_repeat = t->own_results.bytes && fpa_codes_get(&t->own_results, at) == example->got;
}

/* Counts a result that only the tolerance allows. */
static bool is_accepted(trial *t, const fpa_example *example, uint64_t count, uint64_t *ranks) {
    const fpa_settings *settings = &t->request->settings;
    if (fpa_answer_allows(&t->conversion->to, &example->want, example->got))
        return true;
    *ranks = fpa_answer_distance(&t->conversion->to, &example->want, example->got);
    if (*ranks == FPA_NO_RANK)
        return false;
    if (*ranks > t->tally.max_rank_distance)
        t->tally.max_rank_distance = *ranks;
    const bool is_near = settings->has_tolerance && *ranks <= settings->ranks;
    t->tally.tolerated += is_near ? count : 0;
    return is_near;
}

void fpa_judge_result(trial *t, const fpa_example *example, uint64_t count) {
    uint64_t ranks;
    if (is_accepted(t, example, count, &ranks)) {
        t->accepted_poison |= is_poison(t, example->got, example->want.code);
        return;
    }
    bool is_counted = false, is_repeat = false;
    if (t->job->stage > FPA_STAGE_SWEEP)
        recall(t, example, &is_counted, &is_repeat);
    t->tally.failures += count;
    if (!is_counted) {
        t->tally.mismatches += count;
        t->tally.unranked += ranks == FPA_NO_RANK ? count : 0;
    }
    fpa_examples *shown = &t->finding.wrong;
    if (is_repeat || shown->count == FPA_MOST_EXAMPLES)
        return;
    if (shown->count == 0)
        fpa_describe_call(t->call, &t->conversion->from, t->finding.setting,
                          sizeof t->finding.setting);
    /* A stretch of one mistake gets one example, which leaves room for other mistakes. */
    const fpa_example *last = shown->count ? &shown->items[shown->count - 1] : NULL;
    if (last && last->got == example->got && last->want.code == example->want.code)
        return;
    shown->items[shown->count] = *example;
    shown->items[shown->count++].is_poison = is_poison(t, example->got, example->want.code);
}

void fpa_judge_results(trial *t, const fpa_codes *inputs, const fpa_codes *usual,
                       const fpa_codes *got, size_t count) {
    if (memcmp(got->bytes, usual->bytes, fpa_codes_size(got->bits, count)) == 0)
        return;
    for (size_t start = 0; start < count; start += CHUNK) {
        const size_t n = count - start < CHUNK ? count - start : CHUNK;
        const size_t offset = fpa_codes_size(got->bits, start);
        if (memcmp(got->bytes + offset, usual->bytes + offset, fpa_codes_size(got->bits, n)) == 0)
            continue;
        for (size_t i = start; i < start + n; i++) {
            fpa_example example = {.got = fpa_codes_get(got, i)};
            if (example.got == fpa_codes_get(usual, i))
                continue;
            example.input = fpa_codes_get(inputs, i);
            example.want = fpa_golden_stretch(&t->held.golden, example.input).answer;
            fpa_judge_result(t, &example, 1);
        }
    }
}

void fpa_poison(unsigned char *restrict dst, const unsigned char *restrict usual, size_t size) {
    for (size_t i = 0; i < size; i++)
        dst[i] = (unsigned char)~usual[i];
}

bool fpa_judge_written(trial *t, const fpa_codes *src, const fpa_codes *dst, const fpa_codes *usual,
                       size_t count) {
    t->accepted_poison = false;
    fpa_codes before;
    if (!fpa_codes_new(dst->bits, count, &before, &t->error))
        return false;
    fpa_codes_copy(&before, dst, 0);
    fpa_codes_copy(dst, usual, 0);
    fpa_trial_call(t, &t->callable, src, dst->bytes);
    for (size_t i = 0; i < count; i++) {
        const uint64_t code = fpa_codes_get(usual, i);
        if (fpa_codes_get(dst, i) == code && is_poison(t, fpa_codes_get(&before, i), code))
            fpa_trial_problem_in_call(t, "left an element of dst unwritten");
    }
    fpa_codes_free(&before);
    return true;
}
