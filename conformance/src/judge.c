#include "judge.h"

enum { CANARY_BYTES = 256, CHUNK = 64 };

/* Only the wording of a report depends on this: a repeat is a failure all the same. */
static bool is_repeat(const trial *t, const fpa_example *example) {
    if (!t->own_results.bytes || t->job->stage <= FPA_STAGE_SWEEP)
        return false;
    const size_t at = fpa_codes_search(&t->held.batches[QUICK_BATCH].inputs, example->input);
    return at < t->own_results.count && fpa_codes_get(&t->own_results, at) == example->got;
}

void fpa_judge_result(trial *t, const fpa_example *example, uint64_t count) {
    const fpa_format *to = &t->conversion->to;
    if (fpa_answer_allows(to, &example->want, example->got))
        return;
    fpa_tally *tally = &t->tally;
    const uint64_t ranks = fpa_answer_distance(to, &example->want, example->got);
    const bool is_ranked = ranks != FPA_NO_RANK;
    if (is_ranked && ranks > tally->max_rank_distance)
        tally->max_rank_distance = ranks;
    if (is_ranked && t->request->settings.has_tolerance && ranks <= t->request->settings.ranks) {
        tally->tolerated += count;
        return;
    }
    tally->failures += count;
    tally->mismatches += count;
    tally->unranked += is_ranked ? 0 : count;
    if (is_repeat(t, example)) {
        tally->repeats += count;
        return;
    }
    fpa_examples *shown = &t->finding.wrong;
    if (shown->count == FPA_MOST_EXAMPLES)
        return;
    if (shown->count == 0)
        fpa_describe_call(t->call, &t->conversion->from, t->finding.setting,
                          sizeof t->finding.setting);
    /* A stretch of one mistake gets one example, which leaves room for other mistakes. */
    const fpa_example *last = shown->count ? &shown->items[shown->count - 1] : NULL;
    if (!last || last->got != example->got || last->want.code != example->want.code)
        shown->items[shown->count++] = *example;
}

static void judge_results(trial *t, const fpa_codes *inputs, const fpa_codes *usual,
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

static unsigned char *place(const arena *a, placement where, size_t offset, size_t size) {
    if (where == IN_THE_OPEN)
        return a->start + CANARY_BYTES + offset;
    return where == AFTER_GUARD_PAGE ? a->start : a->end - size;
}

static void report_damage(trial *t, const char *what) {
    char call[160];
    fpa_describe_call(t->call, &t->conversion->from, call, sizeof call);
    fpa_trial_problem(t, "%s %s", what, call);
}

static bool is_all(const unsigned char *bytes, size_t size, unsigned char value) {
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void fpa_poison(unsigned char *restrict dst, const unsigned char *restrict usual, size_t size) {
    for (size_t i = 0; i < size; i++)
        dst[i] = (unsigned char)~usual[i];
}

bool fpa_judge_attempt(trial *t, attempt a) {
    const int src_bits = a.vectors->inputs.bits, dst_bits = a.vectors->usual.bits;
    const size_t src_size = fpa_codes_size(src_bits, a.n), dst_size = fpa_codes_size(dst_bits, a.n);
    const size_t spare = 3 * (size_t)CANARY_BYTES;
    if (!fpa_arena_reserve(&t->src, src_size + spare, &t->error) ||
        !fpa_arena_reserve(&t->dst, dst_size + spare, &t->error) ||
        !fpa_arena_reserve(&t->inputs, src_size, &t->error) ||
        !fpa_arena_reserve(&t->usual, dst_size, &t->error))
        return false;
    const fpa_codes inputs = {src_bits, a.n, t->inputs.start},
                    usual = {dst_bits, a.n, t->usual.start};
    const fpa_codes src = {src_bits, a.n, place(&t->src, a.place, a.src_offset, src_size)};
    const fpa_codes dst = {dst_bits, a.n, place(&t->dst, a.place, a.dst_offset, dst_size)};
    fpa_codes_copy(&inputs, &a.vectors->inputs, a.first);
    fpa_codes_copy(&usual, &a.vectors->usual, a.first);
    memcpy(src.bytes, inputs.bytes, src_size);
    fpa_poison(dst.bytes, usual.bytes, dst_size);
    const size_t before = a.place == AFTER_GUARD_PAGE ? 0 : CANARY_BYTES;
    const size_t after = a.place == BEFORE_GUARD_PAGE ? 0 : CANARY_BYTES;
    const unsigned char canary = (unsigned char)(0xa5 + 29 * (a.n + a.first));
    memset(dst.bytes - before, canary, before);
    memset(dst.bytes + dst_size, canary, after);

    fpa_trial_call(t, &t->callable, &src, dst.bytes);

    if (!is_all(dst.bytes - before, before, canary))
        report_damage(t, "wrote before the start of dst");
    if (!is_all(dst.bytes + dst_size, after, canary))
        report_damage(t, "wrote past the end of dst");
    if (memcmp(src.bytes, inputs.bytes, src_size) != 0)
        report_damage(t, "changed src");
    t->tally.inputs += a.n - a.padding;
    judge_results(t, &inputs, &usual, &dst, a.n - a.padding);
    return true;
}
