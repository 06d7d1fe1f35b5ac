/* Consecutive inputs, in pieces that stay in cache. Most pieces lie inside one run of the table,
 * so what they should give, and its poison, are still there from the piece before. */
#include "calls.h"
#include "judge.h"

#include <fpassay/random.h>

/* Each costs far more than a right result, and a subject that writes noise has billions. */
enum { MOST_SEPARATE_MISTAKES = 1 << 15 };

typedef struct {
    fpa_golden *golden;
    fpa_codes src, dst, usual, poison;
    uint32_t code_mask;
    fpa_stretch filled; /* `usual` holds this stretch's result throughout, unless it is empty */
} piece;

/* In 16-byte stores, writing the inputs would cost as much as a fast kernel does. */
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
count_up(uint32_t *codes, size_t n, uint32_t first, uint32_t mask) {
    enum { STEP = 64 }; /* n is a multiple of it */
    /* From the end, which the subject read last, and so a cache still holds. */
    for (size_t at = n; at > 0;) {
        at -= STEP;
        for (uint32_t i = 0; i < STEP; i++)
            codes[at + i] = ((first + (uint32_t)at) & mask) + i;
    }
}

static size_t end_in_piece(const fpa_stretch *stretch, uint64_t first, size_t count) {
    return stretch->last - first < count ? stretch->last - first + 1 : count;
}

static void expect(piece *p, uint64_t first, size_t count) {
    if (first >= p->filled.first && first + count - 1 <= p->filled.last)
        return;
    p->filled = (fpa_stretch){.first = 1, .last = 0};
    for (size_t at = 0, end; at < count; at = end) {
        const fpa_stretch stretch = fpa_golden_stretch(p->golden, first + at);
        end = end_in_piece(&stretch, first, count);
        fpa_codes_fill(&p->usual, at, end, stretch.answer.code);
        if (at == 0 && end == p->usual.count)
            p->filled = stretch;
    }
    if (p->poison.bytes)
        fpa_poison(p->poison.bytes, p->usual.bytes, fpa_codes_size(p->usual.bits, count));
}

/* Random rounding leaves no stretches, only a mixture of two results. */
static bool holds_only_neighbours(const fpa_codes *dst, size_t at, size_t end,
                                  const fpa_answer *answer) {
    const fpa_codes results = *dst;
    const uint64_t inner = answer->code, outer = answer->alternative;
    bool holds = true;
    for (; at < end; at++)
        holds &= (fpa_codes_get(&results, at) == inner) | (fpa_codes_get(&results, at) == outer);
    return holds;
}

/* By stretches of one answer and one result, because a fault can span billions of inputs.
 * Returns how many it judged before it gave up. */
static size_t judge_piece(trial *t, const piece *p, uint64_t first, size_t count) {
    const fpa_codes flags = {8, count, t->last.flags};
    const bool is_mixed = fpa_draws_words(t->conversion) && !flags.bytes;
    for (size_t at = 0; at < count;) {
        const fpa_stretch stretch = fpa_golden_stretch(p->golden, first + at);
        const size_t stretch_end = end_in_piece(&stretch, first, count);
        if (is_mixed && holds_only_neighbours(&p->dst, at, stretch_end, &stretch.answer))
            at = stretch_end;
        for (size_t end; at < stretch_end; at = end) {
            end = flags.bytes ? fpa_codes_run_end(&flags, at, stretch_end) : stretch_end;
            for (size_t next; at < end; at = next) {
                if (t->unsorted.count > MOST_SEPARATE_MISTAKES)
                    return at;
                next = fpa_codes_run_end(&p->dst, at, end);
                const fpa_example example = {first + at, fpa_codes_get(&p->dst, at), stretch.answer,
                                             p->golden->conversion.random.word,
                                             .flags = flags.bytes ? flags.bytes[at] : 0};
                fpa_judge_result(t, example, next - at);
            }
        }
    }
    return count;
}

