#include "one_value.h"
#include "symbol.h"

/* The four forms differ in which arrays stand between src and n. */
static fpa_call_status run_function(void *address, const fpa_call *c, fpa_error *why) {
    (void)why;
    union {
        void *address;
        void (*plain)(const void *, void *, size_t);
        void (*flags)(const void *, void *, uint8_t *, size_t);
        void (*random)(const void *, const uint32_t *, void *, size_t);
        void (*both)(const void *, const uint32_t *, void *, uint8_t *, size_t);
    } function = {address};
    if (c->random && c->flags)
        function.both(c->src, c->random, c->dst, c->flags, c->n);
    else if (c->random)
        function.random(c->src, c->random, c->dst, c->n);
    else if (c->flags)
        function.flags(c->src, c->dst, c->flags, c->n);
    else
        function.plain(c->src, c->dst, c->n);
    return FPA_CALL_RETURNED;
}

static bool open_function(const fpa_subject *subject, const fpa_conversion *conversion,
                          fpa_callable *callable, fpa_error *error) {
    void *address = fpa_find_function(subject->facts.library, subject->facts.symbol, error);
    if (address && subject->facts.signature)
        return fpa_open_one_value(address, subject->facts.signature, conversion, callable, error) ||
               fpa_fail(error, "--signature: %s", error->message);
    *callable = (fpa_callable){run_function, .state = address};
    return address;
}

fpa_subject fpa_library_subject(const char *path, const char *symbol, const char *signature) {
    return (fpa_subject){.facts = {.name = symbol,
                                   .library = path,
                                   .symbol = symbol,
                                   .signature = signature,
                                   .multiple = 1},
                         .open = open_function};
}
