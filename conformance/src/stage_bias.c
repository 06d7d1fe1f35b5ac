/* For a subject that draws its own random bits: do its results go up as often as they should?
 * Each test fails an unbiased subject with independent draws with a chance below FALSE_ALARM /
 * TESTS, by the bounds of Chernoff and Hoeffding, which hold for any number of draws. */
#include "calls.h"
#include "judge.h"

#include <fpassay/report.h>

#include <math.h>
#include <stdio.h>

enum { INPUTS = 256, DRAWS = 1 << 16, TOGETHER = 64 };
enum { ALL, POSITIVE, NEGATIVE, SUBNORMAL, PAIRS, POOLS, TESTS = INPUTS + POOLS };
static const double FALSE_ALARM = 1e-9;

typedef struct {
    uint64_t input;
    fpa_answer want; /* the inner neighbour, and the outer as the alternative */
    double chance;
    uint64_t outward, both_outward; /* draws, and neighbouring pairs of them */
} subject_input;

typedef struct {
    double draws, excess;
} pool;

static double log_bound(void) { return log(2 * TESTS / FALSE_ALARM); }
static double limit_for(double draws) { return sqrt(log_bound() / (2 * draws)); }

/* Three in four lie well inside their gap, where a wrong chance shows most. */
static size_t choose_inputs(const trial *t, const fpa_codes *candidates, subject_input *chosen) {
    fpa_conversion with_words = *t->conversion;
    with_words.random.is_own = false;
    size_t count = 0, near_an_end = 0;
    for (size_t i = 0; i < candidates->count && count < INPUTS; i++) {
        const uint64_t input = fpa_codes_get(candidates, i);
        const fpa_odds odds = fpa_convert_odds(&with_words, input);
        const subject_input next = {input, fpa_convert(t->conversion, input),
                                    .chance = ldexp((double)odds.outward, -odds.bits)};
        const bool is_inside = fabs(next.chance - 0.5) < 0.48;
        if (odds.bits == 0 || next.want.also || next.want.alternative == next.want.code ||
            (!is_inside && near_an_end++ >= INPUTS / 4))
            continue;
        chosen[count++] = next;
    }
    return count;
}

static void count_draws(trial *t, subject_input *chosen, size_t count, const fpa_codes *results) {
    bool last_was_outward = false;
    for (size_t i = 0; i < results->count; i++) {
        subject_input *one = &chosen[i / TOGETHER % count];
        const uint64_t got = fpa_codes_get(results, i);
        const bool is_outward = got == one->want.alternative;
        one->outward += is_outward;
        one->both_outward += i % 2 && is_outward && last_was_outward;
        last_was_outward = is_outward;
        if (!is_outward && got != one->want.code)
            fpa_judge_result(t, (fpa_example){one->input, got, .want = one->want}, 1);
    }
}

/* In one call, for a subject whose bits start afresh with each. */
static bool draw(trial *t, subject_input *chosen, size_t count) {
    fpa_codes inputs, results = {0};
    if (!fpa_codes_new(fpa_input_bits(t->conversion), count * DRAWS, &inputs, &t->error))
        return false;
    for (size_t i = 0; i < inputs.count; i += TOGETHER)
        fpa_codes_fill(&inputs, i, i + TOGETHER, chosen[i / TOGETHER % count].input);
    const bool ran = fpa_trial_results(t, &inputs, USUAL_FILLING, &results);
    t->tally.inputs = results.count;
    count_draws(t, chosen, count, &results);
    fpa_codes_free(&inputs);
    fpa_codes_free(&results);
    return ran;
}

static double surprise(double share, double chance) {
    return share > 0 ? share * log(share / chance) : 0;
}

static void blame(trial *t, const char *evidence) {
    t->tally.failures++;
    fpa_add_cause(&t->finding.diagnosis, FPA_STOCHASTIC_BIAS, NULL, evidence);
}

static void test_each(trial *t, const subject_input *chosen, size_t count) {
    for (const subject_input *one = chosen; one < chosen + count; one++) {
        const double share = (double)one->outward / DRAWS;
        if (fabs(share - one->chance) > fabs(t->finding.bias.worst))
            t->finding.bias.worst = share - one->chance;
        if (DRAWS * (surprise(share, one->chance) + surprise(1 - share, 1 - one->chance)) <=
            log_bound())
            continue;
        char evidence[sizeof t->finding.diagnosis.causes[0].evidence];
        snprintf(evidence, sizeof evidence, "%s went away from zero in %.4g of its draws, not %.4g",
                 fpa_code_and_value_text(&t->conversion->from, one->input).text, share,
                 one->chance);
        blame(t, evidence);
    }
}

static void add_to_pool(pool *p, double draws, uint64_t hits, double chance) {
    p->draws += draws;
    p->excess += (double)hits - draws * chance;
}

static void test_pools(trial *t, const subject_input *chosen, size_t count) {
    static const char *const names[POOLS] = {"all draws", "positive inputs", "negative inputs",
                                             "subnormal results", "both of two neighbouring draws"};
    const fpa_conversion *c = t->conversion;
    const fpa_value least_normal = fpa_magnitude_value(&c->to, fpa_format_min_normal(&c->to));
    pool pools[POOLS] = {{0}};
    for (const subject_input *one = chosen; one < chosen + count; one++) {
        const fpa_value value = fpa_decode(&c->from, one->input);
        add_to_pool(&pools[ALL], DRAWS, one->outward, one->chance);
        add_to_pool(&pools[value.negative ? NEGATIVE : POSITIVE], DRAWS, one->outward, one->chance);
        if (fpa_compare_sizes(value, least_normal) < 0)
            add_to_pool(&pools[SUBNORMAL], DRAWS, one->outward, one->chance);
        add_to_pool(&pools[PAIRS], DRAWS / 2.0, one->both_outward, one->chance * one->chance);
    }
    t->finding.bias.mean = pools[ALL].excess / pools[ALL].draws;
    for (int i = 0; i < POOLS; i++) {
        if (pools[i].draws == 0 ||
            fabs(pools[i].excess) <= pools[i].draws * limit_for(pools[i].draws))
            continue;
        char evidence[sizeof t->finding.diagnosis.causes[0].evidence];
        snprintf(evidence, sizeof evidence,
                 "the share that goes away from zero is off by %+.4f for %s",
                 pools[i].excess / pools[i].draws, names[i]);
        blame(t, evidence);
    }
}

bool fpa_stage_bias(trial *t) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    if (!shuffled)
        return false;
    subject_input chosen[INPUTS];
    const size_t count = choose_inputs(t, &shuffled->inputs, chosen);
    if (count == 0)
        return true;
    if (!draw(t, chosen, count))
        return false;
    t->finding.bias = (fpa_bias){.inputs = count,
                                 .draws_each = DRAWS,
                                 .mean_limit = limit_for((double)count * DRAWS),
                                 .worst_limit = limit_for(DRAWS),
                                 .false_alarm = FALSE_ALARM};
    /* A result that is neither neighbour has another cause, and spoils the counts. */
    if (t->tally.failures == 0) {
        test_each(t, chosen, count);
        test_pools(t, chosen, count);
    }
    return true;
}
