/* A random exact belief and its literal twin, after the same random readings. */
#ifndef MIGRAD_TWINS_H
#define MIGRAD_TWINS_H

#include "support/fixtures.h"
#include "support/literal.h"

static inline migrad_belief *make_twins(const migrad_space *space, double height,
                                        migrad_belief_options options, struct random *random,
                                        struct literal_belief *twin)
{
    double prior[LITERAL_CELLS];
    twin->cells = options.centre_count;
    for (size_t cell = 0; cell < twin->cells; cell++) {
        memcpy(twin->centres[cell], random_pose(random, 8, height).position, sizeof *twin->centres);
        prior[cell] = between(random, 0.05, 0.6);
    }
    literal_prior(twin, prior, options.max_count ? options.max_count : twin->cells);
    options.kind = MIGRAD_EXACT;
    options.centres = twin->centres[0];
    options.prior = prior;

    migrad_belief *belief = make_belief(space, options);

    static const migrad_answer ANSWERS[] = {MIGRAD_UNKNOWN, MIGRAD_NO, MIGRAD_NO, MIGRAD_YES};
    migrad_reading readings[24];
    for (size_t i = 0; i < LENGTH(readings); i++) {
        migrad_reading *reading = &readings[i];
        *reading = (migrad_reading){.pose = random_pose(random, 8, 0),
                                    .exposure = i % 3 ? 0 : 0.4,
                                    .sensor = i % (options.sensor_count + !options.sensor_count)};
        reading->detected = ANSWERS[random_below(random, 4)];
        reading->failed = ANSWERS[random_below(random, reading->detected == MIGRAD_YES ? 3 : 4)];
        if (options.sensors && reading->failed != MIGRAD_YES)
            literal_update(twin, &options.sensors[reading->sensor], reading, reading->detected);
        if (options.failure)
            literal_update(twin, options.failure, reading, reading->failed);
    }
    OK(migrad_belief_update(belief, readings, 1, &error));
    OK(migrad_belief_update(belief, readings + 1, LENGTH(readings) - 1, &error));
    return belief;
}

#endif
