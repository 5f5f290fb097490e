#include "pomdp/policy.h"
#include "support/pomdps.h"

static bool some_trials(const migrad_solve_report *report, void *most)
{
    return report->iterations < *(uint64_t *)most;
}

TEST_EACH(the_bounds_hold_the_exact_value_and_the_policy_earns_the_lower, 60)
{
    static struct dense dense;
    migrad_pomdp *model = random_pomdp(_i, 0.6, &dense);
    migrad_solve_report exact, report;
    migrad_policy_destroy(solve(model,
                                (migrad_solve_options){.method = MIGRAD_INCREMENTAL_PRUNING,
                                                       .precision = 1e-4 * dense.scale,
                                                       .epsilon = 1e-6 * dense.scale},
                                &exact));
    migrad_policy *policy =
        solve(model,
              (migrad_solve_options){.method = MIGRAD_POINT_BASED,
                                     .isa = usable_isa(_i / 15),
                                     .precision = (_i % 4 ? 1e-3 : 0.3) * dense.scale},
              &report);
    TRUE(report.stopped == MIGRAD_STOP_CONVERGED &&
         report.upper - report.lower <= (_i % 4 ? 1e-3 : 0.3) * dense.scale);
    TRUE(report.lower <= exact.upper + 1e-12 * dense.scale &&
         exact.lower - 1e-12 * dense.scale <= report.upper);
    migrad_trials trials = {.size = sizeof trials, .trials = 2000};
    OK(migrad_policy_evaluate(policy, &trials, &error));
    TRUE(trials.mean >= report.lower - 4 * trials.deviation / sqrt(2000) - 1e-5 * dense.scale);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}

TEST(costs_one_observation_and_rounded_rows)
{
    static const char TEXT[] =
        "discount: 0.9 values: cost states: 3 actions: 2 observations: 1 T: 0 : * 0.333333 "
        "0.333333 0.333333 T: 1 identity O: * uniform R: 0 : * : * : * 2 R: 1 : 0 : * : * 9";
    migrad_pomdp *model;
    migrad_solve_report report;
    OK(migrad_pomdp_parse(TEXT, sizeof TEXT - 1, NULL, &model, &error));
    migrad_policy_destroy(solve(
        model, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 1e-6}, &report));
    NEAR(report.value, -2 * 0.999999 / (1 - 0.9 * 0.999999), 1e-6);
    migrad_pomdp_destroy(model);
}

TEST(threads_give_the_same_bounds)
{
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report one, three;
    migrad_policy_destroy(
        solve(model, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 1.6}, &one));
    migrad_policy_destroy(solve(
        model, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 1.6, .threads = 3},
        &three));
    TRUE(one.iterations > 20 && one.lower == three.lower && one.upper == three.upper);
    migrad_pomdp_destroy(model);
}

TEST_EACH(a_limit_returns_sound_bounds, 5)
{
    uint64_t most = 5;
    const migrad_solve_options limits[] = {{.time_limit = 0.05},
                                           {.memory_limit = 1 << 18},
                                           {.progress = some_trials, .user_data = &most},
                                           {.time_limit = 1e-9},
                                           {.memory_limit = 1}};
    migrad_solve_options options = limits[_i];
    options.method = _i ? MIGRAD_POINT_BASED : MIGRAD_AUTOMATIC;
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report report, better;
    migrad_policy_destroy(solve(model, options, &report));
    migrad_policy_destroy(solve(
        model, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 2}, &better));
    TRUE(report.method == MIGRAD_POINT_BASED &&
         report.stopped == (migrad_stop)(MIGRAD_STOP_TIME_LIMIT + _i % 3));
    TRUE(report.lower <= better.upper && better.lower <= report.upper);
    migrad_pomdp_destroy(model);
}

/* With no time for a trial; and with no memory to copy the stored policy, so that it is borrowed
 * from. */
TEST_EACH(a_warm_start_is_built_on_at_any_belief, 2)
{
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report report, cold;
    migrad_policy *stored = solve(
        model, (migrad_solve_options){.method = MIGRAD_POINT_BASED, .precision = 1.6}, &report);
    const size_t count = migrad_policy_count(stored, 0);
    const double belief[12] = {0.5, [7] = 0.5}, promised = decide(stored, belief, 0).value;
    migrad_solve_options options = {
        .method = MIGRAD_POINT_BASED, .belief = belief, .precision = 1e3};
    migrad_policy_destroy(solve(model, options, &cold));
    options.warm_start = stored;
    options.memory_limit = _i ? 3 * count * sizeof belief : 0;
    migrad_policy *warm = solve(model, options, &report);
    TRUE(report.lower >= promised - 1e-12 && promised > cold.lower + 1);
    TRUE((migrad_policy_count(warm, 0) >= count) == !_i);
    migrad_policy_destroy(warm);

    options.precision = (report.upper - report.lower) / 2;
    options.memory_limit = 0;
    warm = solve(model, options, &report);
    TRUE(report.lower > promised && report.upper >= report.lower);
    NEAR(decide(warm, belief, 0).value, report.lower, 1e-12);
    options.size = sizeof options;
    options.horizon = 3;
    REFUSED(migrad_pomdp_solve(model, &options, &warm, NULL, &error), "terminal values");
    migrad_policy_destroy(warm);
    migrad_policy_destroy(stored);
    migrad_pomdp_destroy(model);
}

