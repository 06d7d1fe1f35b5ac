/* Puts each wrong result down to a fault, and into a group. docs/faults.md gives the method. */
#ifndef FPASSAY_DIAGNOSIS_H
#define FPASSAY_DIAGNOSIS_H

#include "trial.h"

/* For a stage that tries new inputs. Explaining takes calls of its own, so it waits for the end. */
void fpa_diagnose_later(trial *t, const mistake *found);
bool fpa_diagnose_unsorted(trial *t);

/* For a stage that tries the quick inputs again: whether they gave this result the first time, and
 * if not, the cause of the difference. */
bool fpa_is_known_mistake(const trial *t, const fpa_example *example);
void fpa_diagnose_now(trial *t, const mistake *m);

void fpa_theory_free(struct theory *theory);

#endif
