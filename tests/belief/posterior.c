/* The sampled posterior against the exact belief, and against formulas. */
#include "support/fixtures.h"

enum { SIDE = 32, CELLS = SIDE * SIDE };

/* The mass in each quarter of the area. */
static void quarters(const migrad_belief *belief, size_t side, double mass[4])
{
    static double marginals[4 * CELLS];
    OK(migrad_belief_marginals(belief, marginals, side * side, &error));
    memset(mass, 0, 4 * sizeof *mass);
    for (size_t cell = 0; cell < side * side; cell++)
        mass[2 * (cell % side) / side + 2 * cell / (side * side) * 2] += marginals[cell];
}

/* Cases vary the shape, the length of the log, a floor, linked hazards and the exposure. */
TEST_EACH(samples_agree_with_the_exact_belief_on_a_fine_grid, 12)
{
    struct random random = test_random(_i);
    migrad_model sensor = SENSOR;
    sensor.shape = (migrad_shape)(_i % 4);
    sensor.miss = 0.2;
    sensor.floor = _i == 4 ? 0.02 : 0;
    migrad_space *space = make_space(8, 0);
    const uint32_t side = _i == 11 ? 2 * SIDE : SIDE; // many sharp edges need a finer reference
    migrad_belief_options options = {.sensors = &sensor,
                                     .failure = _i == 5 ? &FAILURE : NULL,
                                     .cells = {side, side},
                                     .expected = 1,
                                     .max_count = 2,
                                     .samples = 1024,
                                     .trust_model = 1};
    migrad_belief *sampled = make_belief(space, options);
    options.kind = MIGRAD_EXACT;
    migrad_belief *exact = make_belief(space, options);
    const double truth[] = {2.6, 3.7, 0, 6.1, 5.2, 0};
    migrad_reading readings[120];
    const size_t count = _i < 4 ? 6 : _i < 8 ? 30 : 120;
    for (size_t i = 0; i < count; i++) {
        readings[i] = sense(&sensor, space, random_pose(&random, 8, 0), truth, 1 + _i % 2, &random);
        readings[i].exposure = _i == 6 ? 0.7 : 1;
        readings[i].failed = i % 5 ? MIGRAD_UNKNOWN : MIGRAD_NO;
    }
    OK(migrad_belief_update(sampled, readings, count, &error));
    OK(migrad_belief_update(exact, readings, count, &error));
    double got[4], wanted[4];
    quarters(sampled, side, got);
    quarters(exact, side, wanted);
    for (int i = 0; i < 4; i++)
        NEAR(got[i], wanted[i], 0.08);
    NEAR(summary_of(sampled).expected, summary_of(exact).expected, 0.08);
    migrad_belief_destroy(sampled);
    migrad_belief_destroy(exact);
    migrad_space_destroy(space);
}

/* With no bound on the count, readings act only nearby, and most of them by thinning. */
TEST_EACH(local_updates_agree_with_the_exact_belief, 3)
{
    struct random random = test_random(_i);
    const migrad_model sensor = {sizeof sensor,  (migrad_shape)_i, .range = _i ? 1 : 1.5,
                                 .steepness = 3, .miss = 0.2,      .leak = 0.02};
    migrad_space *space = make_space(16, 0);
    migrad_belief_options options = {
        .sensors = &sensor, .cells = {48, 48}, .expected = 0.1, .samples = 2048, .trust_model = 1};
    migrad_belief *sampled = make_belief(space, options);
    options.kind = MIGRAD_EXACT;
    options.max_count = 2;
    migrad_belief *exact = make_belief(space, options);
    migrad_reading readings[70];
    for (size_t i = 0; i < LENGTH(readings); i++) {
        readings[i] = sense(&sensor, space, random_pose(&random, i % 2 ? 16 : 7, 0),
                            (double[]){4.2, 3.7, 0}, 1, &random);
        OK(migrad_belief_update(sampled, &readings[i], 1, &error));
    }
    OK(migrad_belief_update(exact, readings, LENGTH(readings), &error));
    double got[4], wanted[4];
    quarters(sampled, 48, got);
    quarters(exact, 48, wanted);
    for (int i = 0; i < 4; i++)
        NEAR(got[i], wanted[i], 0.005 + 0.08 * wanted[i]);
    NEAR(summary_of(sampled).expected, summary_of(exact).expected, 0.05);
    migrad_belief_destroy(sampled);
    migrad_belief_destroy(exact);
    migrad_space_destroy(space);
}

