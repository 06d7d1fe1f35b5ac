#include <fpassay/fault.h>

#include <stdio.h>
#include <string.h>

// clang-format off
static const struct {
    const char *id, *advice;
} faults[FPA_FAULT_COUNT] = {
    [FPA_NO_FAULT]            = {"", ""},
    [FPA_WRONG_FORMAT]        = {"wrong-format", "check the bias and the field widths"},
    [FPA_CAST_ELIDED]         = {"cast-elided", "keep the optimiser from folding the two casts"},
    [FPA_WRONG_ROUNDING_MODE] = {"wrong-rounding-mode", "round before dropping bits, or declare the mode with --round"},
    [FPA_WRONG_TIES]          = {"wrong-ties", "give an exact half its own rule; for ties to even, add half - 1 plus the lowest kept bit"},
    [FPA_DOUBLE_ROUNDING]     = {"double-rounding", "round once, or make the first step round to odd"},
    [FPA_LOST_STICKY]         = {"lost-sticky", "OR every dropped bit into the rounding decision"},
    [FPA_LOST_CARRY]          = {"lost-carry", "add the rounding increment to exponent and fraction as one integer"},
    [FPA_STOCHASTIC_BIAS]     = {"stochastic-bias", "check the number, place and freshness of the random bits, and how they are declared"},
    [FPA_SUBNORMAL_FLUSH]     = {"subnormal-flush", "handle subnormals, or declare this with --flush"},
    [FPA_SUBNORMAL_ROUNDING]  = {"subnormal-rounding", "shift first, keeping a sticky bit, then round once"},
    [FPA_UNDERFLOW_WRAP]      = {"underflow-wrap", "clamp the shift count"},
    [FPA_OVERFLOW_POLICY]     = {"overflow-policy", "limit every value past max alike, or declare the policy with --overflow"},
    [FPA_OVERFLOW_THRESHOLD]  = {"overflow-threshold", "compare with the format's largest code, after rounding"},
    [FPA_NAN_LOST]            = {"nan-lost", "test for NaN before rounding or clamping"},
    [FPA_INF_HANDLING]        = {"inf-handling", "give Inf its own case, or declare the policy with --overflow"},
    [FPA_SIGNED_ZERO]         = {"signed-zero", "copy the sign bit, and only if the format has -0"},
    [FPA_WRONG_DECODE]        = {"wrong-decode", "compare with `fpassay formats NAME`"},
    [FPA_WRONG_FLAGS]         = {"flags", "see the table of flags in the manual, and --tininess"},
    [FPA_SCALE_RULE]          = {"scale-rule", "take the exponent from the bits of the whole amax, or declare the rule with --scale-rule"},
    [FPA_SPECIAL_BLOCK]       = {"special-block", "guard zero, tiny, huge, Inf and NaN blocks, and keep the scale in f32 or as an exponent"},
    [FPA_SCALE_MISMATCH]      = {"scale-mismatch", "scale the elements by the scale as it is stored"},
    [FPA_AMAX_SCOPE]          = {"amax-scope", "take the maximum of the magnitudes of this block's elements, all of them and no others"},
    [FPA_RECIPROCAL_VS_DIVIDE] = {"reciprocal-vs-divide", "keep the recipe's order of operations, name another recipe, or accept it with --ranks 1 --near 1e-6"},
    [FPA_NIBBLE_ORDER]        = {"nibble-order", "put the first element in the low bits; with a recipe, --nibble-order declares another order"},
    [FPA_PACK_CLOBBER]        = {"pack-clobber", "mask each code, and keep the rest of its byte"},
    [FPA_SCALE_LAYOUT]        = {"scale-layout", "check the scales' order and padded stride, or declare them with --scale-layout"},
    [FPA_SCALE_PADDING]       = {"scale-padding", "write zeros to all of the padding"},
    [FPA_TAIL]                = {"tail", "convert the remainder, or declare the lengths with --multiple"},
    [FPA_OVERRUN]             = {"overrun", "mask the last vector, or declare the lengths with --multiple"},
    [FPA_INDEX_OVERFLOW]      = {"index-overflow", "hold counts and offsets in size_t"},
    [FPA_LANE_DEPENDENCE]     = {"lane-dependence", "use one conversion in the vector, remainder and unaligned paths"},
    [FPA_FP_ENVIRONMENT]      = {"fp-environment", "use integer arithmetic, or set and restore the controls"},
    [FPA_SIZE_DEPENDENCE]     = {"size-dependence", "use one conversion in the paths for small and large calls"},
    [FPA_THREAD_DEPENDENCE]   = {"thread-dependence", "give each element to exactly one thread, the remainder too, and share no state"},
    [FPA_STRIDE]              = {"stride", "follow the array's strides or copy it first, or declare --contiguous"},
    [FPA_UNEXPLAINED]         = {"unexplained", ""},
};
// clang-format on

