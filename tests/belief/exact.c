#include "support/twins.h"

static const migrad_model DISK = {sizeof DISK, MIGRAD_DISK, .range = 0.6};
static const uint32_t FINER[] = {8, 8, 0, 16, 16, 0};

TEST_EACH(filters_match_literal_bayes, 36)
{
    static struct literal_belief twin;
    struct random random = test_random(_i);
    const migrad_model sensors[2] = {random_model(&random, (migrad_shape)(_i % 4)),
                                     random_model(&random, MIGRAD_LOGISTIC)};
    const migrad_model failure = random_model(&random, MIGRAD_GAUSSIAN);
    migrad_space *space = make_space(8, 2);
    migrad_belief *belief =
        make_twins(space, 2,
                   (migrad_belief_options){.sensors = _i % 3 ? sensors : NULL,
                                           .sensor_count = 2,
                                           .failure = _i % 3 < 2 ? &failure : NULL,
                                           .isa = usable_isa(1 + _i / 12),
                                           .centre_count = 1 + random_below(&random, 12),
                                           .max_count = random_below(&random, 6)},
                   &random, &twin);
    double marginals[LITERAL_CELLS], entropy = 0;
    OK(migrad_belief_marginals(belief, marginals, twin.cells, &error));
    for (size_t cell = 0; cell < twin.cells; cell++)
        NEAR(marginals[cell], literal_marginal(&twin, cell), 1e-12);
    for (size_t map = 0; map < (size_t)1 << twin.cells; map++)
        entropy -= twin.weight[map] > 0 ? twin.weight[map] * log(twin.weight[map]) : 0;
    NEAR(summary_of(belief).entropy, entropy, 1e-11);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

static double only_pairs_with_cell_3(const uint32_t *cells, size_t count, void *user_data)
{
    return count == 2 && (cells[0] == 3 || cells[1] == 3) ? *(double *)user_data : 0;
}

TEST(priors_per_map_and_certain_cells)
{
    migrad_space *space = make_space(8, 0);
    double weight = 5, marginals[4];
    migrad_belief_options options = {sizeof options,
                                     &SENSOR,
                                     .kind = MIGRAD_EXACT,
                                     .cells = {2, 2},
                                     .map_prior = only_pairs_with_cell_3,
                                     .user_data = &weight};
    migrad_belief *belief = make_belief(space, options);
    OK(migrad_belief_marginals(belief, marginals, 4, &error));
    NEAR(relative_error(marginals, (double[]){1 / 3.0, 1 / 3.0, 1 / 3.0, 1}, 4), 0, 1e-15);
    migrad_belief_destroy(belief);
    weight = 0;
    REFUSED(migrad_belief_create(space, &options, &belief, &error), "every map");

    options.map_prior = NULL;
    options.prior = (double[]){0, 1, 0.25, 1};
    belief = make_belief(space, options);
    OK(migrad_belief_marginals(belief, marginals, 4, &error));
    NEAR(relative_error(marginals, options.prior, 4), 0, 1e-15);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(a_million_readings_lose_no_map)
{
    enum { BATCH = 1000 };
    static migrad_reading readings[BATCH];
    migrad_space *space = make_space(8, 0);
    migrad_belief *belief = make_belief(
        space, (migrad_belief_options){.sensors = &SENSOR, .kind = MIGRAD_EXACT, .cells = {1, 1}});
    double marginal;
    for (int batch = 0; batch < 1000; batch++) {
        for (int i = 0; i < BATCH; i++)
            readings[i] = reading_at(4, 4, batch >= 500);
        OK(migrad_belief_update(belief, readings, BATCH, &error));
        OK(migrad_belief_marginals(belief, &marginal, 1, &error));
        TRUE(batch != 499 || marginal == 0);
    }
    TRUE(marginal == 1 && summary_of(belief).readings == 1000000);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(a_refused_update_changes_nothing)
{
    migrad_space *space = make_space(8, 0);
    migrad_belief *belief = make_belief(
        space, (migrad_belief_options){.sensors = &DISK, .kind = MIGRAD_EXACT, .cells = {2, 2}});
    double before[4], after[4];
    migrad_reading batch[2] = {reading_at(2, 2, false)};
    OK(migrad_belief_update(belief, batch, 1, &error));
    OK(migrad_belief_marginals(belief, before, 4, &error));
    batch[0] = reading_at(6, 6, true);
    batch[1] = reading_at(2, 2, true);
    FAILS(migrad_belief_update(belief, batch, 2, &error), MIGRAD_ERR_IMPOSSIBLE, "rules");
    batch[1] = reading_at(NAN, 2, true);
    REFUSED(migrad_belief_update(belief, batch, 2, &error), "reading 1: the position");
    batch[1] = reading_at(500, 2, false);
    REFUSED(migrad_belief_update(belief, batch, 2, &error), "far outside");
    batch[1] = (migrad_reading){.detected = (migrad_answer) true};
    REFUSED(migrad_belief_update(belief, batch, 2, &error), "MIGRAD_YES");
    batch[1] = (migrad_reading){.detected = MIGRAD_YES, .failed = MIGRAD_YES};
    FAILS(migrad_belief_update(belief, batch, 2, &error), MIGRAD_ERR_IMPOSSIBLE, "failed");
    batch[1] = (migrad_reading){.sensor = 1};
    REFUSED(migrad_belief_update(belief, batch, 2, &error), "sensor 1");
    OK(migrad_belief_marginals(belief, after, 4, &error));
    SAME(before, after, 4);
    TRUE(summary_of(belief).readings == 1);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(bad_beliefs_are_refused)
{
    migrad_space *space = make_space(8, 0);
    migrad_belief *belief;
    migrad_belief_options options = {sizeof options, &SENSOR, .kind = MIGRAD_EXACT,
                                     .cells = {16, 16}};
    FAILS(migrad_belief_create(space, &options, &belief, &error), MIGRAD_ERR_LIMIT,
          "too many for memory");
    options.cells[0] = options.cells[1] = 2;
    options.expected = 5;
    REFUSED(migrad_belief_create(space, &options, &belief, &error), "more cells");
    options.expected = 0;
    options.probability = NAN;
    REFUSED(migrad_belief_create(space, &options, &belief, &error), "outside [0, 1]");
    options.sensors = NULL;
    REFUSED(migrad_belief_create(space, &options, &belief, &error), "needs a sensor");
    migrad_space_destroy(space);
}

static void observe(migrad_belief *belief, const migrad_space *space, const double *truth,
                    double low, double high, int count, struct random *random)
{
    for (int i = 0; i < count; i++) {
        const migrad_pose pose = {{between(random, low, high), between(random, low, high)}};
        const migrad_reading reading = sense(&SENSOR, space, pose, truth, 2, random);
        OK(migrad_belief_update(belief, &reading, 1, &error));
    }
}

TEST_EACH(refinement_recovers_from_a_coarse_grid_that_fits_badly, 3)
{
    const double truth[] = {7.5, 8.5, 0, 12.5, 3.5, 0}; // at corners of the coarse cells
    struct random random = test_random(_i);
    migrad_space *space = make_space(16, 0);
    migrad_belief *belief = make_belief(space, (migrad_belief_options){.sensors = &SENSOR,
                                                                       .kind = MIGRAD_EXACT,
                                                                       .cells = {4, 4},
                                                                       .max_count = 4,
                                                                       .refine = FINER,
                                                                       .refine_count = 2}),
                  *copy;
    observe(belief, space, truth, 0, 16, 6000, &random);
    OK(migrad_belief_copy(belief, &copy, &error));
    double marginals[256], copied[256];
    for (int i = 0; i < 2; i++) {
        struct random same = random;
        observe(i ? copy : belief, space, truth, 0, 16, 2000, &same);
        OK(migrad_belief_marginals(i ? copy : belief, i ? copied : marginals, 256, &error));
    }
    SAME(marginals, copied, 256);
    for (int cell = 0; cell < 256; cell++)
        NEAR(marginals[cell], cell == 8 * 16 + 7 || cell == 3 * 16 + 12, 0.1);
    migrad_belief_destroy(copy);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}

TEST(an_impossible_reading_reopens_what_was_pruned)
{
    migrad_space *space = make_space(8, 0);
    migrad_belief *belief = make_belief(space, (migrad_belief_options){.sensors = &DISK,
                                                                       .kind = MIGRAD_EXACT,
                                                                       .cells = {1, 1},
                                                                       .refine = FINER,
                                                                       .refine_count = 1,
                                                                       .refined_maps = 1});
    const migrad_reading empty = reading_at(4, 4, false),
                         far[] = {reading_at(0.5, 0.5, true), reading_at(7.5, 6.5, true)};
    const migrad_detection *found;
    size_t count;
    OK(migrad_belief_update(belief, &empty, 1, &error));
    TRUE(summary_of(belief).cell_count == 64 && summary_of(belief).hypotheses == 1);
    OK(migrad_belief_update(belief, far, 2, &error));
    OK(migrad_belief_detect(belief, &found, &count, &error));
    TRUE(count == 2 && found[0].probability == 1 &&
         found[0].position[0] + found[1].position[0] == 8);
    const uint64_t ids = found[0].id * found[1].id;
    const migrad_reading contradiction = reading_at(0.5, 0.5, false);
    FAILS(migrad_belief_update(belief, &contradiction, 1, &error), MIGRAD_ERR_IMPOSSIBLE, "rules");
    OK(migrad_belief_detect(belief, &found, &count, &error));
    TRUE(count == 2 && found[0].id * found[1].id == ids);
    migrad_belief_destroy(belief);
    migrad_space_destroy(space);
}
