#include "support/pomdps.h"

#include <locale.h>

static migrad_status parse(const char *text, migrad_pomdp **model)
{
    return migrad_pomdp_parse(text, strlen(text), NULL, model, &error);
}

/* Frees the model. */
static double two_step_value(migrad_pomdp *model)
{
    migrad_solve_report report;
    migrad_policy_destroy(solve(model, (migrad_solve_options){.horizon = 2}, &report));
    migrad_pomdp_destroy(model);
    return report.value;
}

TEST(corners_of_the_format_read_and_write_in_a_comma_locale)
{
    char *table = strdup(file_text("tests/data/corners/expected.tsv")), *row = table;
    const char *locales = getenv("LOCALES");
    TRUE(locales && setenv("LOCPATH", locales, 1) == 0);
    int rows = 0;
    for (char name[64], value[32], line[8], path[128];
         (row = strchr(row, '\n')) && sscanf(++row, "%63s %*s %31s %7s", name, value, line) == 3;
         rows++) {
        const double wanted = strtod(value, NULL);
        migrad_pomdp *model;
        TRUE(setlocale(LC_NUMERIC, "de_DE") && *localeconv()->decimal_point == ',');
        snprintf(path, sizeof path, "tests/data/corners/%s", name);
        if (*line == '-') {
            model = read_pomdp(path);
            OK(migrad_pomdp_write(model, scratch_path("copy.POMDP"), &error));
            const double got = two_step_value(model);
            NEAR(got, wanted, 1e-9);
            NEAR(two_step_value(read_pomdp(scratch_path("copy.POMDP"))), got, 0);
        } else {
            const migrad_status status = migrad_pomdp_read(path, NULL, &model, &error);
            snprintf(path, sizeof path, "%s:%s: ", name, line);
            FAILS(status, MIGRAD_ERR_FORMAT, path);
        }
        setlocale(LC_NUMERIC, "C");
    }
    TRUE(rows == 10);
    free(table);
}

#define HEAD "discount: 0.5 values: reward states: in out actions: 1 observations: 1\n"
#define TABLES "T: 0 identity O: 0 uniform\n"

static const char *const NEAR_MISSES[] = {
    "\xEF\xBB\xBF" HEAD TABLES "R: 0 : in : * : * 2",
    "Discount: .5\r\nVALUES: rewards\rstates: 2 # two\ractions: 1 observations: 1 t: 0 : Identity "
    "o: * : uniform r: 0:0:*:* : +2.",
    HEAD "T: 0 : in : in : 1 T: 0 : out : 0.0 1 O: 0 : * : 0 : 1 R: 0 : in : in : 2.0",
    "values: costs discount: 5e-1 actions: go observations: 1 states: 2\n" TABLES "R: go : 0 -2 -2",
};

TEST_EACH(near_misses_load, LENGTH(NEAR_MISSES))
{
    migrad_pomdp *model;
    OK(parse(NEAR_MISSES[_i], &model));
    NEAR(two_step_value(model), 1.5, 0);
}

static const char *const FAULTS[][2] = {
    {"", "no `states:`"},
    {"discount: 1 values: reward states: 2 actions: 1\nT: 0 identity",
     "line 2: the preamble has no `observations:` line, so this is an MDP"},
    {"values: reward states: 2 actions: 1 observations: 1 " TABLES, "no `discount:`"},
    {"discount: 0,5", "'0,5', not a number"},
    {"discount: 1.5", "outside [0, 1]"},
    {"values: profit", "reward or cost"},
    {"states: a\nb a", "line 2: two states are named a"},
    {"states: a reset", "cannot name a state"},
    {"states: 2 3", "one count"},
    {HEAD "states: 2", "given twice"},
    {HEAD "costs: 1 1", "line 2: 'costs' is not a keyword"},
    {HEAD "start: in out", "start include:"},
    {HEAD "start exclude: in 1", "no states"},
    {HEAD "start: 0.5 0.6", "sums to 1.1"},
    {HEAD "start: 0.5 0.25 0.25", "3 numbers where 2"},
    {HEAD TABLES "start: in", "must come before"},
    {HEAD "T 0 identity", "needs a colon"},
    {HEAD "T: 0 : 2 uniform", "unknown state 2"},
    {HEAD "T: 0 : In uniform", "case-sensitive"},
    {HEAD "T: 0 : in -0.5 1.5", "outside [0, 1]"},
    {HEAD "T: 0 : in 0,5 0,5", "'0,5', which is not a number"},
    {HEAD "T: 0 reset", "only a transition row"},
    {HEAD "O: 0 identity", "only a transition matrix"},
    {HEAD "T: 0 : in : in 1 O: 0 uniform", "state out is never set"},
    {HEAD TABLES "R: 0 : in 1", "line 3: the reward matrix for action 0 has 1 number where 2"},
    {HEAD TABLES "R: 0 1", "needs a state"},
    {HEAD TABLES "R: 0 : * : * : * nan", "before nan"},
    {"\xFF\xFE"
     "d",
     "not UTF-8"},
};

