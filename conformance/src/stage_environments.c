/* The same results in each floating-point environment, and the environment left as it was. */
#include "judge.h"

#include <fenv.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
enum { FLUSH_OUT = 0x8000, FLUSH_IN = 0x0040, EXCEPTION_FLAGS = 0x003f };
static unsigned long controls(void) { return _mm_getcsr() & ~(unsigned)EXCEPTION_FLAGS; }
static void set_controls(unsigned long bits) { _mm_setcsr((unsigned)bits); }
#elif defined(__aarch64__)
enum { FLUSH_OUT = 1 << 24, FLUSH_IN = 1 << 24 };
static unsigned long controls(void) {
    unsigned long bits;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}
static void set_controls(unsigned long bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#else
enum { FLUSH_OUT = 0, FLUSH_IN = 0 };
static unsigned long controls(void) { return 0; }
static void set_controls(unsigned long bits) { (void)bits; }
#endif

static const struct {
    const char *name;
    int rounding;
    unsigned long flush;
} environments[] = {
    {"the default environment", FE_TONEAREST, 0},
    {"the CPU rounding upward", FE_UPWARD, 0},
    {"the CPU rounding downward", FE_DOWNWARD, 0},
    {"the CPU rounding toward zero", FE_TOWARDZERO, 0},
    {"the CPU flushing subnormal results", FE_TONEAREST, FLUSH_OUT},
    {"the CPU flushing subnormal inputs", FE_TONEAREST, FLUSH_IN},
    {"the CPU flushing subnormal inputs and results", FE_TONEAREST, FLUSH_IN | FLUSH_OUT},
};

bool fpa_stage_environments(trial *t) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    const size_t count =
        t->subject->facts.all_environments ? sizeof environments / sizeof environments[0] : 1;
    bool ran = shuffled;
    for (size_t i = 0; ran && i < count; i++) {
        fpa_trial_setting(t, environments[i].name);
        fesetround(environments[i].rounding);
        set_controls(controls() | environments[i].flush);
        const unsigned long before = controls();
        ran = fpa_judge_attempt(
            t, (attempt){shuffled, .n = fpa_trial_length(t, shuffled->inputs.count + 7)});
        if (controls() != before || fegetround() != environments[i].rounding)
            fpa_trial_problem(t, "left the floating-point controls changed, in a call with %s",
                              environments[i].name);
        fesetenv(FE_DFL_ENV);
    }
    return ran;
}
