/* The pieces of JSON that more than one report uses. Each returns NULL if memory runs out. */
#ifndef FPASSAY_JSON_H
#define FPASSAY_JSON_H

#include <fpassay/oracle.h>

#include <jansson.h>
#include <stdio.h>

json_t *fpa_conversion_json(const fpa_conversion *conversion);

/* Appends and takes over `item`. Frees the array and returns NULL if either is NULL. */
json_t *fpa_json_append(json_t *array, json_t *item);

/* Writes and frees the document. */
bool fpa_json_write(FILE *out, json_t *document, fpa_error *error);

#endif
