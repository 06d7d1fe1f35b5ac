/* The words of an ASCII or UTF-8 text, in constant memory. White space parts them, # starts a
 * comment, a line may end in LF, CRLF or CR, and a byte-order mark is passed over. */
#ifndef FPASSAY_WORD_READER_H
#define FPASSAY_WORD_READER_H

#include <fpassay/error.h>

#include <stdio.h>

enum { FPA_LONGEST_WORD = 65536 };

/* Start with `in` set and all else zero. */
typedef struct {
    FILE *in;
    size_t lines_ended; /* before the word, or the error */
    char word[FPA_LONGEST_WORD + 1];
} fpa_word_reader;

/* The word is "" at the end of the text. */
bool fpa_read_word(fpa_word_reader *reader, fpa_error *error);

#endif
