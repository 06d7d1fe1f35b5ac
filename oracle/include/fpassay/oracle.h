/* The exact answer to a conversion. docs/semantics.md gives the rules.
 * Thread-safe, and independent of the floating-point environment. MPFR's exponent range must be
 * its default one or wider. */
#ifndef FPASSAY_ORACLE_H
#define FPASSAY_ORACLE_H

#include <fpassay/code.h>

typedef enum { FPA_RNE, FPA_RNA, FPA_RNZ, FPA_RTZ, FPA_RUP, FPA_RDN, FPA_RTO } fpa_rounding;
typedef enum { FPA_OVERFLOW_IEEE, FPA_OVERFLOW_SAT, FPA_OVERFLOW_PROPAGATE } fpa_overflow;
typedef enum { FPA_FLUSH_NONE, FPA_FLUSH_IN, FPA_FLUSH_OUT, FPA_FLUSH_BOTH } fpa_flush;
typedef enum { FPA_TINY_AFTER, FPA_TINY_BEFORE } fpa_tininess;
enum { FPA_DETERMINISTIC_MODES = FPA_RTO + 1, FPA_OVERFLOW_POLICIES = FPA_OVERFLOW_PROPAGATE + 1 };

/* Indexed by the enums above, and ended by NULL. */
extern const char *const fpa_rounding_names[];
extern const char *const fpa_overflow_names[];
extern const char *const fpa_flush_names[];
extern const char *const fpa_tininess_names[];

/* Finds `text` among NULL-ended names, in any letter case. The error lists the choices. */
bool fpa_choice_parse(const char *const names[], const char *text, int *choice, fpa_error *error);

/* Fields left at zero are the defaults. */
typedef struct {
    fpa_format from, to;
    fpa_rounding round;
    fpa_overflow overflow;
    fpa_flush flush;
    fpa_tininess tininess;
    uint64_t nan_code;
    bool fixes_nan; /* a NaN input must give nan_code and nothing else */
    bool packed;    /* how 4-bit and 6-bit codes lie in arrays; it changes no answer */
} fpa_conversion;

bool fpa_conversions_equal(const fpa_conversion *a, const fpa_conversion *b);

/* The values are TestFloat's. */
enum { FPA_INEXACT = 0x01, FPA_UNDERFLOW = 0x02, FPA_OVERFLOW = 0x04, FPA_INVALID = 0x10 };
fpa_text fpa_flags_text(unsigned flags); /* "overflow,inexact"; "exact" for none */

typedef enum { FPA_ALSO_NOTHING, FPA_ALSO_ANY_NAN, FPA_ALSO_ANY_CODE } fpa_also;

/* The set of right results: code, alternative, and whatever `also` adds. */
typedef struct {
    uint64_t code;        /* the usual result */
    uint64_t alternative; /* equal to code unless a second one is right too */
    fpa_also also;
    unsigned flags; /* those that go with `code` */
} fpa_answer;

/* The answer for a valid code of conversion->from. */
fpa_answer fpa_convert(const fpa_conversion *conversion, uint64_t code);

/* The answer for an exact value. conversion->from and input flushing play no part. */
fpa_answer fpa_round(const fpa_conversion *conversion, fpa_value value);

static inline bool fpa_answer_is_single(const fpa_answer *answer) {
    return answer->also == FPA_ALSO_NOTHING && answer->alternative == answer->code;
}
bool fpa_answer_allows(const fpa_format *to, const fpa_answer *answer, uint64_t code);

/* Whether two answers are the same set with the same usual result; flags are not compared. */
bool fpa_answers_equal(const fpa_answer *a, const fpa_answer *b);

/* Ranks between `code` and the nearest right result; FPA_NO_RANK if either has no rank. */
uint64_t fpa_answer_distance(const fpa_format *to, const fpa_answer *answer, uint64_t code);

/* What is right beside answer->code: "", "or any NaN", "or any code" or "or 0x81". */
fpa_text fpa_answer_others_text(const fpa_format *to, const fpa_answer *answer);

#endif
