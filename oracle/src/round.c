/* The one place where the oracle rounds. Every MPFR operation in it is exact. */
#include <fpassay/oracle.h>

#include "exact.h"
#include "format_fields.h"

/* Which of its two neighbours a value goes to. */
typedef enum { INWARD, OUTWARD, UPWARD, DOWNWARD, TO_EVEN, TO_ODD } direction;

// clang-format off
static const struct {
    direction below_half, at_half, above_half, past_max;
} modes[FPA_DETERMINISTIC_MODES] = {
    [FPA_RNE] = {INWARD,   TO_EVEN,  OUTWARD,  OUTWARD},
    [FPA_RNA] = {INWARD,   OUTWARD,  OUTWARD,  OUTWARD},
    [FPA_RNZ] = {INWARD,   INWARD,   OUTWARD,  OUTWARD},
    [FPA_RTZ] = {INWARD,   INWARD,   INWARD,   INWARD},
    [FPA_RUP] = {UPWARD,   UPWARD,   UPWARD,   UPWARD},
    [FPA_RDN] = {DOWNWARD, DOWNWARD, DOWNWARD, DOWNWARD},
    [FPA_RTO] = {TO_ODD,   TO_ODD,   TO_ODD,   INWARD},
};

static const struct {
    bool clamps_finite, clamps_infinite;
} policies[FPA_OVERFLOW_POLICIES] = {
    [FPA_OVERFLOW_IEEE]      = {false, false},
    [FPA_OVERFLOW_SAT]       = {true,  true},
    [FPA_OVERFLOW_PROPAGATE] = {true,  false},
};
// clang-format on

static bool goes_outward(direction way, bool negative, bool inner_is_odd) {
    switch (way) {
    case INWARD: return false;
    case OUTWARD: return true;
    case UPWARD: return !negative;
    case DOWNWARD: return negative;
    case TO_EVEN: return inner_is_odd;
    case TO_ODD: return !inner_is_odd;
    }
    return false;
}

typedef struct {
    int64_t magnitude;
    bool inexact;
} rounded;

/* Rounds |x| to the spacing that the target has, or would have, in [2^binade, 2^(binade + 1)).
 * Parity is that of the magnitude and not of the significand: at precision 1 every significand is
 * odd, and codes still alternate. Below the format's range the magnitudes count on downward. */
static rounded round_in_binade(const fpa_conversion *conversion, mpfr_srcptr x, bool negative,
                               long binade) {
    const fpa_format *to = &conversion->to;
    MPFR_DECL_INIT(steps, EXACT_BITS);
    mpfr_mul_2si(steps, x, to->frac_bits - binade, MPFR_RNDZ);
    const unsigned long whole_steps = mpfr_get_ui(steps, MPFR_RNDZ);
    const int64_t inner =
        (binade + to->bias - 1) * (INT64_C(1) << to->frac_bits) + (int64_t)whole_steps;
    if (mpfr_integer_p(steps))
        return (rounded){inner, false};
    const int side = mpfr_cmp_ui_2exp(steps, 2 * whole_steps + 1, -1);
    const direction way = side < 0   ? modes[conversion->round].below_half
                          : side > 0 ? modes[conversion->round].above_half
                                     : modes[conversion->round].at_half;
    return (rounded){inner + goes_outward(way, negative, inner % 2 != 0), true};
}

static fpa_answer exactly(uint64_t code, unsigned flags) {
    return (fpa_answer){code, code, FPA_ALSO_NOTHING, flags};
}

static fpa_answer number(const fpa_format *to, bool negative, uint64_t magnitude, unsigned flags) {
    fpa_answer answer = exactly(fpa_encode(to, negative, magnitude), flags);
    /* Two's complement has one more negative value, which a symmetric kernel may leave unused. */
    if (negative && to->sign == FPA_SIGN_TWOS && magnitude == max_magnitude(to, true))
        answer.alternative = fpa_encode(to, true, magnitude - 1);
    return answer;
}

static fpa_answer largest(const fpa_format *to, bool negative, unsigned flags) {
    return number(to, negative, max_magnitude(to, negative), flags);
}

static fpa_answer not_a_number(const fpa_format *to, bool negative, unsigned flags) {
    if (to->nan == FPA_NAN_NONE)
        return (fpa_answer){0, 0, FPA_ALSO_ANY_CODE, flags | FPA_INVALID};
    const uint64_t code = fpa_nan_code(to, negative);
    return (fpa_answer){code, code, FPA_ALSO_ANY_NAN, flags};
}

static fpa_answer round_nan(const fpa_conversion *conversion, fpa_value value) {
    const unsigned flags = value.kind == FPA_SIGNALLING_NAN ? FPA_INVALID : 0;
    if (!conversion->fixes_nan)
        return not_a_number(&conversion->to, value.negative, flags);
    const bool stays_nan = fpa_is_nan(fpa_decode(&conversion->to, conversion->nan_code).kind);
    return exactly(conversion->nan_code, stays_nan ? flags : FPA_INVALID);
}

