#include "pomdp/policy.h"
#include "support/pomdps.h"

/* The hidden variable is listed first, but the observed one is the more significant. */
enum { HIDDEN, PLACE, ACTION, SIGNAL, VARIABLES };
enum { H = 2, X = 3, A = 2, Z = 2, S = X * H };

struct tables {
    double place[X], hidden[X][H];
    double move[A][X][H][X], change[A][H][X][H], signal[A][X][H][Z];
    double pay[A][X], bonus[H][Z], toll[H][H];
    migrad_factor factors[8];
};

static const migrad_variable LISTED[] = {
    {sizeof *LISTED, MIGRAD_STATES, H, .name = "door"},
    {sizeof *LISTED, MIGRAD_STATES, X, true, "place"},
    {sizeof *LISTED, MIGRAD_ACTIONS, A, .name = "action"},
    {sizeof *LISTED, MIGRAD_OBSERVATIONS, Z, .name = "signal"}};

static migrad_factor whole(migrad_factor_kind kind, const uint32_t *variables, size_t count,
                           double *values, size_t bytes, struct random *random)
{
    const size_t entries = bytes / sizeof *values,
                 row = LISTED[variables[count - 1] & ~MIGRAD_NEXT].value_count;
    for (size_t i = 0; kind != MIGRAD_REWARD_FACTOR && i < entries; i += row)
        random_row(random, values + i, row, random_below(random, 2));
    for (size_t i = 0; kind == MIGRAD_REWARD_FACTOR && i < entries; i++)
        values[i] = between(random, -1, 1);
    return (migrad_factor){sizeof(migrad_factor), kind, variables, count, NULL, values, entries};
}

static void fill(struct tables *t, int seed)
{
    static const uint32_t SCOPES[8][4] = {
        {PLACE},
        {PLACE, HIDDEN},
        {ACTION, PLACE, HIDDEN, PLACE + MIGRAD_NEXT},
        {ACTION, HIDDEN, PLACE + MIGRAD_NEXT, HIDDEN + MIGRAD_NEXT},
        {ACTION, PLACE + MIGRAD_NEXT, HIDDEN + MIGRAD_NEXT, SIGNAL},
        {ACTION, PLACE},
        {HIDDEN + MIGRAD_NEXT, SIGNAL},
        {HIDDEN, HIDDEN + MIGRAD_NEXT}};
    static const size_t COUNTS[] = {1, 2, 4, 4, 4, 2, 2, 2}, KINDS[] = {0, 0, 1, 1, 2, 3, 3, 3};
    void *values[] = {t->place,  t->hidden, t->move,  t->change,
                      t->signal, t->pay,    t->bonus, t->toll};
    const size_t bytes[] = {sizeof t->place,  sizeof t->hidden, sizeof t->move,  sizeof t->change,
                            sizeof t->signal, sizeof t->pay,    sizeof t->bonus, sizeof t->toll};
    struct random random = test_random(seed);
    for (size_t i = 0; i < 8; i++)
        t->factors[i] = whole(KINDS[i], SCOPES[i], COUNTS[i], values[i], bytes[i], &random);
}

static migrad_status create(const migrad_variable *variables, size_t variable_count,
                            const migrad_factor *factors, size_t count, migrad_pomdp **model)
{
    return migrad_pomdp_create_factored(&(migrad_factored_options){sizeof(migrad_factored_options),
                                                                   variables, variable_count,
                                                                   factors, count, 0.6},
                                        model, &error);
}

