/* A camera that looks down from far below its range. */
#include "belief/sampled/sampled.h"
#include "support/fixtures.h"

enum { SIDE = 80, HEIGHT = 10, EXPECTED = 4 };
static const double FOOTPRINT = 5.77, RANGES_TRIED[] = {25, 50, 1000};

static migrad_model camera(double range)
{
    return (migrad_model){sizeof(migrad_model), .range = range, .steepness = 1,
                          .miss = 0.05,         .leak = 0.001,  .field_of_view = M_PI / 3,
                          .looks = MIGRAD_DOWN};
}

static migrad_belief *belief_for(const migrad_space *space, const migrad_model *sensor)
{
    return make_belief(space, (migrad_belief_options){.sensors = sensor, .expected = EXPECTED});
}

/* Flies the lanes at y = gap / 2, 3 gap / 2 and so on. */
static void mow(migrad_belief *belief, double height, int gap, const double *points, size_t count)
{
    struct random random = test_random(gap);
    for (int y = gap / 2; y < SIDE; y += gap) {
        for (int x = 0; x <= SIDE; x++) {
            const migrad_reading reading =
                sense(belief->given.sensors, belief->space, (migrad_pose){{x, y, height}}, points,
                      count, &random);
            OK(migrad_belief_update(belief, &reading, 1, &error));
        }
    }
}

static double unseen_at(const migrad_belief *belief, migrad_pose pose)
{
    struct pool pool = {0};
    void *memory = migrad_pool_take(&pool, belief->filter->survey_size(belief), 1);
    struct prospect prospect;
    OK(belief->filter->survey(belief, belief->models, &pose, NULL, 1, memory, &prospect, &error));
    migrad_pool_free(&pool);
    return prospect.unseen;
}

/* What the whole prior gives a camera at this height. */
static double unseen_at_first(double height)
{
    return 0.95 * M_PI * square(FOOTPRINT * height / HEIGHT) * EXPECTED / (SIDE * SIDE);
}

TEST_EACH(close_points_are_found_and_told_apart, 3)
{
    static const double POINTS[] = {21, 30, 0, 33, 33, 0, 24, 44, 0, 62, 9, 0};
    const migrad_model sensor = camera(RANGES_TRIED[_i]);
    migrad_space *space = make_space(SIDE, 0);
    migrad_belief *belief = belief_for(space, &sensor);
    mow(belief, HEIGHT, 4, POINTS, 4);
    const migrad_detection *found;
    TRUE(likely_detections(belief, &found) == 4);
    for (size_t i = 0; i < 4; i++) {
        double gap = INFINITY;
        for (size_t j = 0; j < 4; j++)
            gap = fmin(gap, distance(found[j].position, POINTS + 3 * i));
        TRUE(gap < 1.5);
    }
    NEAR(belief->models->finest, FOOTPRINT / 2, 0.2);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST_EACH(the_gaps_between_lanes_stay_unsearched, 3)
{
    migrad_model sensor = camera(RANGES_TRIED[_i]);
    sensor.leak = 1e-9;
    migrad_space *space = make_space(SIDE, 0);
    migrad_belief *belief = belief_for(space, &sensor);
    mow(belief, HEIGHT, 40, NULL, 0);
    migrad_unfound unfound = {sizeof unfound};
    OK(migrad_belief_unfound(belief, NULL, &unfound, &error));
    // many readings clear a little of the soft edge too
    NEAR(unfound.expected, EXPECTED * (1 - 2 * 1.12 * FOOTPRINT / 40), 0.06);
    NEAR(unseen_at(belief, (migrad_pose){{41, 35, HEIGHT}}) / unseen_at_first(HEIGHT), 1, 0.06);
    TRUE(unseen_at(belief, (migrad_pose){{41, 20, HEIGHT}}) < 0.02 * unseen_at_first(HEIGHT));
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST_EACH(a_survey_is_right_below_the_height_that_the_grids_are_for, 3)
{
    const migrad_model sensor = camera(RANGES_TRIED[_i]);
    migrad_space *space = make_space(SIDE, 0);
    migrad_belief *belief = belief_for(space, &sensor);
    for (int height = 1; height <= HEIGHT; height++)
        NEAR(unseen_at(belief, (migrad_pose){{30 + height, 40, height}}) / unseen_at_first(height),
             1, 0.08);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(the_grids_forget_a_take_off_and_survive_a_copy)
{
    const migrad_model sensor = camera(50);
    migrad_space *space = make_space(SIDE, 0);
    migrad_belief *belief = belief_for(space, &sensor), *copy;
    for (int i = 0; i < 20; i++)
        OK(migrad_belief_update(belief,
                                &(migrad_reading){.pose = {{5, 5, 0.5 * i}}, .detected = MIGRAD_NO},
                                1, &error));
    mow(belief, HEIGHT, 20, (double[]){40, 30, 0}, 1);
    const struct sampled *sampled = belief->state;
    NEAR(sampled->thinning.grid.side[0], FOOTPRINT / 8, 0.2);

    OK(migrad_belief_copy(belief, &copy, &error));
    TRUE(((struct sampled *)copy->state)->thinning.grid.count == sampled->thinning.grid.count);
    mow(belief, HEIGHT / 2.0, 8, (double[]){40, 30, 0}, 1);
    mow(copy, HEIGHT / 2.0, 8, (double[]){40, 30, 0}, 1);
    NEAR(sampled->thinning.grid.side[0], FOOTPRINT / 16, 0.1);
    const migrad_detection *found, *copied;
    TRUE(likely_detections(belief, &found) == 1 && likely_detections(copy, &copied) == 1);
    SAME(found->position, copied->position, 3);
    migrad_belief_destroy(belief);
    migrad_belief_destroy(copy);
    migrad_space_destroy(space);
}

TEST(places_factors_and_windows_follow_the_pose)
{
    const migrad_model sensor = camera(1000);
    migrad_space *space = make_space(SIDE, 0);
    migrad_belief *belief = belief_for(space, &sensor);
    for (int x = 20; x <= 60; x += 20)
        OK(migrad_belief_update(
            belief, &(migrad_reading){.pose = {{x, 40, HEIGHT}}, .detected = MIGRAD_YES}, 1,
            &error));
    const struct sampled *sampled = belief->state;
    TRUE(sampled->places.list.count == 3 && sampled->factors.list.count == 3);
    const struct box below = box_around((double[]){40, 45, 0}, 0),
                     aside = box_around((double[]){40, 55, 0}, 0);
    TRUE(migrad_factors_near(sampled, &below, SIZE_MAX, NULL) == 1);
    TRUE(migrad_factors_near(sampled, &aside, SIZE_MAX, NULL) == 0);
    TRUE(sampled->visits->windows[0].high[1] < 40 + 1.5 * FOOTPRINT);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}
