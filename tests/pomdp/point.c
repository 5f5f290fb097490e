#include "pomdp/text.h"
#include "support/pomdps.h"

static bool some_trials(const migrad_solve_report *report, void *most)
{
    return report->iterations < *(uint64_t *)most;
}

TEST_EACH(the_bounds_hold_the_exact_value_and_the_policy_earns_the_lower, 60)
{
    static struct dense dense;
    const migrad_isa isa = (migrad_isa)(_i / 15);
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
                                     .isa = migrad_isa_available(isa) ? isa : 0,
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

TEST(the_builder_makes_asking_pay_only_while_it_is_cheap)
{
    // two places that look alike; in each, one move leads to the goal and the other to a trap
    const migrad_place places[] = {{.teammate = 1, .reply = 0.8},
                                   {.teammate = 2, .reply = 0.8},
                                   {.landmark = 1, .reward = -10},
                                   {.reward = 10}};
    const migrad_passage passages[] = {{0, 0, 3}, {0, 1, 2}, {1, 0, 2}, {1, 1, 3}};
    migrad_navigation task = {sizeof task,    places, 4, passages, 4, 3, (double[]){0.5, 0.5, 0, 0},
                              .discount = 0.9};
    migrad_pomdp *model;
    migrad_solve_report report;
    for (int cost = 1; cost <= 9; cost += 8) {
        task.ask_cost = cost;
        OK(migrad_navigation_build(&task, &model, &error));
        migrad_policy *policy = solve(model, (migrad_solve_options){0}, &report);
        NEAR(report.value, fmax((-cost + 0.9 * 0.8 * 10) / (1 - 0.9 * 0.2), 0), 1e-6);
        TRUE((decide(policy, task.start, 0).action ==
              migrad_pomdp_find(model, MIGRAD_ACTIONS, "ask")) == (cost == 1));
        ck_assert_str_eq(migrad_pomdp_name(model, MIGRAD_OBSERVATIONS, 4), "teammate2");
        migrad_policy_destroy(policy);
        migrad_pomdp_destroy(model);
    }
    task.place_count = task.goal = 3;
    REFUSED(migrad_navigation_build(&task, &model, &error), "a goal among them");
    task.goal = 0;
    REFUSED(migrad_navigation_build(&task, &model, &error), "passage 0");
}

TEST(numbers_read_back_to_the_same_bits)
{
    struct random random = test_random(0);
    for (int i = 0; i < 200000; i++) {
        char text[NUMBER_SIZE + 1];
        const double value =
            i < 100 ? (i - 50) * pow(10, i % 20 - 5) : ldexp(between(&random, -1, 1), i % 90 - 30);
        *migrad_format_number(text, value) = 0;
        NEAR(strtod(text, NULL), value, 0);
    }
}
