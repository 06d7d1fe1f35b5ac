/* The short way, from an IEEE word to a format with fewer fraction bits and no smaller normals. */
#ifndef FPASSAY_NARROW_H
#define FPASSAY_NARROW_H

#include "finish.h"

/* The source word at the top of a lane. What does not fit is folded into the lowest bit. */
INLINE lanes load_word(const unsigned char *src, int bytes) {
    if (8 * bytes <= LANE_BITS)
        return load(src, bytes) << (LANE_BITS - 8 * bytes);
    lanes low;
    const lanes high = load_halves(src, &low);
    return high | least(low, splat(1));
}

/* Subtracting MOST_OFFSET from the exponent field rebiases a value that is normal in the target.
 * A smaller one has its field brought down to 1, which is its hidden bit (a source subnormal keeps
 * its 0), and is shifted further by as much as its offset fell short. */
INLINE rounded narrow(shape s, const plan *p, const lanes k[], const unsigned char *src) {
    const lanes word = load_word(src, s.source_bytes);
    const lanes size = word & splat(TOP_BIT - 1), negative = spread_top_bit(word);
    const lanes offset =
        least(subtract_to_zero(size, k[HIDDEN_BIT]), k[MOST_OFFSET]) & k[EXPONENT_MASK];
    const lanes shift =
        least(k[SHIFT_AT_NO_OFFSET] - (offset >> p->word_fraction_bits), k[MOST_SHIFT]);
#ifdef HAS_SHIFT_TO_EVEN
    if (s.rounding == ROUND_TO_EVEN)
        return (rounded){least(shift_to_even(size - offset, shift), k[LIMIT]), size, negative};
#endif
    lanes dropped;
    const lanes kept = split(size - offset, shift, &dropped);
    return (rounded){round_and_limit(s, k, kept, dropped, negative), size, negative};
}

#endif
