#include "telling_inputs.h"

#include "diagnosis/site.h"

enum { POSITIONS = ABOVE_HALF + 1, PLACES = ZONE_OTHER * POSITIONS, CLASSES = FPA_NOT_A_CODE };
enum { KINDS = 2 * 2 * (PLACES + CLASSES) };

/* An odd kind keeps its last input and an even one its first, so that between them they have the
 * nearest neighbours of a tie, and both ends of each range. */
static size_t kind_of(const site *at) {
    const bool is_special = at->zone == ZONE_OTHER;
    const size_t place = is_special ? PLACES + at->value.kind : at->zone * POSITIONS + at->position;
    const bool is_odd = is_special ? at->value.kind == FPA_QUIET_NAN : at->inner % 2;
    return 2 * (2 * place + at->value.negative) + is_odd;
}

bool fpa_telling_inputs(const fpa_conversion *c, const fpa_codes *quick, fpa_codes *inputs,
                        fpa_error *error) {
    uint64_t chosen[KINDS] = {0};
    bool is_seen[KINDS] = {false};
    for (size_t i = 0; i < quick->count; i++) {
        const uint64_t input = fpa_codes_get(quick, i);
        site at = fpa_site(&c->to, fpa_decode(&c->from, input));
        /* Far past the top there are no levels; this keeps the largest input too. */
        at.inner += at.zone == ZONE_TOP && at.inner == 0 && at.value.significand % 2;
        const size_t kind = kind_of(&at);
        chosen[kind] = kind % 2 || !is_seen[kind] ? input : chosen[kind];
        is_seen[kind] = true;
    }
    if (!fpa_codes_new(quick->bits, KINDS, inputs, error))
        return false;
    inputs->count = 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        if (is_seen[kind])
            fpa_codes_set(inputs, inputs->count++, chosen[kind]);
    return true;
}
