/* The three variants against their definitions, worked in GMP rationals on e2m1's listed levels. */
#include "named.h"

#include <gmp.h>
#include <stdlib.h>

/* In halves; 16 is the level that would follow the largest. */
static const unsigned long levels[] = {0, 1, 2, 3, 4, 6, 8, 12, 16};

static void floor_of(mpz_t whole, const mpq_t x, int doublings) {
    mpz_mul_2exp(whole, mpq_numref(x), (mp_bitcnt_t)doublings);
    mpz_fdiv_q(whole, whole, mpq_denref(x));
}

static bool goes_away(fpa_rounding mode, const mpq_t fraction, int bits, unsigned long r) {
    mpz_t sum, twice;
    mpz_inits(sum, twice, NULL);
    floor_of(sum, fraction, bits + (mode == FPA_SR_B));
    if (mode == FPA_SR_C) {
        mpq_t rest;
        mpq_init(rest);
        mpq_mul_2exp(rest, fraction, (mp_bitcnt_t)bits + 1);
        mpz_mul_2exp(twice, sum, 1);
        mpz_add_ui(twice, twice, 1);
        const int side = mpq_cmp_z(rest, twice);
        mpz_add_ui(sum, sum, side > 0 || (side == 0 && mpz_odd_p(sum)));
        mpq_clear(rest);
    }
    mpz_add_ui(sum, sum, mode == FPA_SR_B ? 2 * r + 1 : r);
    const bool away = mpz_cmp_ui(sum, 1UL << (bits + (mode == FPA_SR_B))) >= 0;
    mpz_clears(sum, twice, NULL);
    return away;
}

/* `halves` / 2^doublings is the value in halves. */
static void compare(fpa_conversion *c, unsigned long halves, int doublings, unsigned long r,
                    uint32_t noise) {
    size_t inner = 0;
    while (levels[inner + 1] << doublings <= halves)
        inner++;
    mpq_t fraction;
    mpq_init(fraction);
    mpq_set_ui(fraction, halves - (levels[inner] << doublings),
               (levels[inner + 1] - levels[inner]) << doublings);
    const int bits = c->random.bits;
    const size_t want = inner + goes_away(c->round, fraction, bits, r);
    mpq_clear(fraction);
    const uint64_t mask = (1UL << bits) - 1;
    const int place = c->random.align == FPA_ALIGN_HIGH ? 32 - bits : 0;
    c->random.word = (uint32_t)(r << place | (noise & ~(mask << place)));
    const bool negative = noise % 2;
    const fpa_answer got = fpa_round(c, (fpa_value){FPA_NORMAL, negative, -1 - doublings, halves});
    REQUIRE(got.code == ((want < 7 ? want : 7) | (negative ? 8 : 0)) &&
                (want == 8) == !!(got.flags & FPA_OVERFLOW),
            "%s, N = %d, R = %lu, %lu / 2^%d halves", fpa_rounding_names[c->round], bits, r, halves,
            doublings);
}

START_TEST(every_r_of_few_bits) {
    fpa_conversion c = conversion_named("f64", "e2m1", (fpa_rounding)_i, FPA_OVERFLOW_IEEE);
    for (c.random.bits = 1; c.random.bits <= 4; c.random.bits++)
        for (unsigned long halves = 1; halves < 16 << 7; halves++)
            for (unsigned long r = 0; r < 1UL << c.random.bits; r++)
                compare(&c, halves, 7, r, (uint32_t)(halves * 2654435761U >> 3));
}
END_TEST

START_TEST(both_sides_of_the_threshold_for_many_bits) {
    fpa_conversion c = conversion_named("f64", "e2m1", (fpa_rounding)_i, FPA_OVERFLOW_IEEE);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        c.random = (fpa_random){.bits = 1 + i % 32, .align = (fpa_random_align)(i / 32 % 2)};
        const int doublings = c.random.bits + (int)(nrand48(seed) % 6);
        const unsigned long wide =
            (unsigned long)nrand48(seed) << 31 | (unsigned long)nrand48(seed);
        const unsigned long halves = 1 + wide % ((16UL << doublings) - 1);
        const fpa_value value = {FPA_NORMAL, false, -1 - doublings, halves};
        const uint64_t code = fpa_round(&(fpa_conversion){.to = c.from}, value).code;
        const uint64_t values = 1UL << c.random.bits;
        const uint64_t threshold = values - fpa_convert_odds(&c, code).outward;
        compare(&c, halves, doublings, threshold % values, (uint32_t)jrand48(seed));
        compare(&c, halves, doublings, (threshold - 1) % values, (uint32_t)jrand48(seed));
    }
}
END_TEST

/* 1.03125 loses 20 bits, of which 2^18 is set; 2^-10, half the least value, loses 24. */
START_TEST(dropped_bits_are_as_many_as_the_input_loses) {
    static const struct {
        uint32_t input, word, want;
    } cases[] = {{0x3f840000, 0xfffbffff, 0x38}, {0x3f840000, 0x000c0000, 0x39},
                 {0x3a800000, 0xff7fffff, 0x00}, {0x3a800000, 0x00800000, 0x01},
                 {0x36800000, 0xff800000, 0x01}, {0x36000000, 0xffffffff, 0x00},
                 {0x00000001, 0xffffffff, 0x00}, {0x3f800000, 0xffffffff, 0x38}};
    fpa_conversion c = conversion_named("f32", "e4m3fn", FPA_SR_A, FPA_OVERFLOW_IEEE);
    for (int i = 0; i < COUNT(cases); i++) {
        c.random = (fpa_random){.align = FPA_ALIGN_DROPPED, .word = cases[i].word};
        ck_assert_uint_eq(fpa_convert(&c, cases[i].input).code, cases[i].want);
    }
}
END_TEST

START_TEST(without_a_word_either_neighbour_is_right) {
    fpa_conversion c =
        conversion_named("f32", "e4m3fn", _i ? FPA_SR_A : FPA_RNE, FPA_OVERFLOW_IEEE);
    c.faithful = !_i, c.random = (fpa_random){.bits = 8, .is_own = true};
    static const struct {
        uint32_t input;
        uint8_t right[2], wrong;
    } cases[] = {{0x3f800001, {0x38, 0x39}, 0x37},
                 {0x3f800000, {0x38, 0x38}, 0x39},
                 {0xb0000000, {0x80, 0x81}, 0x00},
                 {0x43e10000, {0x7e, 0xff}, 0x7d},
                 {0x43f00000, {0x7f, 0xff}, 0x7e}};
    for (int i = 0; i < COUNT(cases); i++) {
        const fpa_answer answer = fpa_convert(&c, cases[i].input);
        ck_assert(fpa_answer_allows(&c, &answer, cases[i].right[0]) &&
                  fpa_answer_allows(&c, &answer, cases[i].right[1]) &&
                  !fpa_answer_allows(&c, &answer, cases[i].wrong));
    }
}
END_TEST

Suite *fpa_test_suite(void) {
    Suite *suite = suite_create("stochastic");
    TCase *tests = fpa_test_case(suite, "variants");
    tcase_add_loop_test(tests, every_r_of_few_bits, FPA_SR_A, FPA_MODES);
    tcase_add_loop_test(tests, both_sides_of_the_threshold_for_many_bits, FPA_SR_A, FPA_MODES);
    tcase_add_test(tests, dropped_bits_are_as_many_as_the_input_loses);
    tcase_add_loop_test(tests, without_a_word_either_neighbour_is_right, 0, 2);
    return suite;
}
