/* A file that appears whole or not at all. */
#ifndef FPASSAY_OUTPUT_FILE_H
#define FPASSAY_OUTPUT_FILE_H

#include <fpassay/error.h>

#include <stdio.h>

typedef bool fpa_writer(FILE *out, const void *content, fpa_error *error);

/* Whether `path` could be written, so that a long run is not started in vain. */
bool fpa_output_probe(const char *path, fpa_error *error);

/* Writes under a temporary name, then renames. A symbolic link is followed. "-" is standard
 * output; it, a pipe and a device are written directly. */
bool fpa_output_write(const char *path, fpa_writer *writer, const void *content, fpa_error *error);

#endif