TEST(a_solve_from_the_start_keeps_all_of_its_warm_start)
{
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report report;
    migrad_solve_options options = {.method = MIGRAD_POINT_BASED, .precision = 1.6};
    migrad_policy *stored = solve(model, options, &report);
    options.warm_start = stored;
    options.memory_limit = 1;
    migrad_policy *warm = solve(model, options, &report);
    TRUE(migrad_policy_count(warm, 0) >= migrad_policy_count(stored, 0));
    migrad_policy_destroy(warm);
    migrad_policy_destroy(stored);
    migrad_pomdp_destroy(model);
}

TEST(a_warm_start_that_promises_too_much_is_refused)
{
    migrad_pomdp *model = hard_pomdp();
    const double values[12] = {1e4};
    migrad_policy *boastful, *warm;
    OK(migrad_policy_create(model, values, &(uint32_t){0}, 1, &boastful, &error));
    const migrad_solve_options options = {.size = sizeof options, .warm_start = boastful};
    REFUSED(migrad_pomdp_solve(model, &options, &warm, NULL, &error), "promises more");
    migrad_policy_destroy(boastful);
    migrad_pomdp_destroy(model);
}

/* Going leads to one of two rooms, which are seen apart. Each has one exit that pays. */
TEST(after_a_missed_observation_a_policy_with_blocks_takes_no_gamble)
{
    migrad_pomdp *model = read_pomdp(scratch_file(
        "rooms.POMDP",
        "discount: 0.95 values: reward states: hall west east out actions: go left right "
        "observations: none blue red start: hall T: * identity T: go : hall 0 0.6 0.4 0 "
        "T: left : west 0 0 0 1 T: left : east 0 0 0 1 T: right : west 0 0 0 1 "
        "T: right : east 0 0 0 1 O: * 1 0 0  0 1 0  0 0 1  1 0 0 "
        "R: left : west : * : * 10 R: left : east : * : * -100 "
        "R: right : east : * : * 10 R: right : west : * : * -100"));
    migrad_solve_report report;
    migrad_policy *solved =
                      solve(model, (migrad_solve_options){.method = MIGRAD_POINT_BASED}, &report),
                  *read;
    const migrad_policy_files files = {sizeof files, scratch_path("rooms.alpha")};
    OK(migrad_policy_write(solved, &files, &error));
    OK(migrad_policy_read(model, &files, &read, &error));
    const double unsure[] = {0, 0.6, 0.4, 0};
    TRUE(solved->blocks.at && !decide(solved, unsure, 0).action && !decide(read, unsure, 0).action);
    NEAR(decide(solved, unsure, 0).value, 0, 1e-3);
    migrad_policy_destroy(read);
    migrad_policy_destroy(solved);
    migrad_pomdp_destroy(model);
}

/* Places are seen and moves are sure, so each block is pruned early and plans are long. */
static migrad_pomdp *random_maze(int seed)
{
    enum { PLACES = 6, KINDS = 3, STATES = PLACES * KINDS, ACTIONS = 3 };
    static const double PAYS[] = {0, 0, 0, -1, -1, 5, -20};
    static double move[ACTIONS][STATES][STATES], see[ACTIONS][STATES][PLACES],
        pay[ACTIONS][STATES][STATES];
    const double start[STATES] = {0.3, 0.3, 0.4};
    struct random random = test_random(seed);
    memset(move, 0, sizeof move);
    for (size_t action = 0; action < ACTIONS; action++) {
        for (size_t state = 0, place = 0; state < STATES; state++) {
            place = state % KINDS && seed % 2 ? place : random_below(&random, PLACES);
            const size_t to = place * KINDS + state % KINDS;
            move[action][state][to] = see[action][state][state / KINDS] = 1;
            pay[action][state][to] = PAYS[random_below(&random, 7)];
        }
    }
    migrad_pomdp *model = NULL;
    OK(migrad_pomdp_create(&(migrad_pomdp_options){sizeof(migrad_pomdp_options), STATES, ACTIONS,
                                                   PLACES, 0.9, .start = start,
                                                   .transition = move[0][0],
                                                   .observation = see[0][0], .reward = pay[0][0]},
                           &model, &error));
    return model;
}

TEST_EACH(a_policy_with_blocks_earns_its_bound, 100)
{
    migrad_pomdp *model = random_maze(_i);
    migrad_solve_report report;
    migrad_policy *policy =
        solve(model, (migrad_solve_options){.method = MIGRAD_POINT_BASED}, &report);
    migrad_trials trials = {.size = sizeof trials, .trials = 400};
    OK(migrad_policy_evaluate(policy, &trials, &error));
    TRUE(trials.mean >= report.lower - 4 * trials.deviation / sqrt(400) - 0.05);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}
