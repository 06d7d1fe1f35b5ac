/* A function that can fail returns false or NULL and leaves a sentence for the user here. */
#ifndef FPASSAY_ERROR_H
#define FPASSAY_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[512];
} fpa_error;

/* Sets the message and returns false. The arguments may include error->message itself. */
bool fpa_fail(fpa_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
