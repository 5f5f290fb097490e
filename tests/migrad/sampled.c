#include "support/fixtures.h"

static migrad_information evaluate(const migrad_belief *events, const migrad_belief *hazards,
                                   const migrad_robot *robots, size_t count, double *gradient)
{
    migrad_controller *controller;
    migrad_information information = {sizeof information, gradient};
    OK(migrad_controller_create(NULL, &controller, &error));
    OK(migrad_controller_evaluate(controller, events, hazards, robots, count, &information,
                                  &error));
    migrad_controller_destroy(controller);
    return information;
}

static migrad_belief *after_readings(const migrad_space *space, migrad_belief_options options,
                                     double side)
{
    migrad_belief *belief = make_belief(space, options);
    struct random random = test_random(3);
    for (int i = 0; i < 25; i++) {
        const migrad_reading reading =
            sense(&SENSOR, space, random_pose(&random, side, 0), (double[]){3, 4, 0}, 1, &random);
        OK(migrad_belief_update(belief, &reading, 1, &error));
    }
    return belief;
}

TEST(sampled_information_agrees_with_exact)
{
    migrad_space *space = make_space(8, 0);
    migrad_belief_options options = {.sensors = &SENSOR,
                                     .cells = {32, 32},
                                     .expected = 1,
                                     .max_count = 2,
                                     .samples = 4096,
                                     .trust_model = 1};
    migrad_belief *sampled = after_readings(space, options, 8);
    options.kind = MIGRAD_EXACT;
    migrad_belief *exact = after_readings(space, options, 8);
    const migrad_robot robots[] = {{.pose = {{2, 2}}}, {.pose = {{5, 5}}}, {.pose = {{4, 7}}}};
    double got[12], wanted[12];
    const double value = evaluate(exact, NULL, robots, 3, wanted).value;
    NEAR(evaluate(sampled, NULL, robots, 3, got).value, value, 0.06 * value);
    NEAR(relative_error(got, wanted, 12), 0, 0.15);
    migrad_belief_destroy(sampled);
    migrad_belief_destroy(exact);
    migrad_space_destroy(space);
}

TEST(far_groups_add_up_and_a_crowd_is_approximate)
{
    migrad_space *space = make_space(100, 0);
    migrad_belief *events =
        make_belief(space, (migrad_belief_options){.sensors = &SENSOR, .expected = 50});
    migrad_belief *hazards =
        make_belief(space, (migrad_belief_options){.failure = &FAILURE, .expected = 20});
    migrad_robot robots[12];
    double all[48], half[24];
    for (int i = 0; i < 12; i++)
        robots[i] = (migrad_robot){.pose = {{10 + i + (i < 6 ? 0 : 60), 50 + i % 2}}};
    const migrad_information whole = evaluate(events, hazards, robots, 12, all);
    NEAR(whole.value,
         evaluate(events, hazards, robots + 6, 6, NULL).value +
             evaluate(events, hazards, robots, 6, half).value,
         1e-13);
    SAME(all, half, 24);
    robots[6].pose.position[0] = 16;
    TRUE(!whole.approximate && evaluate(events, hazards, robots, 12, all).approximate == 7);
    migrad_belief_destroy(events);
    migrad_belief_destroy(hazards);
    migrad_space_destroy(space);
}

TEST_EACH(the_field_is_one_robots_information_at_each_cell, 2)
{
    migrad_space *space = make_space(24, 0);
    const migrad_belief_options options = {.sensors = &SENSOR,
                                           .kind = (migrad_belief_kind)_i,
                                           .cells = {4, 4},
                                           .expected = 3,
                                           .samples = 8192};
    migrad_belief *events = after_readings(space, options, 8);
    migrad_belief *hazards = make_belief(space, (migrad_belief_options){.failure = &FAILURE,
                                                                        .kind = options.kind,
                                                                        .cells = {3, 3},
                                                                        .expected = 4,
                                                                        .samples = 8192});
    migrad_controller *controller;
    double field[100], risk[100], wanted[100];
    migrad_robot robot = {0};
    OK(migrad_controller_create(NULL, &controller, &error));
    OK(migrad_controller_field(controller, events, hazards, &robot, (uint32_t[]){10, 10, 0}, field,
                               risk, &error));
    for (int row = 0; row < 10; row++) {
        for (int column = 0; column < 10; column++) {
            robot.pose = (migrad_pose){{1.2 + 2.4 * column, 1.2 + 2.4 * row}};
            wanted[10 * row + column] = evaluate(events, hazards, &robot, 1, NULL).value;
        }
    }
    NEAR(relative_error(field, wanted, 100), 0, _i ? 1e-12 : 0.15);
    if (!_i) // away from the edges, the risk is that of a Poisson process
        NEAR(risk[55], -expm1(-4.0 / 576 * 0.9 * 2 * M_PI * 1.25 * 1.25), 1e-3);
    migrad_controller_destroy(controller);
    migrad_belief_destroy(events);
    migrad_belief_destroy(hazards);
    migrad_space_destroy(space);
}

/* Cases are cells that lie far apart, and a sensor that reaches far past the one that sets the
 * grid. */
TEST_EACH(the_risk_of_a_poisson_prior_is_even_over_a_large_field, 2)
{
    const double side = _i ? 200 : 600;
    const migrad_model sensor = {sizeof sensor, .range = _i ? 0.5 : 2};
    const migrad_model failure = {sizeof failure, MIGRAD_GAUSSIAN, .range = _i ? 8 : 1.25};
    migrad_space *space = make_space(side, 0);
    migrad_belief *linked = make_belief(
        space, (migrad_belief_options){.sensors = &sensor, .failure = &failure, .expected = 20});
    migrad_controller *controller;
    double risk[16];
    OK(migrad_controller_create(NULL, &controller, &error));
    OK(migrad_controller_field(controller, linked, NULL, &(migrad_robot){0}, (uint32_t[]){4, 4, 0},
                               NULL, risk, &error));
    const double wanted = -expm1(-20 / (side * side) * 2 * M_PI * failure.range * failure.range);
    for (int cell = 0; cell < 16; cell++)
        NEAR(risk[cell], wanted, 0.015 * wanted);
    migrad_controller_destroy(controller);
    migrad_belief_destroy(linked);
    migrad_space_destroy(space);
}