const char *fpa_group_name(const fpa_conversion *c, fpa_group group) {
    static const char *const of_values[FPA_GROUP_COUNT] = {
        "tie", "near-tie", "exact", "other", "subnormal", "zero", "overflow", "inf", "nan"};
    static const char *const of_blocks[FPA_GROUP_COUNT] = {[FPA_GROUP_OTHER] = "ordinary",
                                                           [FPA_GROUP_SUBNORMAL] = "tiny",
                                                           [FPA_GROUP_OVERFLOW] = "huge"};
    return c->block.recipe && of_blocks[group] ? of_blocks[group] : of_values[group];
}

const char *fpa_fault_id(fpa_fault fault) { return faults[fault].id; }

const char *fpa_fault_advice(fpa_fault fault) { return faults[fault].advice; }

static bool is_simpler(const fpa_share *a, const fpa_share *b) {
    if (a->count == 0 || b->count == 0)
        return a->count > 0;
    return a->complexity != b->complexity ? a->complexity < b->complexity
                                          : a->simplest.input < b->simplest.input;
}

void fpa_share_add(fpa_share *share, const fpa_share *more) {
    if (is_simpler(more, share)) {
        share->complexity = more->complexity;
        share->simplest = more->simplest;
    }
    if (more->count > 0 && (share->count == 0 || more->least < share->least))
        share->least = more->least;
    share->most = more->most > share->most ? more->most : share->most;
    share->count += more->count;
}

const fpa_cause *fpa_find_cause(const fpa_diagnosis *diagnosis, fpa_fault fault) {
    for (size_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->causes[i].fault == fault)
            return &diagnosis->causes[i];
    return NULL;
}

void fpa_add_cause(fpa_diagnosis *d, fpa_fault fault, const fpa_share *share,
                   const char *evidence) {
    if (!fpa_find_cause(d, fault) && d->count >= FPA_MOST_CAUSES - 1)
        fault = FPA_UNEXPLAINED, evidence = "there are too many faults to list";
    size_t at = 0;
    while (at < d->count && d->causes[at].fault < fault)
        at++;
    fpa_cause *cause = &d->causes[at];
    if (at == d->count || cause->fault != fault) {
        memmove(cause + 1, cause, (d->count++ - at) * sizeof *cause);
        *cause = (fpa_cause){.fault = fault};
        snprintf(cause->evidence, sizeof cause->evidence, "%s", evidence);
    }
    if (share)
        fpa_share_add(&cause->share, share);
}

static bool has_better_evidence(const fpa_cause *a, const fpa_cause *b) {
    return is_simpler(&a->share, &b->share) ||
           (!is_simpler(&b->share, &a->share) && strcmp(a->evidence, b->evidence) < 0);
}

void fpa_diagnosis_add(fpa_diagnosis *diagnosis, const fpa_diagnosis *more) {
    for (fpa_cause *own = diagnosis->causes; own < diagnosis->causes + diagnosis->count; own++) {
        const fpa_cause *other = fpa_find_cause(more, own->fault);
        if (other && has_better_evidence(other, own))
            memcpy(own->evidence, other->evidence, sizeof own->evidence);
    }
    for (const fpa_cause *cause = more->causes; cause < more->causes + more->count; cause++)
        fpa_add_cause(diagnosis, cause->fault, &cause->share, cause->evidence);
    for (int group = 0; group < FPA_GROUP_COUNT; group++)
        fpa_share_add(&diagnosis->groups[group], &more->groups[group]);
}
