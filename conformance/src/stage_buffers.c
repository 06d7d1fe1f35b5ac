/* Short arrays of every length, at every offset and against guard pages. */
#include "judge.h"

enum {
    LONGEST = 4 * 64 + 17, /* past four vectors of 64 bytes */
    LONGEST_GUARDED = 2 * 64 + 2,
    MISALIGNED_LENGTH = 2 * 64 + 13,
    CACHE_LINE = 64
};

/* Every length that the subject takes up to `longest`, and at least five. */
static bool try_lengths(trial *t, placement place, size_t longest) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    const size_t step = t->subject->facts.multiple;
    for (size_t n = 0; shuffled && (n <= longest || n <= 4 * step); n += step)
        if (!fpa_judge_attempt(t, (attempt){shuffled, 28 * n, n, .place = place}))
            return false;
    return shuffled;
}

bool fpa_stage_lengths(trial *t) { return try_lengths(t, IN_THE_OPEN, LONGEST); }

bool fpa_stage_guard_pages(trial *t) {
    fpa_trial_setting(t, "both arrays ending at a guard page");
    if (!try_lengths(t, BEFORE_GUARD_PAGE, LONGEST_GUARDED))
        return false;
    fpa_trial_setting(t, "both arrays starting at a guard page");
    return try_lengths(t, AFTER_GUARD_PAGE, LONGEST_GUARDED);
}

static size_t offset_step(const trial *t, const fpa_codes *codes) {
    return t->subject->any_alignment || codes->bits < 8 ? 1 : (size_t)codes->bits / 8;
}

/* Each offset of src with dst aligned, each of dst with src aligned, and both together. */
bool fpa_stage_alignment(trial *t) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    if (!shuffled)
        return false;
    const size_t src_step = offset_step(t, &shuffled->inputs);
    const size_t dst_step = offset_step(t, &shuffled->usual);
    for (size_t i = 1; i * src_step < CACHE_LINE || i * dst_step < CACHE_LINE; i++) {
        const size_t src = i * src_step % CACHE_LINE, dst = i * dst_step % CACHE_LINE;
        const size_t offsets[][2] = {{src, 0}, {0, dst}, {src, dst}};
        for (size_t k = 0; k < sizeof offsets / sizeof offsets[0]; k++)
            if (!fpa_judge_attempt(
                    t, (attempt){shuffled, 128 * i, fpa_trial_length(t, MISALIGNED_LENGTH),
                                 .src_offset = offsets[k][0], .dst_offset = offsets[k][1]}))
                return false;
    }
    return true;
}
