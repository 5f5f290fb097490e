#include "core/scalar.h"
#include "support/literal.h"
#include "support/rooms.h"

/* Of the area that evaluate() uses. */
static double area_height;

struct jet {
    double value, gradient[MIGRAD_AXES], hessian[MIGRAD_AXES * MIGRAD_AXES];
};

static struct jet evaluate(const migrad_model *model, migrad_pose pose, const double point[3])
{
    struct jet jet;
    migrad_space *space = make_space(8, area_height);
    OK(migrad_model_evaluate(model, space, &pose, point, 1, &jet.value, jet.gradient, jet.hessian,
                             &error));
    migrad_space_destroy(space);
    return jet;
}

static void check_derivatives(const migrad_model *model, migrad_pose pose, const double point[3])
{
    const struct jet jet = evaluate(model, pose, point);
    for (size_t a = 0; a < MIGRAD_AXES; a++) {
        const struct jet up = evaluate(model, nudged(pose, a, 1e-5), point),
                         down = evaluate(model, nudged(pose, a, -1e-5), point);
        NEAR(jet.gradient[a], (up.value - down.value) / 2e-5, 1e-7);
        for (size_t b = 0; b < MIGRAD_AXES; b++)
            NEAR(jet.hessian[MIGRAD_AXES * a + b], (up.gradient[b] - down.gradient[b]) / 2e-5,
                 1e-6);
    }
}

TEST_EACH(shapes_match_their_formulas_and_finite_differences, 48)
{
    struct random random = test_random(_i);
    const migrad_model model = random_model(&random, (migrad_shape)(_i % 4));
    migrad_pose pose = random_pose(&random, 4, _i % 8 < 4 ? 0 : 2);
    const double point[3] = {2, 1, 0};
    double slope;
    NEAR(evaluate(&model, pose, point).value,
         literal_chance(&model, distance(pose.position, point), &slope), 1e-14);
    pose.position_error = _i % 3 ? 0 : 0.3;
    check_derivatives(&model, pose, point);
}

TEST_EACH(a_position_error_averages_the_shape, 4)
{
    const migrad_model model = {sizeof model, (migrad_shape)_i, .range = 2, .steepness = 3};
    const double point[3] = {2.3, 0, 0};
    struct random random = test_random(_i);
    double mean = 0, slope;
    for (int i = 0; i < 100000; i++)
        mean += literal_chance(
                    &model, hypot(2.3 + 0.4 * random_normal(&random), 0.4 * random_normal(&random)),
                    &slope) /
                100000;
    NEAR(evaluate(&model, (migrad_pose){.position_error = 0.4}, point).value, mean, 0.015);
}

TEST(the_tip_of_a_cone_has_no_derivative)
{
    const struct jet jet = evaluate(&SENSOR, (migrad_pose){0}, (double[3]){0}), flat = {jet.value};
    NEAR(jet.value, 0.95 / (1 + exp(-2)), 1e-15);
    NEAR(relative_error(jet.hessian, flat.hessian, 16) +
             relative_error(jet.gradient, flat.gradient, 4),
         0, 0);
}

/* A Gaussian of σ = 1.25, times `*user_data`, with its gradient. */
static void bell(const migrad_pose *pose, const double *points, size_t count, double *shape,
                 double *gradient, double *hessian, void *user_data)
{
    TRUE(!hessian);
    for (size_t i = 0; i < count; i++) {
        shape[i] =
            *(double *)user_data * exp(-distance_squared(pose->position, points + 3 * i) / 3.125);
        for (size_t a = 0; gradient && a < 3; a++)
            gradient[MIGRAD_AXES * i + a] =
                shape[i] * (points[3 * i + a] - pose->position[a]) / 1.5625;
    }
}

