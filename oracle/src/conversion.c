/* The choices that make up a conversion, by name. */
#include <fpassay/oracle.h>

#include <string.h>
#include <strings.h>

const char *const fpa_rounding_names[] = {"rne", "rna", "rnz", "rtz", "rup", "rdn", "rto", NULL};
const char *const fpa_overflow_names[] = {"ieee", "sat", "propagate", NULL};
const char *const fpa_flush_names[] = {"none", "in", "out", "both", NULL};
const char *const fpa_tininess_names[] = {"after", "before", NULL};

bool fpa_choice_parse(const char *const names[], const char *text, int *choice, fpa_error *error) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcasecmp(names[*choice], text) == 0)
            return true;
    fpa_fail(error, "'%.100s' is not one of: %s", text, names[0]);
    for (int i = 1; i < *choice; i++)
        fpa_fail(error, "%s, %s", error->message, names[i]);
    return false;
}

bool fpa_conversions_equal(const fpa_conversion *a, const fpa_conversion *b) {
    return a->round == b->round && a->overflow == b->overflow && a->flush == b->flush &&
           a->tininess == b->tininess && a->fixes_nan == b->fixes_nan &&
           a->nan_code == b->nan_code && a->packed == b->packed &&
           strcmp(a->from.name, b->from.name) == 0 && strcmp(a->to.name, b->to.name) == 0;
}
