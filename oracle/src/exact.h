/* Carries an fpa_value into MPFR without loss. */
#ifndef FPASSAY_EXACT_H
#define FPASSAY_EXACT_H

#include <fpassay/code.h>

#include <mpfr.h>

enum { EXACT_BITS = 64 };
_Static_assert(sizeof(unsigned long) == 8, "significands pass through MPFR as unsigned long");

static inline void set_magnitude(mpfr_ptr x, fpa_value value) {
    mpfr_set_ui_2exp(x, value.significand, value.exponent, MPFR_RNDZ);
}

#endif
