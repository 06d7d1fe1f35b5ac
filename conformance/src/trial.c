#include "trial.h"

#include "fp_controls.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

enum { WIDEST_VECTOR = 128 };

static stage_function *const stages[FPA_STAGE_COUNT] = {
    [FPA_STAGE_VALUES] = fpa_stage_values,
    [FPA_STAGE_SWEEP] = fpa_stage_sweep,
    [FPA_STAGE_SHUFFLED] = fpa_stage_shuffled,
    [FPA_STAGE_ONE_BY_ONE] = fpa_stage_one_by_one,
    [FPA_STAGE_LENGTHS] = fpa_stage_lengths,
    [FPA_STAGE_ALIGNMENT] = fpa_stage_alignment,
    [FPA_STAGE_GUARD_PAGES] = fpa_stage_guard_pages,
    [FPA_STAGE_ENVIRONMENTS] = fpa_stage_environments,
    [FPA_STAGE_MONOTONE] = fpa_stage_monotone,
    [FPA_STAGE_LEVELS_REACHED] = fpa_stage_levels_reached,
    [FPA_STAGE_REPRESENTABLE] = fpa_stage_representable,
    [FPA_STAGE_ROUND_TRIP] = fpa_stage_round_trip,
    [FPA_STAGE_SIGN_SYMMETRY] = fpa_stage_sign_symmetry,
    [FPA_STAGE_MODE_ORDER] = fpa_stage_mode_order,
};

static void step(call_record *call) {
    const unsigned long long steps = atomic_load_explicit(&call->steps, memory_order_relaxed);
    atomic_store_explicit(&call->steps, steps + 1, memory_order_release);
}

static bool open_subject(trial *t, const fpa_conversion *conversion, fpa_callable *callable) {
    t->call->is_opening = true;
    step(t->call);
    const bool opened = t->subject->open(t->subject, conversion, callable, &t->error);
    step(t->call);
    fesetenv(FE_DFL_ENV); /* a library built with -ffast-math turns on flushing as it loads */
    return opened;
}

static void close_subject(const fpa_callable *callable) {
    if (callable->close)
        callable->close(callable->state);
}

/* Whether `--input` with the first wrong input would fail too. */
static bool try_first_alone(trial *t) {
    const fpa_example *first = &t->finding.wrong.items[0];
    uint64_t got;
    if (!fpa_trial_result(t, first->input, &got))
        return false;
    t->finding.first_fails_alone = got == first->got;
    return true;
}

void fpa_trial_run(trial *t, const job *piece, outcome *result) {
    if (!t->job || t->job->check != piece->check)
        fpa_codes_free(&t->own_results);
    t->job = piece;
    t->subject = &t->request->subjects[piece->check % t->request->subject_count];
    t->conversion = &t->request->conversions[piece->check / t->request->subject_count];
    t->tally = (fpa_tally){0};
    t->finding = (fpa_finding){0};
    fpa_trial_setting(t, "");
    fpa_batches_turn_to(&t->held, t->conversion);
    bool done = open_subject(t, t->conversion, &t->callable);
    if (done) {
        done = stages[piece->stage](t);
        if (done && piece->stage <= FPA_STAGE_SWEEP && t->finding.wrong.count > 0)
            done = try_first_alone(t);
        close_subject(&t->callable);
    }
    fpa_codes_free(&t->counted);
    result->impossible = !done;
    if (done) {
        result->tally = t->tally;
        result->finding = t->finding;
    } else {
        result->error = t->error;
    }
}

size_t fpa_trial_length(const trial *t, size_t n) {
    const size_t multiple = t->subject->facts.multiple;
    return (n + multiple - 1) / multiple * multiple;
}

size_t fpa_trial_whole_length(const trial *t, size_t n) {
    size_t length = fpa_trial_length(t, n);
    while (length % WIDEST_VECTOR != 0)
        length += t->subject->facts.multiple;
    return length;
}

static bool is_prime(size_t odd) {
    for (size_t divisor = 3; divisor * divisor <= odd; divisor += 2)
        if (odd % divisor == 0)
            return false;
    return true;
}

