#include <fpassay/codes.h>
#include <fpassay/subject.h>

static fpa_call_status run_python(void *host, const fpa_call *call, fpa_error *why) {
    /* Python gives no word of an error that its own handlers miss, so success must be said. */
    fpa_call_status status = FPA_CALL_IMPOSSIBLE;
    fpa_fail(why, "the Python function was interrupted");
    ((const fpa_python_host *)host)
        ->run(call->src, call->random, call->dst, call->flags, call->n, call->lent, &status, why);
    return status;
}

static bool open_python(const fpa_subject *subject, const fpa_conversion *c, fpa_callable *callable,
                        fpa_error *error) {
    const fpa_python_host *host = subject->context;
    const fpa_subject_facts *facts = &subject->facts;
    const fpa_python_request request = {facts->python,
                                        facts->array,
                                        facts->device,
                                        c->from.name,
                                        fpa_result_format(c)->name,
                                        fpa_input_bits(c),
                                        fpa_result_bits(c)};
    bool opened = false;
    fpa_fail(error, "the Python function was interrupted");
    host->open(&request, &opened, error);
    *callable = (fpa_callable){run_python, .state = (void *)host};
    return opened;
}

fpa_subject fpa_python_subject(const char *function, const fpa_python_host *host) {
    return (fpa_subject){.facts = {.name = function, .python = function, .multiple = 1},
                         .kind = FPA_HOSTED,
                         .open = open_python,
                         .context = host};
}
