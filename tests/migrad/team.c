#include "support/twins.h"

enum { MOST = 16 * MIGRAD_AXES };

struct fixture {
    migrad_space *space;
    migrad_belief *events, *hazards;
    migrad_robot robots[16];
    size_t count;
    migrad_controller_options control;
};

struct result {
    double value, gradient[MOST], hessian[MOST * MOST];
    uint64_t approximate;
};

static void evaluate(const struct fixture *f, bool hessian, struct result *result)
{
    migrad_controller *controller;
    migrad_controller_options options = f->control;
    options.size = sizeof options;
    migrad_information information = {sizeof information, result->gradient,
                                      hessian ? result->hessian : NULL};
    OK(migrad_controller_create(&options, &controller, &error));
    OK(migrad_controller_evaluate(controller, f->events, f->hazards, f->robots, f->count,
                                  &information, &error));
    result->value = information.value;
    result->approximate = information.approximate;
    migrad_controller_destroy(controller);
}

static void finish(struct fixture *f)
{
    migrad_belief_destroy(f->events);
    migrad_belief_destroy(f->hazards);
    migrad_space_destroy(f->space);
}

static void check_differences(struct fixture *f, const struct result *result)
{
    static struct result up, down;
    const size_t parameters = f->count * MIGRAD_AXES;
    for (size_t i = 0; i < parameters; i++) {
        migrad_pose *pose = &f->robots[i / MIGRAD_AXES].pose;
        const migrad_pose kept = *pose;
        *pose = nudged(kept, i % MIGRAD_AXES, 1e-5);
        evaluate(f, false, &up);
        *pose = nudged(kept, i % MIGRAD_AXES, -1e-5);
        evaluate(f, false, &down);
        *pose = kept;
        NEAR(result->gradient[i], (up.value - down.value) / 2e-5, 1e-8);
        for (size_t j = 0; j < parameters; j++)
            NEAR(result->hessian[i * parameters + j], (up.gradient[j] - down.gradient[j]) / 2e-5,
                 1e-7);
    }
}

/* Cases vary the hazards (none, apart, linked), the objective, the team, the dimensions and the
 * instructions. */
TEST_EACH(the_kernel_matches_eq_13_and_finite_differences, 90)
{
    static struct literal_belief events, hazards;
    static struct result result;
    struct random random = test_random(_i);
    const int kind = _i % 3;
    const double height = _i % 7 < 3 ? 2 : 0;
    const migrad_isa isa = usable_isa(1 + _i / 30);
    const migrad_model sensors[2] = {random_model(&random, (migrad_shape)(_i % 4)),
                                     random_model(&random, MIGRAD_LOGISTIC)};
    const migrad_model failure = random_model(&random, MIGRAD_GAUSSIAN);
    struct fixture f = {make_space(8, height), .count = 1 + (size_t)_i % 5,
                        .control.objective = (migrad_objective)(_i % 2)};
    f.events = make_twins(f.space, height,
                          (migrad_belief_options){.sensors = sensors,
                                                  .sensor_count = 2,
                                                  .failure = kind == 2 ? &failure : NULL,
                                                  .isa = isa,
                                                  .centre_count = 5,
                                                  .max_count = 2 + (size_t)_i % 4},
                          &random, &events);
    if (kind == 1)
        f.hazards = make_twins(f.space, height,
                               (migrad_belief_options){.failure = &failure, .centre_count = 3},
                               &random, &hazards);
    for (size_t i = 0; i < f.count; i++)
        f.robots[i] = (migrad_robot){.sensor = i % 2, .pose = random_pose(&random, 8, height)};

    const struct literal_belief *const twins[] = {NULL, &hazards, &events};
    double gradient[MOST];
    const double wanted =
        literal_information(&(struct literal_team){&events, twins[kind], sensors, &failure,
                                                   f.robots, f.count, f.control.objective},
                            gradient);
    evaluate(&f, true, &result);
    NEAR(result.value, wanted, 1e-13);
    for (size_t i = 0; i < f.count * MIGRAD_AXES; i++)
        NEAR(result.gradient[i], gradient[i], 1e-13);
    check_differences(&f, &result);
    finish(&f);
}