TEST_EACH(a_fault_gets_its_line_item_and_cause, LENGTH(FAULTS))
{
    migrad_pomdp *model;
    FAILS(parse(FAULTS[_i][0], &model), MIGRAD_ERR_FORMAT, FAULTS[_i][1]);
}

TEST(memory_follows_the_non_zeros)
{
    migrad_pomdp *model;
    OK(parse("discount: 0.5 values: reward states: 200000 actions: 3 observations: 5 T: * : * : * "
             "0 T: * : * : 7 1 O: * uniform R: * : * : * : * 2",
             &model));
    NEAR(two_step_value(model), 3, 1e-9);
    FAILS(parse("states: 2000000000", &model), MIGRAD_ERR_LIMIT, "past the limit");
    FAILS(parse("states: 100000 actions: 1 observations: 1 discount: 1 T: * uniform", &model),
          MIGRAD_ERR_LIMIT, "non-zero");
}

TEST(entries_and_names_build_a_model)
{
    migrad_pomdp_entry entries[] = {
        {MIGRAD_TRANSITION, MIGRAD_ANY, MIGRAD_ANY, 1, .value = 1},
        {MIGRAD_OBSERVATION, MIGRAD_ANY, .to = MIGRAD_ANY, .observation = MIGRAD_ANY, .value = 0.5},
        {MIGRAD_REWARD, 0, MIGRAD_ANY, MIGRAD_ANY, MIGRAD_ANY, 2},
        {MIGRAD_REWARD, 0, 1, 1, 0, 10},
    };
    const migrad_pomdp_options options = {sizeof options,
                                          2,
                                          1,
                                          2,
                                          1,
                                          (double[]){1, 0},
                                          .entries = entries,
                                          .entry_count = 4,
                                          .names = {(const char *[]){"dock", "lab"}}};
    migrad_pomdp *model;
    OK(migrad_pomdp_create(&options, &model, &error));
    TRUE(migrad_pomdp_find(model, MIGRAD_STATES, "lab") == 1 &&
         migrad_pomdp_find(model, MIGRAD_STATES, "la") == MIGRAD_NOT_FOUND);
    TRUE(!migrad_pomdp_name(model, MIGRAD_ACTIONS, 0));
    ck_assert_str_eq(migrad_pomdp_name(model, MIGRAD_STATES, 0), "dock");
    NEAR(two_step_value(model), 2 + 6, 0);
    entries[3].observation = 2;
    REFUSED(migrad_pomdp_create(&options, &model, &error), "entry 3");
}

TEST_EACH(the_belief_update_is_bayes_rule, 30)
{
    static struct dense d;
    migrad_pomdp *model = random_pomdp(_i, 1, &d);
    migrad_pomdp_belief *belief;
    struct random random = test_random(_i);
    OK(migrad_pomdp_belief_create(model, NULL, &belief, &error));
    for (int step = 0; step < 30; step++) {
        const uint32_t a = (uint32_t)random_below(&random, d.actions),
                       z = (uint32_t)random_below(&random, d.observations);
        double before[MOST], next[MOST] = {0}, total = 0;
        memcpy(before, migrad_pomdp_belief_get(belief), d.states * sizeof *before);
        for (size_t k = 0; d.states && k < d.states * d.states; k++) {
            const double chance = before[k / d.states] * d.move[a * d.states * d.states + k] *
                                  d.see[(a * d.states + k % d.states) * d.observations + z];
            next[k % d.states] += chance;
            total += chance;
        }
        FAILS(migrad_pomdp_belief_update(belief, a, z, &error),
              total > 0 ? MIGRAD_OK : MIGRAD_ERR_IMPOSSIBLE, "");
        for (size_t state = 0; state < d.states; state++)
            NEAR(migrad_pomdp_belief_get(belief)[state],
                 total > 0 ? next[state] / total : before[state], 1e-14);
    }
    REFUSED(migrad_pomdp_belief_update(belief, 9, 0, &error), "action");
    migrad_pomdp_belief_destroy(belief);
    migrad_pomdp_destroy(model);
}
