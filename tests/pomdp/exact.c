#include "support/pomdps.h"

TEST_EACH(every_stage_matches_a_belief_tree, 240)
{
    static struct dense dense;
    migrad_pomdp *model = random_pomdp(_i, _i % 7 ? 0.9 : 1, &dense);
    migrad_solve_report report;
    migrad_policy *policy =
        solve(model, (migrad_solve_options){.horizon = 4, .isa = usable_isa(_i / 60)}, &report);
    struct random random = test_random(_i);
    for (size_t probe = 0; probe < 12; probe++) {
        double belief[MOST];
        random_row(&random, belief, dense.states, probe % 3 == 0);
        const size_t steps = probe < 4 ? 1 + probe : 4;
        NEAR(decide(policy, belief, steps).value, belief_tree(&dense, belief, steps),
             (dense.scale > 1 ? 1e-12 : 3e-8) * dense.scale);
    }
    const double optimum = belief_tree(&dense, migrad_pomdp_start(model), 4),
                 rounding = 1e-14 * dense.scale;
    TRUE(report.lower - rounding <= optimum && optimum <= report.upper + rounding);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}

TEST_EACH(the_bounds_at_convergence_hold_a_long_horizons_value, 60)
{
    static struct dense dense;
    migrad_pomdp *model = random_pomdp(_i, 0.4, &dense);
    migrad_solve_report report, finite;
    migrad_policy *policy = solve(model,
                                  (migrad_solve_options){.method = MIGRAD_INCREMENTAL_PRUNING,
                                                         .precision = 1e-4 * dense.scale,
                                                         .epsilon = 1e-7 * dense.scale},
                                  &report);
    migrad_policy_destroy(solve(
        model, (migrad_solve_options){.horizon = 20, .epsilon = 1e-7 * dense.scale}, &finite));
    const double tail = pow(0.4, 20) / 0.6 * dense.scale;
    TRUE(report.stopped == MIGRAD_STOP_CONVERGED && migrad_policy_stages(policy) == 1);
    TRUE(report.lower <= finite.upper + tail && finite.lower - tail <= report.upper);
    TRUE(report.upper - report.lower <= 1.5e-4 * dense.scale);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}

TEST(threads_give_the_same_vectors)
{
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report report;
    migrad_policy *one = solve(model, (migrad_solve_options){.horizon = 4}, &report);
    migrad_policy *three =
        solve(model, (migrad_solve_options){.horizon = 4, .threads = 3}, &report);
    TRUE(report.vectors > 600 && migrad_policy_count(one, 0) == report.vectors);
    for (size_t vector = 0; vector < report.vectors; vector++) {
        double values[2][12];
        uint32_t action;
        OK(migrad_policy_vector(one, 0, vector, values[0], &action, &error));
        OK(migrad_policy_vector(three, 0, vector, values[1], &action, &error));
        SAME(values[0], values[1], 12);
    }
    migrad_policy_destroy(one);
    migrad_policy_destroy(three);
    migrad_pomdp_destroy(model);
}

static bool cancel_at_stage_2(const migrad_solve_report *report, void *calls)
{
    ++*(int *)calls;
    return report->iterations < 2;
}

TEST_EACH(a_limit_returns_the_last_complete_stage, 3)
{
    int calls = 0;
    const migrad_solve_options limits[] = {{.time_limit = 0.02},
                                           {.memory_limit = 1 << 18},
                                           {.progress = cancel_at_stage_2, .user_data = &calls}};
    migrad_solve_options options = limits[_i];
    options.horizon = 50;
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report report, whole;
    migrad_policy *policy = solve(model, options, &report);
    TRUE(report.stopped == (migrad_stop)(MIGRAD_STOP_TIME_LIMIT + _i) && isnan(report.upper));
    TRUE(migrad_policy_stages(policy) == report.iterations && (_i < 2 || calls >= 2));
    migrad_policy_destroy(
        solve(model, (migrad_solve_options){.horizon = report.iterations}, &whole));
    TRUE(whole.value == report.value && whole.vectors == report.vectors);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model);
}

TEST(terminal_values_continue_a_solve)
{
    migrad_pomdp *model = hard_pomdp();
    migrad_solve_report whole, continued;
    migrad_policy *two = solve(model, (migrad_solve_options){.horizon = 2}, &whole);
    migrad_policy_destroy(
        solve(model, (migrad_solve_options){.horizon = 1, .terminal = two, .time_limit = 1e-12},
              &continued));
    TRUE(continued.iterations == 0 && continued.value == whole.value);
    migrad_policy_destroy(
        solve(model, (migrad_solve_options){.horizon = 1, .terminal = two}, &continued));
    migrad_policy_destroy(solve(model, (migrad_solve_options){.horizon = 3}, &whole));
    NEAR(continued.value, whole.value, 1e-12);
    migrad_policy_destroy(two);
    migrad_pomdp_destroy(model);
}

TEST(no_discount_needs_a_horizon)
{
    static struct dense dense;
    migrad_pomdp *model = random_pomdp(1, 1, &dense);
    migrad_policy *policy;
    REFUSED(migrad_pomdp_solve(model, NULL, &policy, NULL, &error), "give a horizon");
    migrad_pomdp_destroy(model);
}
