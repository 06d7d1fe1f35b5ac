/* The sums and the wording that every form of a report shares. Users' names come out with their
 * control characters escaped; a form that has markup must escape that too. */
#ifndef FPASSAY_SUMMARY_H
#define FPASSAY_SUMMARY_H

#include <fpassay/report.h>

typedef struct {
    size_t verdicts[FPA_FAIL + 1];
    size_t exhaustive, sampled; /* of the checks that tried any input */
    size_t swept, emulated;
    uint64_t inputs, mismatches, tolerated, known, gone;
} fpa_totals;

/* They start as all zero. */
void fpa_totals_add(fpa_totals *totals, const fpa_check *check);
fpa_totals fpa_results_totals(const fpa_results *results);

/* "pass 24 (3 swept)", "FAIL 1 of 24", "incomplete 2 of 24" or "skipped" */
fpa_text fpa_totals_text(const fpa_totals *totals);

/* A check is listed under its recipe, or the narrower of its formats. */
const char *fpa_check_row(const fpa_check *check);

/* Its subject's name, with whatever sets it apart: "neon (emulated)". */
typedef struct {
    char text[512];
} fpa_label;
fpa_label fpa_check_label(const fpa_check *check);

/* These write part of a line. */
const char *fpa_headline(fpa_verdict verdict);                 /* "PASS", "NOTHING CHECKED" */
void fpa_write_counts(FILE *out, const fpa_totals *totals);    /* "3 passed, 0 failed, 0 skipped" */
void fpa_write_check_title(FILE *out, const fpa_check *check); /* the conversion, then the label */
const char *fpa_check_reach(const fpa_check *check);           /* "every input", "sampled" */
void fpa_write_replay(FILE *out, const fpa_check *check, const char *program);
bool fpa_has_replay(const fpa_check *check); /* no command can load a Python lambda, for one */

/* These write whole lines, or nothing. */
typedef void fpa_passage(FILE *out, const fpa_results *results);
fpa_passage fpa_write_verdict;  /* the headline, the counts and the caveats, on one line */
fpa_passage fpa_write_caveats;  /* what must be said wherever the verdict is, a sentence a line */
fpa_passage fpa_write_machines; /* the CPU, microcode, features and compiler */
fpa_passage fpa_write_coverage; /* the level, time, inputs, mismatches and tolerances */
fpa_passage fpa_write_notes;    /* skips, known deviations, and what a lone conversion showed */

/* A check's part of the notes: its deviations that the baseline lists, and those that have gone. */
void fpa_write_known(FILE *out, const fpa_check *check);
void fpa_write_gone(FILE *out, const fpa_check *check);

/* All that is known about a failure, indented. */
void fpa_write_failure_details(FILE *out, const fpa_check *check);

/* The title, at most a dozen lines of details, and the replay command. */
void fpa_write_failure(FILE *out, const fpa_check *check, const char *program);

#endif