/* By the literal products. */
static migrad_pomdp *flattened(const struct tables *t)
{
    static double start[S], move[A][S][S], see[A][S][X * Z], pay[A][S][S][X * Z];
    for (size_t i = 0; i < (size_t)A * S * S * X * Z; i++) {
        const size_t o = i % ((size_t)X * Z), to = i / X / Z % S, from = i / X / Z / S % S,
                     a = i / X / Z / S / S;
        start[from] = t->place[from / H] * t->hidden[from / H][from % H];
        move[a][from][to] =
            t->move[a][from / H][from % H][to / H] * t->change[a][from % H][to / H][to % H];
        see[a][to][o] = o / Z == to / H ? t->signal[a][to / H][to % H][o % Z] : 0;
        pay[a][from][to][o] =
            t->pay[a][from / H] + t->bonus[to % H][o % Z] + t->toll[from % H][to % H];
    }
    migrad_pomdp *model;
    OK(migrad_pomdp_create(&(migrad_pomdp_options){sizeof(migrad_pomdp_options), S, A,
                                                   (size_t)X * Z, 0.6, start, **move, **see,
                                                   .observed_reward = ***pay},
                           &model, &error));
    return model;
}

static void expect_same_tables(const migrad_pomdp *model, const migrad_pomdp *flat)
{
    for (uint32_t i = 0; i < 2 * A * S; i++) {
        const uint32_t action = i / S % A, state = i % S;
        migrad_pomdp_row rows[2] = {{sizeof *rows}, {sizeof *rows}};
        double rewards[2];
        for (int j = 0; j < 2; j++) {
            OK(migrad_pomdp_probabilities(j ? flat : model, i / (A * S), action, state, &rows[j],
                                          &error));
            OK(migrad_pomdp_reward(j ? flat : model, action, state, MIGRAD_ANY, MIGRAD_ANY,
                                   &rewards[j], &error));
        }
        TRUE(rows[0].count == rows[1].count);
        SAME(rows[0].indices, rows[1].indices, rows->count);
        for (size_t j = 0; j < rows->count; j++)
            NEAR(rows[0].probabilities[j], rows[1].probabilities[j], 1e-15);
        NEAR(rewards[0], rewards[1], 1e-14);
        NEAR(migrad_pomdp_start(model)[state], migrad_pomdp_start(flat)[state], 1e-15);
    }
}

TEST_EACH(factors_multiply_out_and_are_written_flat, 12)
{
    struct tables t;
    migrad_pomdp *model;
    fill(&t, _i);
    OK(create(LISTED, VARIABLES, t.factors, 8, &model));
    OK(migrad_pomdp_write(model, scratch_path("flat"), &error));
    migrad_pomdp *flat = flattened(&t), *written = read_pomdp(scratch_path("flat"));
    TRUE(migrad_pomdp_observed_count(model) == X && migrad_pomdp_observed_count(flat) == 1);
    expect_same_tables(model, flat);
    expect_same_tables(written, flat);
    migrad_pomdp_destroy(model);
    migrad_pomdp_destroy(flat);
    migrad_pomdp_destroy(written);
}

TEST_EACH(the_last_entry_that_covers_a_case_wins, 20)
{
    enum { ENTRIES = 12 };
    static const uint32_t SCOPE[] = {PLACE, ACTION, HIDDEN}, SIZES[] = {X, A, H};
    struct tables t;
    struct random random = test_random(_i);
    uint32_t keys[ENTRIES][3];
    double values[ENTRIES];
    fill(&t, _i);
    for (size_t i = 0; i < (size_t)3 * ENTRIES; i++) {
        keys[i / 3][i % 3] =
            random_below(&random, 3) ? random_below(&random, SIZES[i % 3]) : MIGRAD_ANY;
        values[i / 3] = (double)random_below(&random, 5);
    }
    t.factors[5] =
        (migrad_factor){sizeof *t.factors, MIGRAD_REWARD_FACTOR, SCOPE, 3, *keys, values, ENTRIES};
    migrad_pomdp *model;
    OK(create(LISTED, VARIABLES, t.factors, 6, &model));
    for (uint32_t i = 0; i < A * S; i++) {
        const uint32_t key[3] = {i % S / H, i / S, i % H};
        double wanted = 0, got;
        for (size_t entry = 0, j; entry < ENTRIES; entry++) {
            for (j = 0; j < 3 && (keys[entry][j] == key[j] || keys[entry][j] == MIGRAD_ANY);)
                j++;
            wanted = j == 3 ? values[entry] : wanted;
        }
        OK(migrad_pomdp_reward(model, i / S, i % S, 0, 0, &got, &error));
        TRUE(got == wanted);
    }
    migrad_pomdp_destroy(model);
}