/* The first area's cells are those of the intensity. In the second, they are interpolated. */
TEST_EACH(without_triggers_the_posterior_is_the_thinned_prior, 2)
{
    enum { ACROSS = 30, COUNT = ACROSS * ACROSS };
    const double side = _i ? 0.53 : 0.5;
    static double marginals[COUNT], prior[COUNT];
    for (size_t cell = 0; cell < COUNT; cell++)
        prior[cell] = (double)(cell % ACROSS);
    migrad_space *space = make_space(side * ACROSS, 0);
    migrad_belief *belief = make_belief(space, (migrad_belief_options){.sensors = &SENSOR,
                                                                       .cells = {ACROSS, ACROSS},
                                                                       .expected = 5,
                                                                       .prior = prior,
                                                                       .samples = 2048});
    const migrad_reading reading = reading_at(9, 7, false);
    OK(migrad_belief_update(belief, &reading, 1, &error));
    OK(migrad_belief_marginals(belief, marginals, COUNT, &error));
    double total = 0;
    for (size_t row = 0, cell = 0; row < ACROSS; row++) {
        for (size_t column = 0; column < ACROSS; column++, cell++) {
            const double mass = 5 * prior[cell] / (ACROSS * ACROSS * 14.5),
                         gap = hypot(side * (0.5 + (double)column) - 9,
                                     side * (0.5 + (double)row) - 7);
            const double left = mass * (1 - 0.95 / (1 + exp(gap - 2)));
            NEAR(marginals[cell], -expm1(-left), (_i ? 0.02 : 2e-3) * mass);
            total += left;
        }
    }
    NEAR(summary_of(belief).expected, total, 0.2);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(a_trigger_from_below_a_volume_moves_no_point_out_of_it)
{
    migrad_space *space = make_space(8, 8);
    migrad_belief *belief =
        make_belief(space, (migrad_belief_options){.sensors = &SENSOR, .expected = 20});
    const double before = summary_of(belief).expected;
    const migrad_reading reading = {.pose = {{4, 4, -6}}, .detected = MIGRAD_YES};
    OK(migrad_belief_update(belief, &reading, 1, &error));
    NEAR(summary_of(belief).expected, before + 0.7, 1);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

/* Cases are a steep logistic and two disks, which are nearly or wholly certain to fire. */
TEST_EACH(a_brief_reading_clears_what_the_model_says, 3)
{
    static double marginals[80 * 80];
    const migrad_model sensor = {sizeof sensor, _i ? MIGRAD_DISK : MIGRAD_LOGISTIC, .range = 1,
                                 .steepness = 30, .miss = _i == 2 ? 0.01 : 0};
    migrad_space *space = make_space(4, 0);
    migrad_belief *belief = make_belief(
        space, (migrad_belief_options){
                   .sensors = &sensor, .cells = {80, 80}, .expected = 16, .samples = 4096});
    const double before = summary_of(belief).expected;
    const migrad_reading reading = {.pose = {{2, 2}}, .exposure = 0.02, .detected = MIGRAD_NO};
    OK(migrad_belief_update(belief, &reading, 1, &error));
    OK(migrad_belief_marginals(belief, marginals, LENGTH(marginals), &error));
    double wanted = 0, left = 0;
    for (int ring = 0; ring < 2000; ring++) {
        const double radius = (ring + 0.5) / 1000,
                     quiet = _i ? (radius < 1 ? sensor.miss : 1) : 1 / (1 + exp(30 * (1 - radius)));
        wanted += 2 * M_PI * radius / 1000 * (1 - pow(quiet, reading.exposure));
    }
    for (size_t cell = 0; cell < LENGTH(marginals); cell++)
        left -= log1p(-marginals[cell]);
    NEAR(before - summary_of(belief).expected, wanted, 0.1 * wanted);
    NEAR(16 - left, wanted, 0.05 * wanted);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(each_of_a_thousand_triggers_in_one_batch_gets_its_point)
{
    enum { ACROSS = 32 };
    static migrad_reading readings[ACROSS * ACROSS];
    const migrad_model sensor = {sizeof sensor, .range = 1, .steepness = 8, .miss = 0.1};
    migrad_space *space = make_space(12 * ACROSS, 0);
    migrad_belief *belief =
        make_belief(space, (migrad_belief_options){.sensors = &sensor, .samples = 16});
    for (int row = 0; row < ACROSS; row++) {
        for (int column = 0; column < ACROSS; column++)
            readings[row * ACROSS + column] = reading_at(12 * column + 6, 12 * row + 6, true);
    }
    OK(migrad_belief_update(belief, readings, LENGTH(readings), &error));
    NEAR(summary_of(belief).expected, ACROSS * ACROSS + 1, 10);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}
