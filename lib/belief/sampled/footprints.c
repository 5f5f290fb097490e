/* A camera that looks down sees a patch whose size follows its height, which only its poses tell.
 * So the grids and the tolerances follow the footprints that are in the log. */
#include "belief/sampled/sampled.h"

/* Footprints are tallied in this many steps to an octave, down from the widest that matters. */
enum { STEPS_PER_OCTAVE = 8, STEPS = 20 * STEPS_PER_OCTAVE };

/* This share of the swept ground is ignored at either end, which leaves out taking off. */
static const double OUTLYING = 0.1;

/* The log is tallied each time that it has grown by this ratio, and the grids are laid again if the
 * footprints are off by as much. That keeps the time for a reading flat. */
static const double RETALLY_RATIO = 1.25;

static double widest_that_matters(const struct sampled *sampled)
{
    double widest = 0;
    for (size_t i = 0; i < sampled->belief->options.sensor_count; i++) {
        if (has_footprint(sampled, &sampled->belief->models[i]))
            widest = fmax(widest, sampled->belief->models[i].scale);
    }
    return widest;
}

/* The radius that `share` of the swept ground was seen with, or with a wider one. */
static double quantile(const double swept[STEPS], double total, double share, double widest)
{
    int step = 0;
    for (double sum = swept[0]; sum < share * total && step + 1 < STEPS;)
        sum += swept[++step];
    return widest * exp2(-(double)step / STEPS_PER_OCTAVE);
}

/* A moving camera sweeps ground in proportion to its footprint's radius, so that is its weight. */
static struct footprints tally_log(const struct sampled *sampled, double widest)
{
    const migrad_belief *belief = sampled->belief;
    double swept[STEPS] = {0}, total = 0;
    for (size_t record = 0; record < belief->log.words.count;) {
        struct observation observation;
        record = migrad_belief_read(belief, record, &observation);
        const struct likelihood *model = &belief->models[observation.model];
        const double radius = fmin(likelihood_footprint(model, &observation.pose), widest);
        if (!has_footprint(sampled, model) || radius == 0)
            continue;
        swept[lround(fmin(STEPS_PER_OCTAVE * log2(widest / radius), STEPS - 1))] += radius;
        total += radius;
    }
    return total > 0 ? (struct footprints){quantile(swept, total, 1 - OUTLYING, widest),
                                           quantile(swept, total, OUTLYING, widest)}
                     : sampled->footprints;
}

/* A yes places a point within the footprint, and a few within half of it. */
static void set_tolerances(const struct sampled *sampled, size_t sensor)
{
    struct likelihood *model = &sampled->belief->models[sensor];
    const struct likelihood *given = &sampled->uses[sensor].given;
    if (model->model.reports != MIGRAD_SIGHTINGS)
        model->finest = fmin(given->finest, sampled->footprints.narrow / 2);
    model->coarsest = clamp(sampled->footprints.wide, model->finest, given->coarsest);
}

void migrad_footprints_adopt(struct sampled *sampled, struct footprints footprints)
{
    sampled->footprints = footprints;
    for (size_t i = 0; i < sampled->belief->options.sensor_count; i++) {
        if (has_footprint(sampled, &sampled->belief->models[i]))
            set_tolerances(sampled, i);
    }
    migrad_sampled_lay_grids_again(sampled);
}

static bool is_far_from(double radius, double other)
{
    return MAX(radius, other) > RETALLY_RATIO * MIN(radius, other);
}

static double growth_stage(size_t words)
{
    return floor(log1p((double)words) / log(RETALLY_RATIO));
}

void migrad_footprints_follow(struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    const double widest = widest_that_matters(sampled);
    if (widest == 0 ||
        growth_stage(belief->observations.at->record) == growth_stage(belief->log.words.count))
        return;
    const struct footprints now = tally_log(sampled, widest);
    if (!is_far_from(now.narrow, sampled->footprints.narrow) &&
        !is_far_from(now.wide, sampled->footprints.wide))
        return;
    migrad_footprints_adopt(sampled, now);
    migrad_sampled_refold(sampled);
    migrad_rounds_touch(sampled, &sampled->area);
}