static void expect_earned(const migrad_policy *policy, double value)
{
    migrad_trials trials = {.size = sizeof trials, .trials = 4000};
    OK(migrad_policy_evaluate(policy, &trials, &error));
    NEAR(trials.mean, value, 4 * trials.deviation / sqrt(4000) + 2e-3);
}

static migrad_policy *through_hidden_vectors(const migrad_pomdp *model, const migrad_policy *policy)
{
    static double vectors[4096][H];
    static uint32_t actions[4096], observed[4096];
    size_t count = 0;
    for (uint32_t x = 0; x < X; x++) {
        for (size_t i = 0; i < migrad_policy_hidden_count(policy, x) && count < 4096;
             i++, observed[count++] = x)
            OK(migrad_policy_hidden_vector(policy, x, i, vectors[count], &actions[count], &error));
    }
    migrad_policy *made;
    OK(migrad_policy_create_hidden(model, *vectors, actions, observed, count, &made, &error));
    return made;
}

/* The flat form is solved from the start, given each place in turn. */
TEST_EACH(both_solvers_give_the_flat_forms_mean_value, 8)
{
    struct tables t;
    migrad_pomdp *model;
    migrad_solve_report report;
    fill(&t, _i / 2);
    OK(create(LISTED, VARIABLES, t.factors, 8, &model));
    migrad_pomdp *flat = flattened(&t);
    double wanted = 0;
    for (size_t x = 0; x < X; x++) {
        double belief[S] = {0};
        memcpy(belief + x * H, t.hidden[x], sizeof *t.hidden);
        migrad_policy_destroy(solve(flat,
                                    (migrad_solve_options){.method = MIGRAD_POINT_BASED,
                                                           .belief = belief,
                                                           .precision = 1e-4},
                                    &report));
        wanted += t.place[x] * report.value;
    }
    migrad_policy *policy =
                      solve(model,
                            (migrad_solve_options){.method = _i % 2 ? MIGRAD_INCREMENTAL_PRUNING
                                                                    : MIGRAD_AUTOMATIC,
                                                   .precision = 1e-3,
                                                   .epsilon = 1e-4},
                            &report),
                  *copy = through_hidden_vectors(model, policy);
    NEAR(report.value, wanted, 2e-3);
    TRUE(report.lower <= wanted + 1e-4 && wanted <= report.upper);
    TRUE((policy->blocks.at == NULL) == _i % 2);
    expect_earned(policy, wanted);
    expect_earned(copy, wanted);
    migrad_policy_destroy(policy);
    migrad_policy_destroy(copy);
    migrad_pomdp_destroy(model);
    migrad_pomdp_destroy(flat);
}

/* It takes the place from the observations, once the start gives it. */
TEST(a_flat_model_that_reveals_its_place_gets_blocks)
{
    struct tables t;
    migrad_solve_report report, whole_report;
    fill(&t, 3);
    memcpy(t.place, (double[X]){1}, sizeof t.place);
    migrad_pomdp *flat = flattened(&t);
    migrad_policy *policy = solve(
                      flat, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 1e-5},
                      &report),
                  *one_step = solve(flat, (migrad_solve_options){.horizon = 1, .terminal = policy},
                                    &whole_report);
    TRUE(policy->blocks.at && block_size(&policy->blocks.partition, 0) <= H);
    NEAR(whole_report.value, report.value, 1e-5);
    expect_earned(policy, report.value);
    // at a belief that spans the blocks, it decides as its whole vectors would
    const double even[S] = {0.3, 0.3, 0.1, 0.1, 0.1, 0.1};
    double best = -INFINITY, values[S];
    for (size_t i = 0; i < migrad_policy_count(policy, 0); i++) {
        OK(migrad_policy_vector(policy, 0, i, values, &(uint32_t){0}, &error));
        best = fmax(best,
                    sparse_dot((struct sparse){(uint32_t[]){0, 1, 2, 3, 4, 5}, even, S}, values));
    }
    NEAR(decide(policy, even, 0).value, best, 1e-12);
    migrad_policy_destroy(policy);
    migrad_policy_destroy(one_step);
    migrad_pomdp_destroy(flat);
}