static bool lay_out(trial *t, piece *p) {
    const size_t n = fpa_trial_whole_length(t, fpa_trial_sizes(t)->sweep_piece);
    const int bits = fpa_result_bits(t->conversion);
    const size_t size = fpa_codes_size(bits, n), words = fpa_takes_words(t->conversion) ? n : 0;
    if (!fpa_arena_reserve(&t->src, 4 * n + SPARE_BYTES, &t->error) ||
        !fpa_arena_reserve(&t->dst, size + 2 * (size_t)SPARE_BYTES, &t->error) ||
        !fpa_arena_reserve(&t->usual, 2 * size, &t->error) ||
        !fpa_arena_reserve(&t->inputs, 4 * words, &t->error))
        return false;
    p->src = (fpa_codes){32, n, t->src.start};
    p->dst = (fpa_codes){bits, n, t->dst.start + SPARE_BYTES};
    p->usual = (fpa_codes){bits, n, t->usual.start};
    /* Only a native subject writes dst itself, and so can leave some of it out. */
    p->poison = (fpa_codes){bits, n, t->subject->kind == FPA_NATIVE ? t->usual.start + size : NULL};
    p->code_mask = (uint32_t)fpa_format_last_index(&t->conversion->from);
    p->filled = (fpa_stretch){.first = 1, .last = 0};
    fpa_codes_fill(&(fpa_codes){32, words, t->inputs.start}, 0, words,
                   p->golden->conversion.random.word);
    t->given_words = (const uint32_t *)t->inputs.start;
    return true;
}

/* Where all of `usual` is one code, its start serves again and again, and stays in the nearest
 * cache. */
static bool are_usual(const piece *p, const unsigned char *results, size_t size) {
    enum { WHOLE_CODES = 3 << 12 }; /* bytes, for any width */
    const size_t step = p->filled.first <= p->filled.last ? WHOLE_CODES : size;
    for (size_t at = 0; at < size; at += step)
        if (memcmp(results + at, p->usual.bytes, size - at < step ? size - at : step) != 0)
            return false;
    return true;
}

static bool sweep_piece(trial *t, piece *p, uint64_t first, size_t count) {
    const size_t size = fpa_codes_size(p->dst.bits, count);
    expect(p, first, count);
    count_up((uint32_t *)p->src.bytes, p->src.count, (uint32_t)first, p->code_mask);
    if (p->poison.bytes)
        memcpy(p->dst.bytes, p->poison.bytes, size);
    const void *results = p->dst.bytes;
    t->lent = &results;
    const bool returned = fpa_trial_call(t, &p->src, p->dst.bytes);
    t->lent = NULL;
    if (!returned)
        return false;
    const bool is_usual = !t->last.flags && are_usual(p, results, size);
    if (!is_usual && results != p->dst.bytes)
        memcpy(p->dst.bytes, results, size);
    const size_t judged = is_usual ? count : judge_piece(t, p, first, count);
    t->tally.inputs += judged;
    t->finding.lost_counts = judged < count;
    return fpa_judge_written(t, &p->src, &p->dst, &p->usual, count);
}

static bool sweep_slice(trial *t, fpa_golden *golden) {
    const uint64_t inputs = fpa_format_last_index(&t->conversion->from) + 1;
    const uint64_t start = (uint64_t)t->job->slice << SLICE_BITS, slice = UINT64_C(1) << SLICE_BITS;
    const uint64_t end = start + slice < inputs ? start + slice : inputs;
    piece p = {.golden = golden};
    if (!fpa_golden_prepare(golden, inputs, &t->error) || !lay_out(t, &p))
        return false;
    if (t->callable.screen && golden->table.runs &&
        t->callable.screen(t->callable.state, &golden->table, (uint32_t)start,
                           (uint32_t)(end - start))) {
        t->tally.inputs = end - start;
        return true;
    }
    for (uint64_t first = start; first < end && !t->finding.lost_counts; first += p.src.count)
        if (!sweep_piece(t, &p, first, end - first < p.src.count ? end - first : p.src.count))
            return false;
    if (t->finding.lost_counts)
        fpa_trial_problem(t, "too many separate wrong results to count them all");
    return true;
}

/* Under one random word a stochastic conversion has a run table like any other, so each slice has
 * one word. */
bool fpa_stage_sweep(trial *t) {
    if (!fpa_takes_words(t->conversion))
        return sweep_slice(t, &t->held.golden);
    fpa_golden golden = {.conversion = *t->conversion};
    uint64_t state = t->request->settings.seed + t->job->slice;
    golden.conversion.random.word = (uint32_t)fpa_next_random(&state);
    const bool ran = sweep_slice(t, &golden);
    fpa_golden_free(&golden);
    return ran;
}
