/* A conversion reduced to the choices and constants that the loops need. */
#ifndef FPASSAY_PLAN_H
#define FPASSAY_PLAN_H

#include "layout.h"

#include <fpassay/kernels.h>

/* Each has a header of that name. */
typedef enum { NARROW, WIDEN, GENERAL, STOCHASTIC } method;

/* The seven deterministic modes need three pieces of code: the rest differ in constants. */
typedef enum { ROUND_TO_EVEN, ROUND_BY_THRESHOLD, ROUND_TO_ODD } rounding_style;

/* Constants that a loop copies to every lane. */
enum {
    /* narrow.h, about the source word at the top of a lane */
    EXPONENT_MASK,
    MOST_OFFSET,
    SHIFT_AT_NO_OFFSET,
    /* widen.h */
    REBIAS_OF_NORMAL,
    REBIAS_OF_SUBNORMAL,
    /* general.h */
    SOURCE_LEAST_FIELD,
    REBIAS,
    TARGET_LEAST_FIELD,
    TARGET_MOST_FIELD,
    ZERO_BELOW_FIELD,
    SIGN_OF_ZERO,
    NORMAL_SHIFT,
    /* stochastic.h: the fraction cut to N bits goes up when what lies beyond passes the threshold
     */
    CUT_THRESHOLD,
    CUT_PARITY, /* 1 where the cut's lowest bit tips a tie */
    /* more than one of those */
    HIDDEN_BIT,
    SOURCE_SIGN_BIT,
    SOURCE_MAGNITUDE_MASK,
    MOST_SHIFT,
    /* finish.h */
    SOURCE_INFINITY,
    SOURCE_LAST_NUMBER,
    THRESHOLD,
    THRESHOLD_FLIP, /* XORed in for a negative value */
    LIMIT,
    LIMIT_FLIP,
    RESULT_OF_INFINITY,
    RESULT_OF_NAN,
    TARGET_SIGN_BIT,
    TARGET_MASK,
    MOST_UNSIGNED_ZERO, /* a negative value above this magnitude is NaN in an unsigned target */
    CONSTANT_COUNT
};

enum {
    F32_FRACTION_BITS = 23,
    F32_BIAS = 127,
    GENERAL_HIDDEN_BIT = 29, /* leaves room to shift a whole significand below the half */
    FIELD_OF_ZERO = -(1 << 20)
};

typedef struct {
    layout from, to;
    rounding_style rounding;
    method method;
    int lane_bits;               /* 16 or 32 */
    int word_fraction_bits;      /* narrow.h: below the exponent of the word in a lane */
    int random_bits, word_shift; /* stochastic.h: the shift brings R to the top of its word */
    bool infinity_needs_select, nan_needs_select; /* false where the limit gives their results */
    bool reaches_f64_subnormals;
    uint32_t constants[CONSTANT_COUNT];
} plan;

/* Uses 16-bit lanes where they suffice and `has_short_lanes`. */
fpa_kernel_status fpa_plan_make(const fpa_kernel_spec *spec, bool has_short_lanes, plan *made);

#endif
