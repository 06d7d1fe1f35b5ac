/* Consecutive inputs, in pieces that stay in cache. Most pieces lie inside one run of the table,
 * so what they should give, and its poison, are still there from the piece before. */
#include "judge.h"

enum { PIECE = 4096 };

typedef struct {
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
    for (size_t done = 0; done < n; done += STEP, first += STEP)
        for (uint32_t i = 0; i < STEP; i++)
            codes[done + i] = (first & mask) + i;
}

static size_t end_in_piece(const fpa_stretch *stretch, uint64_t first, size_t count) {
    return stretch->last - first < count ? stretch->last - first + 1 : count;
}

static void expect(trial *t, piece *p, uint64_t first, size_t count) {
    if (first >= p->filled.first && first + count - 1 <= p->filled.last)
        return;
    p->filled = (fpa_stretch){.first = 1, .last = 0};
    for (size_t at = 0, end; at < count; at = end) {
        const fpa_stretch stretch = fpa_golden_stretch(&t->held.golden, first + at);
        end = end_in_piece(&stretch, first, count);
        fpa_codes_fill(&p->usual, at, end, stretch.answer.code);
        if (at == 0 && end == p->usual.count)
            p->filled = stretch;
    }
    fpa_poison(p->poison.bytes, p->usual.bytes, fpa_codes_size(p->usual.bits, count));
}

/* By stretches of one answer and one result, because a fault can span billions of inputs. */
static void judge_piece(trial *t, const piece *p, uint64_t first, size_t count) {
    for (size_t at = 0, end; at < count; at = end) {
        const fpa_stretch stretch = fpa_golden_stretch(&t->held.golden, first + at);
        end = fpa_codes_run_end(&p->dst, at, end_in_piece(&stretch, first, count));
        const fpa_example example = {first + at, fpa_codes_get(&p->dst, at),
                                     .want = stretch.answer};
        fpa_judge_result(t, &example, end - at);
    }
}

static bool lay_out(trial *t, piece *p) {
    const size_t n = fpa_trial_whole_length(t, PIECE);
    const int bits = fpa_storage_bits(&t->conversion->to, t->conversion->packed);
    const size_t size = fpa_codes_size(bits, n);
    if (!fpa_arena_reserve(&t->src, 4 * n + SPARE_BYTES, &t->error) ||
        !fpa_arena_reserve(&t->dst, size + 2 * (size_t)SPARE_BYTES, &t->error) ||
        !fpa_arena_reserve(&t->usual, 2 * size, &t->error))
        return false;
    *p = (piece){.src = {32, n, t->src.start},
                 .dst = {bits, n, t->dst.start + SPARE_BYTES},
                 .usual = {bits, n, t->usual.start},
                 .poison = {bits, n, t->usual.start + size},
                 .code_mask = (uint32_t)fpa_format_last_index(&t->conversion->from),
                 .filled = {.first = 1, .last = 0}};
    return true;
}

bool fpa_stage_sweep(trial *t) {
    const uint64_t inputs = fpa_format_last_index(&t->conversion->from) + 1;
    piece p;
    if (!fpa_golden_prepare(&t->held.golden, inputs, &t->error) || !lay_out(t, &p))
        return false;
    const uint64_t start = (uint64_t)t->job->slice << SLICE_BITS, slice = UINT64_C(1) << SLICE_BITS;
    const uint64_t end = start + slice < inputs ? start + slice : inputs;
    for (uint64_t first = start; first < end; first += p.src.count) {
        const size_t count = end - first < p.src.count ? end - first : p.src.count;
        const size_t size = fpa_codes_size(p.dst.bits, count);
        expect(t, &p, first, count);
        count_up((uint32_t *)p.src.bytes, p.src.count, (uint32_t)first, p.code_mask);
        memcpy(p.dst.bytes, p.poison.bytes, size);
        fpa_trial_call(t, &t->callable, &p.src, p.dst.bytes);
        if (memcmp(p.dst.bytes, p.usual.bytes, size) != 0)
            judge_piece(t, &p, first, count);
        if (t->accepted_poison && !fpa_judge_written(t, &p.src, &p.dst, &p.usual, count))
            return false;
        t->tally.inputs += count;
    }
    return true;
}