static fpa_answer round_zero(const fpa_format *to, bool negative) {
    fpa_answer answer = number(to, negative, 0, to->has_zero ? 0 : FPA_INEXACT);
    if (!to->has_zero && to->nan != FPA_NAN_NONE)
        answer.also = FPA_ALSO_ANY_NAN;
    return answer;
}

/* For an infinite input, or a finite one that rounds past the largest value. */
static fpa_answer round_out_of_range(const fpa_conversion *conversion, fpa_value value) {
    const fpa_format *to = &conversion->to;
    const bool negative = value.negative, finite = value.kind != FPA_INFINITE;
    if (negative && to->sign == FPA_SIGN_NONE)
        return not_a_number(to, negative, FPA_INVALID);
    const unsigned flags = finite ? FPA_OVERFLOW | FPA_INEXACT : 0;
    const bool clamps = finite ? policies[conversion->overflow].clamps_finite ||
                                     !goes_outward(modes[conversion->round].past_max, negative, 0)
                               : policies[conversion->overflow].clamps_infinite;
    if (!clamps && to->has_inf)
        return exactly(fpa_encode(to, negative, max_magnitude(to, false) + 1), flags);
    if (!clamps && to->nan != FPA_NAN_NONE)
        return not_a_number(to, negative, finite ? flags : FPA_INVALID);
    return largest(to, negative, flags | FPA_INEXACT);
}

static long binade_of_magnitude(const fpa_format *format, uint64_t magnitude) {
    return fpa_magnitude_value(format, magnitude).exponent + format->frac_bits;
}

static bool flushes_out(const fpa_conversion *conversion) {
    return conversion->flush == FPA_FLUSH_OUT || conversion->flush == FPA_FLUSH_BOTH;
}

/* For |x| below the lowest binade that has a hidden bit. */
static rounded round_small(const fpa_conversion *conversion, mpfr_srcptr x, bool negative,
                           bool *tiny) {
    const fpa_format *to = &conversion->to;
    const int64_t first_normal = (int64_t)min_normal(to);
    const bool tiny_before = conversion->tininess == FPA_TINY_BEFORE;
    const long binade = mpfr_get_exp(x) - 1, least_binade = binade_of_magnitude(to, 0);
    /* Only the binade just below can round out of tininess; far down, a magnitude would overflow.
     */
    *tiny = to->exp_bits > 0 &&
            (tiny_before || binade < least_binade - 1 ||
             round_in_binade(conversion, x, negative, binade).magnitude < first_normal);
    if (!to->has_zero)
        return (rounded){0, true};
    const rounded result = round_in_binade(conversion, x, negative, least_binade);
    if (flushes_out(conversion) && *tiny && (tiny_before || result.magnitude < first_normal))
        return (rounded){0, true};
    return result;
}

static fpa_answer round_nonzero(const fpa_conversion *conversion, fpa_value value) {
    const fpa_format *to = &conversion->to;
    const uint64_t max = max_magnitude(to, value.negative);
    MPFR_DECL_INIT(x, EXACT_BITS);
    set_magnitude(x, value);
    const long binade = mpfr_get_exp(x) - 1; /* MPFR's significands lie in [1/2, 1) */
    if (binade > binade_of_magnitude(to, max))
        return round_out_of_range(conversion, value);

    bool tiny = false;
    const rounded result = binade < binade_of_magnitude(to, 0)
                               ? round_small(conversion, x, value.negative, &tiny)
                               : round_in_binade(conversion, x, value.negative, binade);
    const uint64_t magnitude = (uint64_t)result.magnitude;
    if (magnitude > max)
        return round_out_of_range(conversion, value);

    const unsigned flags = !result.inexact ? 0 : tiny ? FPA_UNDERFLOW | FPA_INEXACT : FPA_INEXACT;
    const bool has_no_code =
        value.negative && to->sign == FPA_SIGN_NONE && (magnitude > 0 || !to->has_zero);
    fpa_answer answer = has_no_code ? not_a_number(to, true, FPA_INVALID)
                                    : number(to, value.negative, magnitude, flags);
    /* A tiny value may still round up to a normal code. Software keeps that; x86 flushes it. */
    if (tiny && flushes_out(conversion) && to->has_zero)
        answer.alternative = fpa_encode(to, value.negative, 0);
    return answer;
}

fpa_answer fpa_round(const fpa_conversion *conversion, fpa_value value) {
    if (value.kind == FPA_INFINITE)
        return round_out_of_range(conversion, value);
    if (!fpa_is_finite(value.kind))
        return round_nan(conversion, value);
    if (value.significand == 0)
        return round_zero(&conversion->to, value.negative);
    return round_nonzero(conversion, value);
}

fpa_answer fpa_convert(const fpa_conversion *conversion, uint64_t code) {
    const fpa_value value = fpa_decode(&conversion->from, code);
    const bool flushes = conversion->flush == FPA_FLUSH_IN || conversion->flush == FPA_FLUSH_BOTH;
    if (flushes && value.kind == FPA_SUBNORMAL)
        return round_zero(&conversion->to, value.negative);
    return fpa_round(conversion, value);
}
