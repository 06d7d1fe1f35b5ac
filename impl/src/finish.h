/* The steps that every conversion ends with: round a magnitude, limit it, give it its sign. */
#ifndef FPASSAY_FINISH_H
#define FPASSAY_FINISH_H

#include "lanes.h"
#include "plan.h"

/* What a loop is compiled for. Everything else about a conversion is read from its plan. */
typedef struct {
    bool narrows;
    int source_bytes, target_bytes;
    rounding_style rounding;
} shape;

/* `negative` is all ones or zero. A carry out of the fraction lands in the exponent, as it should,
 * and parity is the code's, so precision 1 needs no case of its own. */
INLINE lanes round_and_limit(shape s, const lanes k[], lanes kept, lanes dropped, lanes negative) {
    switch (s.rounding) {
    case ROUND_TO_EVEN: {
        /* The lowest dropped bit is always clear: setting it tips a tie and nothing else. */
        const lanes past_half = (dropped ^ splat(TOP_BIT)) | (kept & 1);
        return least(increment_if(greater(past_half, splat(0)), kept), k[LIMIT]);
    }
    case ROUND_BY_THRESHOLD: {
        const lanes threshold = k[THRESHOLD] ^ (negative & k[THRESHOLD_FLIP]);
        return least(increment_if(greater(dropped ^ splat(TOP_BIT), threshold), kept),
                     k[LIMIT] ^ (negative & k[LIMIT_FLIP]));
    }
    default: return least(kept | least(dropped, splat(1)), k[LIMIT]);
    }
}

INLINE lanes with_sign(const plan *p, const lanes k[], lanes magnitude, lanes negative) {
    if (__builtin_expect(p->to.sign == SIGN_BIT, 1))
        return magnitude | (negative & k[TARGET_SIGN_BIT]);
    if (p->to.sign == SIGN_BIT_ONE_ZERO)
        return choose(equal(magnitude, splat(0)), magnitude,
                      magnitude | (negative & k[TARGET_SIGN_BIT]));
    if (p->to.sign == SIGN_ABSENT)
        return choose(greater(magnitude, k[MOST_UNSIGNED_ZERO]),
                      (magnitude & ~negative) | (k[RESULT_OF_NAN] & negative), magnitude);
    /* Two's complement reaches one step further below zero than above. */
    magnitude = least(magnitude, k[TARGET_SIGN_BIT] - 1 - negative);
    return ((magnitude ^ negative) - negative) & k[TARGET_MASK];
}

INLINE lanes encode(shape s, const plan *p, const lanes k[], lanes magnitude, lanes negative) {
    const lanes code = with_sign(p, k, magnitude, negative);
    return s.target_bytes == 4 ? code << p->to.low_zeros : code;
}

#endif
