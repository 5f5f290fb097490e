/* The single-precision path against the double-precision one, which shapes.c tests. */
#include "likelihood/sighting.h"
#include "likelihood/view.h"
#include "support/rooms.h"

enum { PACKS = 20, POINTS = PACKS * PACK };

static void cone(const migrad_pose *pose, const double *points, size_t count, double *shape,
                 double *gradient, double *hessian, void *user_data)
{
    (void)gradient, (void)hessian, (void)user_data;
    for (size_t i = 0; i < count; i++)
        shape[i] = fmax(0, 1 - distance(pose->position, points + 3 * i) / 3);
}

/* How many of some random points differ by more than `tolerance`. Every seventh lane is vacant. */
static int differences(const migrad_model *model, const migrad_space *space, migrad_isa isa,
                       const migrad_pose *pose, float exposure, double tolerance,
                       struct random *random)
{
    struct likelihood likelihood;
    struct sight sight = {.unit = 0};
    struct pack packs[PACKS];
    float got[POINTS];
    OK(migrad_likelihood_init(&likelihood, model, space, isa, &error));
    for (size_t i = 0; i < POINTS; i++) {
        for (int axis = 0; axis < 3; axis++)
            *PACKED(packs, i, axis) =
                !axis && i % 7 == 0 ? VACANT : (int32_t)random_below(random, LATTICE);
    }
    trace_sight(&likelihood, pose, 0.5, &sight);
    struct view view;
    migrad_view_init(&view, &likelihood, pose, &sight);
    view.exposure = exposure;
    OK((exposure == 1 ? SIMD_PICK(isa, migrad_view_chances)
                      : SIMD_PICK(isa, migrad_view_rates))(&view, packs, PACKS, got, &error));
    int count = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double at[3], wanted = 0;
        pack_position(space, packs, i, at);
        if (i % 7)
            OK(migrad_model_evaluate(model, space, pose, at, 1, &wanted, NULL, NULL, &error));
        wanted = exposure == 1 ? wanted : -exposure * log1p(-wanted);
        count += !(fabs(got[i] - wanted) <= tolerance * wanted + 1e-12);
    }
    return count;
}

/* Cases vary the shape, the height, a camera, the pose's error and the exposure, in UTM. */
TEST_EACH(a_view_gives_the_models_chances, 120)
{
    struct random random = test_random(_i);
    migrad_model model = random_model(&random, (migrad_shape)(_i % 5));
    model.callback = model.shape == MIGRAD_CUSTOM ? cone : NULL;
    model.floor *= _i % 2;
    model.field_of_view = _i % 4 ? 0 : 1.3;
    model.looks = _i % 8 ? MIGRAD_AHEAD : MIGRAD_DOWN;
    const double height = _i < 60 ? 0 : 3;
    migrad_space *space;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options),
                                                   {5e5, 54e5},
                                                   {5e5 + 8, 54e5 + 8, height}},
                           &space, &error));
    const migrad_pose pose = {{5e5 + between(&random, -1, 9), 54e5 + between(&random, -1, 9), 1},
                              between(&random, -3, 3),
                              0.4,
                              .position_error = _i % 7 ? 0 : 0.3};
    TRUE(!differences(&model, space, usable_isa(1 + _i % 3), &pose, _i % 11 ? 1 : 0.03F, 2e-4,
                      &random));
    migrad_space_destroy(space);
}

/* The totals of the factors rely on this, since they take a point out as they put it in. */
TEST_EACH(views_in_a_batch_give_the_bits_that_each_does_alone, 3)
{
    enum { VIEWS = 10 };
    const migrad_isa isa = usable_isa(1 + _i);
    const migrad_pose pose = {{4, 4, 1}, 1};
    struct random random = test_random(_i);
    migrad_space *space = make_space(8, 0);
    struct pack packs[PACKS] = {0};
    for (size_t i = 0; i < POINTS; i++) {
        for (int axis = 0; axis < 2; axis++)
            *PACKED(packs, i, axis) = (int32_t)random_below(&random, LATTICE);
    }
    struct likelihood models[VIEWS];
    struct view views[VIEWS];
    const struct view *batch[VIEWS];
    float alone[VIEWS][POINTS], together[VIEWS][POINTS], *rows[VIEWS];
    for (int i = 0; i < VIEWS; i++) {
        migrad_model model = random_model(&random, (migrad_shape)(i % 5));
        model.callback = model.shape == MIGRAD_CUSTOM ? cone : NULL;
        model.field_of_view = i % 2 ? 0 : 1.3;
        if (i % 3 == 0)
            model = (migrad_model){sizeof model, .range = 2, .reports = MIGRAD_COUNTS, .rate = 5};
        OK(migrad_likelihood_init(&models[i], &model, space, isa, &error));
        migrad_view_init(&views[i], &models[i], &pose, NULL);
        OK(SIMD_PICK(isa, migrad_view_rates)(&views[i], packs, PACKS, alone[i], &error));
        batch[i] = &views[i];
        rows[i] = together[i];
    }
    OK(SIMD_PICK(isa, migrad_views_rates)(batch, VIEWS, packs, PACKS, rows, &error));
    SAME(alone, together, VIEWS);
    migrad_space_destroy(space);
}