static struct fixture on_grids(const migrad_model *sensor, const migrad_model *failure,
                               uint32_t side, size_t count)
{
    struct fixture f = {make_space(16, 0), .count = count};
    f.events = make_belief(
        f.space,
        (migrad_belief_options){.sensors = sensor, .kind = MIGRAD_EXACT, .cells = {side, side}});
    f.hazards = make_belief(f.space, (migrad_belief_options){.failure = failure,
                                                             .kind = MIGRAD_EXACT,
                                                             .cells = {side, side},
                                                             .expected = 1});
    struct random random = test_random(0);
    for (size_t i = 0; i < count; i++)
        f.robots[i].pose = random_pose(&random, 16, 0);
    return f;
}

TEST_EACH(threads_do_not_change_a_bit, 2)
{
    static struct result one, three;
    struct fixture f = on_grids(&SENSOR, &FAILURE, 4, 3);
    f.control.objective = (migrad_objective)_i;
    evaluate(&f, true, &one);
    f.control.threads = 3;
    evaluate(&f, true, &three);
    TRUE(one.value > 0.01);
    SAME(&one, &three, 1);
    finish(&f);
}

TEST_EACH(certain_triggers_on_a_cell_centre_stay_finite, 16)
{
    static struct result result;
    const migrad_model certain = {sizeof certain, (migrad_shape)(_i % 4), .range = 1,
                                  .steepness = 1e4, .miss = _i >= 8};
    struct fixture f = on_grids(&certain, &certain, 2, 2);
    f.control.objective = (migrad_objective)(_i / 4 % 2);
    f.robots[0].pose = f.robots[1].pose = (migrad_pose){{4, 4}};
    evaluate(&f, true, &result);
    TRUE(_i >= 8 ? result.value == 0 : result.value > 0.2 && result.value < 0.7);
    NEAR(relative_error(result.hessian, result.hessian, 64) +
             relative_error(result.gradient, result.gradient, 8),
         0, 0);
    finish(&f);
}

TEST(lost_robots_count_for_nothing)
{
    static struct result two, three;
    struct fixture f = on_grids(&SENSOR, &FAILURE, 2, 2);
    evaluate(&f, false, &two);
    f.robots[f.count++] = (migrad_robot){.state = MIGRAD_ROBOT_LOST, .pose = {{NAN}}};
    evaluate(&f, false, &three);
    SAME(&two, &three, 1);
    f.robots[0].state = f.robots[1].state = MIGRAD_ROBOT_LOST;
    evaluate(&f, true, &three);
    TRUE(three.value == 0 && three.gradient[0] == 0 && three.hessian[0] == 0);
    finish(&f);
}

TEST(a_large_team_is_approximated_and_says_so)
{
    static struct result twelve, thirteen;
    struct fixture f = on_grids(&SENSOR, &FAILURE, 3, 12);
    evaluate(&f, false, &twelve);
    f.robots[f.count++].pose.position[0] = -100; // it sees nothing
    evaluate(&f, true, &thirteen);
    TRUE(!twelve.approximate && thirteen.approximate == 13);
    NEAR(thirteen.value, twelve.value, 0.03 * twelve.value);
    NEAR(relative_error(thirteen.gradient, twelve.gradient, 48), 0, 0.1);
    finish(&f);
}

TEST(the_controller_follows_eq_15_inside_the_area)
{
    struct fixture f = on_grids(&SENSOR, &FAILURE, 2, 2);
    migrad_controller *controller;
    migrad_pose next[2];
    double gradient[8];
    migrad_information information = {sizeof information, gradient};
    f.robots[1].pose = (migrad_pose){{-1, 3}};
    OK(migrad_controller_create(NULL, &controller, &error));
    OK(migrad_controller_step(controller, f.events, f.hazards, f.robots, 2, next, &information,
                              &error));
    for (int axis = 0; axis < 2; axis++)
        NEAR(next[0].position[axis] - f.robots[0].pose.position[axis],
             0.1 * gradient[axis] / (hypot(gradient[0], gradient[1]) + 1e-10), 1e-14);
    TRUE(next[1].position[0] == 0);
    f.robots[0].pose.position[1] = NAN;
    REFUSED(
        migrad_controller_step(controller, f.events, f.hazards, f.robots, 2, next, NULL, &error),
        "robot 0");
    REFUSED(
        migrad_controller_step(controller, f.hazards, f.events, f.robots, 2, next, NULL, &error),
        "has a sensor");
    migrad_controller_destroy(controller);
    finish(&f);
}
