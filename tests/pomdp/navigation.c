#include "support/pomdps.h"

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

TEST(a_passage_that_is_listed_twice_is_twice_as_likely)
{
    const migrad_place places[3] = {{0}};
    const migrad_passage passages[] = {{0, 0, 1}, {0, 0, 2}, {0, 0, 0}, {0, 0, 1}};
    const migrad_navigation task = {sizeof task,         places,     3, passages, 4, 2,
                                    (double[]){1, 0, 0}, .slip = 0.2};
    migrad_pomdp *model;
    migrad_pomdp_belief *belief;
    OK(migrad_navigation_build(&task, &model, &error));
    OK(migrad_pomdp_belief_create(model, NULL, &belief, &error));
    OK(migrad_pomdp_belief_update(belief, 0, MIGRAD_ANY, &error));
    NEAR(relative_error(migrad_pomdp_belief_get(belief), (double[]){0.4, 0.4, 0.2}, 3), 0, 1e-15);
    migrad_pomdp_belief_destroy(belief);
    migrad_pomdp_destroy(model);
}
