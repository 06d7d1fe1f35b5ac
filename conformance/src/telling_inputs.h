/* For a subject whose calls are too dear to try every quick input in its remainder code. */
#ifndef FPASSAY_TELLING_INPUTS_H
#define FPASSAY_TELLING_INPUTS_H

#include <fpassay/codes.h>

/* One quick input of each kind, under 100 in all: of each sign, the specials, and each place in a
 * gap above an odd and an even level, in the normal range, below it and above it. */
bool fpa_telling_inputs(const fpa_conversion *conversion, const fpa_codes *quick, fpa_codes *inputs,
                        fpa_error *error);

#endif