/* Cases are each set of parts that a sighting may have, with and without an error of the pose. */
TEST_EACH(a_view_weighs_a_sighting_by_its_density, 30)
{
    static const uint64_t PARTS[] = {MIGRAD_HAS_RANGE, MIGRAD_HAS_BEARING,
                                     MIGRAD_HAS_RANGE | MIGRAD_HAS_BEARING, MIGRAD_HAS_LOCATION,
                                     MIGRAD_HAS_LOCATION | MIGRAD_HAS_HEIGHT};
    const migrad_model model = {
        sizeof model,       .range = 3,         .miss = 0.3,          .reports = MIGRAD_SIGHTINGS,
        .range_error = 0.2, .range_share = 0.1, .bearing_error = 0.2, .location_error = 0.7};
    const migrad_sighting sighting = {sizeof sighting, PARTS[_i % 5], 2, 0.4, {5, 4, 1}};
    const migrad_pose pose = {{3, 4, 2}, 0.3, .position_error = _i % 2 ? 0.2 : 0};
    const migrad_isa isa = usable_isa(1 + _i % 3);
    migrad_space *space = make_space(8, 3);
    struct random random = test_random(_i);
    struct likelihood likelihood;
    struct pack packs[PACKS];
    struct view view;
    float got[POINTS];
    OK(migrad_likelihood_init(&likelihood, &model, space, isa, &error));
    for (size_t i = 0; i < (size_t)3 * POINTS; i++)
        *PACKED(packs, i / 3, i % 3) = (int32_t)random_below(&random, LATTICE);
    migrad_view_init(&view, &likelihood, &pose, NULL);
    const double unit = migrad_view_aim(&view, &sighting);
    OK(SIMD_PICK(isa, migrad_view_rates)(&view, packs, PACKS, got, &error));
    for (size_t i = 0; i < POINTS; i++) {
        double at[3], rate;
        pack_position(space, packs, i, at);
        OK(migrad_model_evaluate(&model, space, &pose, at, 1, &rate, NULL, NULL, &error));
        NEAR(got[i] / (unit * rate * migrad_sighting_density(&likelihood, &pose, &sighting, at)), 1,
             1e-4);
    }
    migrad_space_destroy(space);
}

TEST_EACH(a_fan_of_rays_hides_nearly_what_a_ray_to_each_point_does, 3)
{
    const migrad_model model = {sizeof model, .range = 20};
    migrad_space *space = make_rooms(0, 0);
    struct random random = test_random(_i);
    int count = 0;
    for (int i = 0; i < 40; i++) {
        const migrad_pose pose = random_pose(&random, 12, 0);
        count += differences(&model, space, usable_isa(1 + _i % 3), &pose, 1, 1e-5, &random);
    }
    TRUE(count < 40 * POINTS / 100);
    migrad_space_destroy(space);
}

/* Pixels that touch only at their corners are still a wall, on a map at any angle. */
TEST_EACH(no_ray_slips_through_a_diagonal_wall, 12)
{
    enum { SIDE = 200 };
    static int8_t pixels[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++)
        pixels[i][SIDE - 1 - i] = 100;
    const int quarters = _i / 3;
    const double yaw = quarters * M_PI / 4, along = 67.5, across = 68.5;
    migrad_space *space;
    OK(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options),
                                                   .occupancy = pixels[0], .width = SIDE,
                                                   .height = SIDE, .resolution = 1, .yaw = yaw},
                           &space, &error));
    const double eye[3] = {along * cos(yaw) - across * sin(yaw),
                           along * sin(yaw) + across * cos(yaw)};
    struct sight sight;
    SIMD_PICK(usable_isa(1 + _i % 3), migrad_sight_trace)(&sight, &space->floor, eye, 255);
    for (int ray = 0; ray < RAYS; ray++) {
        const double turn = (ray + 0.5) * 4 / RAYS, east = fabs(turn - 2) - 1;
        const double angle = atan2(copysign(1 - fabs(east), 2 - turn), east) - yaw,
                     depth = sight.depth[ray] * sight.unit, x = along + depth * cos(angle),
                     y = across + depth * sin(angle);
        NEAR(fmin(SIDE - x - y, fmin(x, y)), 0, 1.5);
    }
    migrad_space_destroy(space);
}
