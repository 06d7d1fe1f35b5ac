/* What every test program shares: it defines fpa_test_suite, and main is supplied. */
#ifndef FPASSAY_TEST_MAIN_H
#define FPASSAY_TEST_MAIN_H

#include <check.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* ck_assert_msg writes to a pipe even when it passes, which is too slow inside a long loop. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

/* NULL if the tests cannot run on this machine, which CTest shows as skipped. */
Suite *fpa_test_suite(void);

/* Adds a test case with no time limit of its own: nothing here is a timed test. */
TCase *fpa_test_case(Suite *suite, const char *name);

#endif
