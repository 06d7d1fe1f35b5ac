/* What a code means: its class, exact value and rank, and how each is written. */
#ifndef FPASSAY_CODE_H
#define FPASSAY_CODE_H

#include <fpassay/format.h>

typedef enum {
    FPA_ZERO,
    FPA_SUBNORMAL,
    FPA_NORMAL,
    FPA_INFINITE,
    FPA_QUIET_NAN,
    FPA_SIGNALLING_NAN,
    FPA_NOT_A_CODE /* a bit is set outside the format */
} fpa_class;

/* A finite value is exactly significand * 2^exponent. A NaN's payload, if it has one, is at the top
 * of its significand. */
typedef struct {
    fpa_class kind;
    bool negative;
    int exponent;
    uint64_t significand;
} fpa_value;

fpa_value fpa_decode(const fpa_format *format, uint64_t code);
const char *fpa_class_name(fpa_class kind);
static inline bool fpa_is_finite(fpa_class kind) { return kind <= FPA_NORMAL; }
static inline bool fpa_is_nan(fpa_class kind) {
    return kind == FPA_QUIET_NAN || kind == FPA_SIGNALLING_NAN;
}

/* Of a finite value that is not zero: floor(log2 |value|). */
static inline int fpa_binade(fpa_value value) {
    return value.exponent + 63 - __builtin_clzll(value.significand);
}

/* Whether both are finite and the same number; the two zeros are. */
bool fpa_values_equal(fpa_value a, fpa_value b);

/* Whether they mean the same: any two NaNs do, and zeros of opposite signs do not. */
bool fpa_values_alike(fpa_value a, fpa_value b);

/* Compares the sizes of two finite values, whatever their signs: -1, 0 or 1. */
int fpa_compare_sizes(fpa_value a, fpa_value b);

/* The positive value of a magnitude, as if the exponent had no upper bound. */
fpa_value fpa_magnitude_value(const fpa_format *format, uint64_t magnitude);

/* The code of a magnitude. The sign is dropped where the format has none, or has no -0 for it. */
uint64_t fpa_encode(const fpa_format *format, bool negative, uint64_t magnitude);

/* The format's usual quiet NaN. The format must have a NaN. */
uint64_t fpa_nan_code(const fpa_format *format, bool negative);

/* The index of a code's value among the distinct finite values, from 0 for the lowest.
 * FPA_NO_RANK for Inf, NaN and what is not a code. */
#define FPA_NO_RANK UINT64_MAX
uint64_t fpa_rank(const fpa_format *format, uint64_t code);

/* How far apart two codes are; FPA_NO_RANK if either has no rank. */
uint64_t fpa_rank_distance(const fpa_format *format, uint64_t a, uint64_t b);

/* Returned by value, so that `fpa_code_text(f, c).text` can be an argument of printf. */
typedef struct {
    char text[64];
} fpa_text;

fpa_text fpa_code_text(const fpa_format *format, uint64_t code); /* 0x7e */
fpa_text fpa_decimal_text(fpa_value value);                      /* 448; at most 17 digits */
fpa_text fpa_hex_float_text(fpa_value value);                    /* 0x1.cp+8; exact */

/* Whether the text is 0x and hex digits alone, and so a code and not a number. */
bool fpa_text_is_code(const char *text);
bool fpa_code_parse(const fpa_format *format, const char *text, uint64_t *code, fpa_error *error);

/* Reads a decimal or hex float of any length, inf or nan. A number that needs more than 64 bits is
 * rounded to odd, which leaves every later rounding to 62 bits or fewer as it would have been. */
bool fpa_number_parse(const char *text, fpa_value *value, fpa_error *error);

#endif