TEST_EACH(a_callback_gets_the_derivatives_that_it_lacks, 2)
{
    double height = 1, chance;
    const migrad_model custom = {sizeof custom, MIGRAD_CUSTOM,    (uint32_t)_i,        5,
                                 .miss = 0.1,   .callback = bell, .user_data = &height};
    const migrad_pose pose = {{1, 2, 0.5}};
    const double near[3] = {2, 1, 0}, far[3] = {7, 2, 0};
    const struct jet got = evaluate(&custom, pose, near), wanted = evaluate(&FAILURE, pose, near);
    NEAR(got.value, wanted.value, 1e-15);
    NEAR(relative_error(got.gradient, wanted.gradient, 4), 0, 1e-8);
    NEAR(relative_error(got.hessian, wanted.hessian, 16), 0, 1e-5);
    TRUE(evaluate(&custom, pose, far).value == 0);
    height = NAN;
    migrad_space *space = make_space(8, 0);
    REFUSED(migrad_model_evaluate(&custom, space, &pose, near, 1, &chance, NULL, NULL, &error),
            "callback");
    migrad_space_destroy(space);
}

TEST_EACH(a_bad_model_is_refused_by_name, 7)
{
    static const struct {
        migrad_model model;
        const char *cause;
    } CASES[] = {
        {{.range = NAN}, "range"},
        {{.range = 1, .miss = 1.5}, "miss"},
        {{.range = 1, .leak = -0.1}, "leak"},
        {{.range = 1, .floor = 0.6, .miss = 0.6}, "more than 1"},
        {{.range = 1, .shape = MIGRAD_CUSTOM}, "callback"},
        {{.range = 1, .shape = 9}, "shape"},
        {{.range = 1, .field_of_view = 90}, "radians"},
    };
    migrad_model model = CASES[_i].model;
    model.size = sizeof model;
    migrad_space *space = make_space(8, 0);
    double chance;
    REFUSED(migrad_model_evaluate(&model, space, &(migrad_pose){0}, (double[3]){0}, 1, &chance,
                                  NULL, NULL, &error),
            CASES[_i].cause);
    migrad_space_destroy(space);
}

TEST_EACH(cameras_have_smooth_edges, 36)
{
    struct random random = test_random(_i);
    migrad_model model = random_model(&random, (migrad_shape)(_i % 3));
    model.looks = (migrad_look)(_i % 2);
    model.field_of_view = between(&random, 1.5, 3);
    migrad_pose pose = {
        {between(&random, 0, 1), between(&random, 0, 1), 1}, between(&random, -1, 1), 0.3};
    area_height = _i % 4 < 2 ? 0 : 4;
    check_derivatives(&model, pose, (double[]){2, 1, 0});
}

TEST(cameras_see_what_they_point_at)
{
    migrad_model camera = {sizeof camera, MIGRAD_GAUSSIAN, .range = 5, .field_of_view = M_PI / 2};
    const double point[3] = {3, 3, 0}, full = exp(-18.0 / 50);
    NEAR(evaluate(&camera, (migrad_pose){.heading = M_PI / 4}, point).value, full, 1e-3);
    NEAR(evaluate(&camera, (migrad_pose){.heading = 0}, point).value, full / 2, 1e-12);
    NEAR(evaluate(&camera, (migrad_pose){.heading = -0.5}, point).value, 0, 1e-3);
    camera.looks = MIGRAD_DOWN;
    const double low = evaluate(&camera, (migrad_pose){{0, 3, 2}}, point).value,
                 middle = evaluate(&camera, (migrad_pose){{0, 3, 5}}, point).value;
    TRUE(low < 0.01 && middle > 0.45 &&
         evaluate(&camera, (migrad_pose){{0, 3, 10}}, point).value < 0.15);
}

TEST(walls_block_a_model_unless_it_passes_through)
{
    migrad_space *space = make_rooms(0, 0);
    migrad_model model = SENSOR;
    const double points[] = {7, 5, 0, 3, 5, 0};
    double chance[2], gradient[8], hessian[32];
    OK(migrad_model_evaluate(&model, space, &(migrad_pose){{5, 5}}, points, 2, chance, gradient,
                             hessian, &error));
    TRUE(chance[0] == 0 && gradient[0] == 0 && hessian[5] == 0 && chance[1] == 0.475);
    model.through_walls = 1;
    OK(migrad_model_evaluate(&model, space, &(migrad_pose){{5, 5}}, points, 2, chance, NULL, NULL,
                             &error));
    TRUE(chance[0] == 0.475);
    migrad_space_destroy(space);
}
