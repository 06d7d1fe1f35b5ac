/* The same results in each other floating-point environment. */
#include "attempt.h"
#include "fp_controls.h"

#include <fenv.h>

static const struct {
    const char *name;
    int rounding;
    unsigned long flush;
} environments[] = {
    {"the CPU rounding upward", FE_UPWARD, 0},
    {"the CPU rounding downward", FE_DOWNWARD, 0},
    {"the CPU rounding toward zero", FE_TOWARDZERO, 0},
    {"the CPU flushing subnormal results", FE_TONEAREST, FLUSH_OUT},
    {"the CPU flushing subnormal inputs", FE_TONEAREST, FLUSH_IN},
    {"the CPU flushing subnormal inputs and results", FE_TONEAREST, FLUSH_IN | FLUSH_OUT},
};

bool fpa_stage_environments(trial *t) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    bool ran = shuffled;
    for (size_t i = 0; ran && i < sizeof environments / sizeof environments[0]; i++) {
        fpa_trial_setting(t, environments[i].name);
        fesetround(environments[i].rounding);
        set_controls(controls() | environments[i].flush);
        ran = fpa_attempt(
            t, (attempt){shuffled, .n = fpa_trial_awkward_length(t, shuffled->inputs.count)});
        fesetenv(FE_DFL_ENV);
    }
    return ran;
}