TEST(episodes_follow_the_tables_and_a_belief_is_told_its_place)
{
    enum { EPISODES = 20000 };
    struct tables t;
    migrad_pomdp *model;
    migrad_pomdp_belief *belief;
    fill(&t, 4);
    OK(create(LISTED, VARIABLES, t.factors, 8, &model));
    double mean = 0, wanted = 0, reward;
    for (uint64_t seed = 0; seed < EPISODES; seed++) {
        migrad_episode episode = {sizeof episode, seed};
        OK(migrad_episode_start(model, &episode, &error));
        OK(migrad_episode_step(model, &episode, 1, &error));
        TRUE(episode.steps == 1 && episode.observation / Z == episode.state / H);
        mean += episode.reward / EPISODES;
    }
    for (uint32_t state = 0; state < S; state++) {
        OK(migrad_pomdp_reward(model, 1, state, MIGRAD_ANY, MIGRAD_ANY, &reward, &error));
        wanted += migrad_pomdp_start(model)[state] * reward;
    }
    NEAR(mean, wanted, 0.03);
    OK(migrad_pomdp_belief_create(model, (double[S]){0.1, 0.3, 0.6}, &belief, &error));
    FAILS(migrad_pomdp_belief_reveal(belief, 2, &error), MIGRAD_ERR_IMPOSSIBLE, "rules out");
    OK(migrad_pomdp_belief_reveal(belief, 0, &error));
    NEAR(migrad_pomdp_belief_get(belief)[1], 0.75, 1e-15);
    TRUE(migrad_pomdp_belief_get(belief)[2] == 0);
    migrad_pomdp_belief_destroy(belief);
    migrad_pomdp_destroy(model);
}

TEST(a_bad_factor_is_refused_by_its_number_with_the_cause)
{
    struct tables t;
    migrad_pomdp *model;
    fill(&t, 0);
    t.signal[1][2][0][0] += 0.01;
    REFUSED(create(LISTED, VARIABLES, t.factors, 8, &model),
            "where action = 1, place' = 2, door' = 0");
    TRUE(!strcmp(migrad_error_field(&error), "factors.4"));
    memset(t.signal[1][2][0], 0, sizeof t.signal[1][2][0]);
    REFUSED(create(LISTED, VARIABLES, t.factors, 8, &model), "no probability is given");
    REFUSED(create(LISTED, VARIABLES, t.factors, 4, &model), "signal has no observation factor");
    t.factors[2].variables = (uint32_t[]){ACTION, PLACE, HIDDEN + MIGRAD_NEXT, PLACE + MIGRAD_NEXT};
    REFUSED(create(LISTED, VARIABLES, t.factors, 8, &model),
            "cannot depend on the next value of door");
    t.factors[1] = t.factors[0];
    REFUSED(create(LISTED, VARIABLES, t.factors, 8, &model), "two start factors");
}

/* Each of the coins is tossed in every step, so a row has all the states. */
TEST_EACH(a_model_past_the_limits_is_refused, 2)
{
    enum { MOST_COINS = 30 };
    const size_t coins = _i ? MOST_COINS : 18;
    migrad_variable variables[MOST_COINS + 1];
    migrad_factor factors[MOST_COINS];
    uint32_t scopes[MOST_COINS];
    for (uint32_t i = 0; i < coins; i++) {
        variables[i] = (migrad_variable){sizeof *variables, MIGRAD_STATES, 2};
        scopes[i] = i + MIGRAD_NEXT;
        static const double FAIR[] = {0.5, 0.5};
        factors[i] = (migrad_factor){
            sizeof *factors, MIGRAD_TRANSITION_FACTOR, &scopes[i], 1, NULL, FAIR, 2};
    }
    variables[coins] = LISTED[ACTION];
    migrad_pomdp *model;
    FAILS(create(variables, coins + 1, factors, coins, &model), MIGRAD_ERR_LIMIT, "limit");
}
