#include "support/fixtures.h"

enum { COUNT = 60 };

TEST_EACH(a_reading_counts_once_however_often_or_late_it_arrives, 4)
{
    struct random random = test_random(_i);
    migrad_space *space = make_space(8, 0);
    const migrad_belief_options options = {
        .sensors = &SENSOR, .kind = MIGRAD_EXACT, .cells = {2, 2}};
    migrad_belief *tidy = make_belief(space, options), *messy = make_belief(space, options);
    migrad_reading readings[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        readings[i] = (migrad_reading){i % 2,           i / 2 % 3,
                                       1 + i / 6,       random_pose(&random, 8, 0),
                                       .exposure = 0.1, .detected = i % 7 ? MIGRAD_NO : MIGRAD_YES};
    OK(migrad_belief_update(tidy, readings, COUNT, &error));
    for (int i = 0; i < 400; i++) {
        migrad_reading batch[4];
        for (int j = 0; j < 4; j++)
            batch[j] = readings[random_below(&random, COUNT)];
        // a batch that is refused has not arrived
        batch[3].exposure = i % 2 ? -1 : 0.1;
        FAILS(migrad_belief_update(messy, batch, 4, &error),
              i % 2 ? MIGRAD_ERR_ARGUMENT : MIGRAD_OK, "");
        if (i == 5) {
            migrad_checkpoint checkpoint = {0};
            OK(migrad_belief_save(messy, &checkpoint, &error));
            OK(migrad_belief_restore(messy, &checkpoint, &error));
            free(checkpoint.bytes);
        }
    }
    TRUE(summary_of(messy).readings == COUNT);
    NEAR(summary_of(messy).entropy, summary_of(tidy).entropy, 1e-12);
    migrad_belief_destroy(tidy);
    migrad_belief_destroy(messy);
    migrad_space_destroy(space);
}
