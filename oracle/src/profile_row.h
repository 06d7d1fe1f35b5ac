/* One entry of a profile's "conversions". */
#ifndef FPASSAY_PROFILE_ROW_H
#define FPASSAY_PROFILE_ROW_H

#include <fpassay/profile.h>

#include <jansson.h>

typedef struct {
    const char *name;
    json_type type;
    bool is_needed;
} profile_key;

/* That it is an object with these keys and no others. A name of NULL ends them. */
bool fpa_check_keys(json_t *object, const profile_key keys[], fpa_error *error);

bool fpa_row_check(json_t *row, fpa_error *error);

/* These take a row that passed fpa_row_check. */
bool fpa_row_matches(const json_t *row, const fpa_conversion *conversion, unsigned chosen);
bool fpa_row_apply(json_t *row, fpa_conversion *conversion, unsigned chosen, fpa_error *error);

#endif