/* A prime number of the subject's units, which ends in as long a tail as any vector can leave. */
size_t fpa_trial_awkward_length(const trial *t, size_t n) {
    const size_t multiple = t->subject->facts.multiple;
    size_t units = n / multiple | (WIDEST_VECTOR - 1);
    while (units * multiple < n || !is_prime(units))
        units += WIDEST_VECTOR;
    return units * multiple;
}

void fpa_trial_setting(trial *t, const char *setting) {
    snprintf(t->call->setting, sizeof t->call->setting, "%s", setting);
}

void fpa_trial_call(trial *t, const fpa_callable *callable, const fpa_codes *src, void *dst) {
    call_record *call = t->call;
    call->is_opening = false;
    call->n = src->count;
    call->first_input = src->count ? fpa_codes_get(src, 0) : 0;
    call->src_offset = (uintptr_t)src->bytes % 64;
    call->dst_offset = (uintptr_t)dst % 64;
    const unsigned long kept_controls = controls();
    const int kept_rounding = fegetround();
    step(call);
    callable->run(callable->state, src->bytes, dst, src->count);
    step(call);
    if (controls() != kept_controls || fegetround() != kept_rounding) {
        fesetround(kept_rounding);
        set_controls(kept_controls);
        fpa_trial_problem_in_call(t, "left the floating-point controls changed");
    }
}

static bool run_unjudged(trial *t, const fpa_callable *callable, int result_bits,
                         const fpa_codes *inputs, fpa_codes *results) {
    const size_t n = fpa_trial_whole_length(t, inputs->count);
    if (!fpa_arena_reserve(&t->src, fpa_codes_size(inputs->bits, n) + SPARE_BYTES, &t->error) ||
        !fpa_arena_reserve(&t->dst, fpa_codes_size(result_bits, n) + 2 * (size_t)SPARE_BYTES,
                           &t->error) ||
        !fpa_codes_new(result_bits, inputs->count, results, &t->error))
        return false;
    const fpa_codes src = {inputs->bits, n, t->src.start};
    const fpa_codes dst = {result_bits, n, t->dst.start + SPARE_BYTES};
    fpa_codes_copy(&src, inputs, 0);
    memset(dst.bytes, 0x55, fpa_codes_size(result_bits, n));
    fpa_trial_call(t, callable, &src, dst.bytes);
    fpa_codes_copy(results, &dst, 0);
    return true;
}

bool fpa_trial_results(trial *t, const fpa_conversion *conversion, const fpa_codes *inputs,
                       fpa_codes *results) {
    const int bits = fpa_storage_bits(&conversion->to, conversion->packed);
    if (fpa_conversions_equal(conversion, t->conversion))
        return run_unjudged(t, &t->callable, bits, inputs, results);
    if (!t->subject->any_conversion || !fpa_format_is_target(&conversion->to)) {
        fpa_golden golden = {.conversion = *conversion};
        const bool made = fpa_golden_results(&golden, inputs, results, &t->error);
        fpa_golden_free(&golden);
        return made;
    }
    fpa_callable other;
    if (!open_subject(t, conversion, &other))
        return false;
    const bool ran = run_unjudged(t, &other, bits, inputs, results);
    close_subject(&other);
    return ran;
}

bool fpa_trial_result(trial *t, uint64_t input, uint64_t *got) {
    const fpa_codes inputs = {fpa_storage_bits(&t->conversion->from, t->conversion->packed), 1,
                              (unsigned char *)&input};
    fpa_codes results;
    if (!fpa_trial_results(t, t->conversion, &inputs, &results))
        return false;
    *got = fpa_codes_get(&results, 0);
    fpa_codes_free(&results);
    return true;
}

void fpa_trial_problem(trial *t, const char *format, ...) {
    t->tally.failures++;
    if (t->finding.problem[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->finding.problem, sizeof t->finding.problem, format, arguments);
    va_end(arguments);
}

void fpa_trial_problem_in_call(trial *t, const char *problem) {
    if (!t->finding.problem[0])
        fpa_describe_call(t->call, &t->conversion->from, t->finding.problem_setting,
                          sizeof t->finding.problem_setting);
    fpa_trial_problem(t, "%s", problem);
}
