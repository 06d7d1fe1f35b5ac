/* The only file outside impl/ that calls our kernels. */
#include <fpassay/subject.h>

#include <fpassay/kernels.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static fpa_call_status run_kernel(void *kernel, const fpa_call *call, fpa_error *why) {
    (void)why;
    fpa_kernel_run_stochastic(kernel, call->src, call->random, call->dst, call->n);
    return FPA_CALL_RETURNED;
}

static void close_kernel(void *kernel) { fpa_kernel_free(kernel); }

static bool has_rules(const fpa_conversion *c) {
    for (int which = 0; which < FPA_CASE_COUNT; which++)
        if (c->rules[which][0].kind != FPA_GIVES_THE_USUAL)
            return true;
    return false;
}

/* The option that asks for what our kernels cannot do, or NULL. */
static const char *lacking(const fpa_conversion *c) {
    return c->flush != FPA_FLUSH_NONE             ? "--flush"
           : c->fixes_nan                         ? "--nan"
           : has_rules(c)                         ? "--profile with results of its own"
           : c->has_via                           ? "--via"
           : c->qdq                               ? "--qdq"
           : c->has_flags                         ? "--flags"
           : fpa_draws_words(c)                   ? "--own-random"
           : c->random.align == FPA_ALIGN_DROPPED ? "--random-align dropped"
                                                  : NULL;
}

static bool open_kernel(const fpa_subject *subject, const fpa_conversion *conversion,
                        fpa_callable *callable, fpa_error *error) {
    if (lacking(conversion))
        return fpa_fail(error,
                        "our kernels have no %s; it describes a kernel given with --lib, "
                        "--cmd or --python",
                        lacking(conversion));
    const fpa_kernel_spec spec = {.from = conversion->from.name,
                                  .to = conversion->to.name,
                                  .round = fpa_rounding_names[conversion->round],
                                  .overflow = fpa_overflow_names[conversion->overflow],
                                  .isa = subject->facts.isa,
                                  .packed = conversion->packed,
                                  .random_bits = conversion->random.bits,
                                  .random_is_high = conversion->random.align == FPA_ALIGN_HIGH};
    fpa_kernel *kernel;
    const fpa_kernel_status status = fpa_kernel_new(&spec, &kernel);
    if (status != FPA_KERNEL_OK)
        return fpa_fail(error, "we have no kernel for %s -> %s: %s", spec.from, spec.to,
                        fpa_kernel_status_text(status));
    *callable = (fpa_callable){run_kernel, close_kernel, .state = kernel};
    return true;
}

static fpa_subject own_subject(size_t index) {
    const char *isa = fpa_isa_name(index);
    return (fpa_subject){
        .facts = {.name = isa,
                  .isa = isa,
                  .unavailable = fpa_isa_available(isa) ? NULL : "this CPU lacks it",
                  .multiple = 1,
                  .all_environments = true},
        .any_conversion = true,
        .any_alignment = true,
        .is_slow = index == 0,
        .open = open_kernel};
}

size_t fpa_own_subjects(const char *isa, fpa_subject subjects[FPA_MOST_OWN_SUBJECTS],
                        fpa_error *error) {
    const char *variable = getenv("FPASSAY_ISA");
    const char *forced = isa ? isa : variable && *variable ? variable : NULL;
    char available[128] = "";
    const char *fault = "there is no such instruction set";
    size_t count = 0;
    for (size_t i = 0; i < FPA_MOST_OWN_SUBJECTS && fpa_isa_name(i); i++) {
        const fpa_subject subject = own_subject(i);
        const bool named = forced && strcasecmp(forced, subject.facts.isa) == 0;
        if (!forced || (named && !subject.facts.unavailable))
            subjects[count++] = subject;
        else if (named)
            fault = subject.facts.unavailable;
        if (!subject.facts.unavailable)
            snprintf(available + strlen(available), sizeof available - strlen(available), "%s%s",
                     i ? ", " : "", subject.facts.isa);
    }
    if (count == 0)
        fpa_fail(error, "%s%.100s: %s; available here: %s", isa ? "--isa " : "FPASSAY_ISA=", forced,
                 fault, available);
    return count;
}
