#include <fpassay/json.h>

#include <errno.h>
#include <string.h>

json_t *fpa_conversion_json(const fpa_conversion *c) {
    const fpa_text nan = fpa_code_text(&c->to, c->nan_code);
    return json_pack("{ss ss ss ss ss ss ss? sb}", "from", c->from.name, "to", c->to.name, "round",
                     fpa_rounding_names[c->round], "overflow", fpa_overflow_names[c->overflow],
                     "flush", fpa_flush_names[c->flush], "tininess",
                     fpa_tininess_names[c->tininess], "nan", c->fixes_nan ? nan.text : NULL,
                     "packed", c->packed);
}

json_t *fpa_json_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

bool fpa_json_write(FILE *out, json_t *document, fpa_error *error) {
    if (!document)
        return fpa_fail(error, "cannot make the JSON: a name is not UTF-8, or memory ran out");
    const bool written = json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) == 0 &&
                         fputc('\n', out) != EOF;
    json_decref(document);
    return written || fpa_fail(error, "cannot write the JSON: %s", strerror(errno));
}
