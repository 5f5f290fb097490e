#include "belief/sampled/sampled.h"

/* Deviations of the priors, in the log: on the range, and on the leak. */
static const double RANGE_PRIOR = 0.15, LEAK_PRIOR = M_LN2;

/* A common scale of the strengths is a rival to the range, and the chains find it for themselves.
 * This is its deviation while few points are known; later their mean pulls it towards 1. */
static const double SCALE_PRIOR = 0.3;

/* Nothing is learnt past these, in the log. A model that is further off is not this sensor's, and
 * the likelier cause is a prior that expects far too few points. */
static const double FURTHEST_RANGE = 3 * 0.15, FURTHEST_LEAK = 5 * M_LN2;

/* A step is taken if it gains this many nats and is at least this long, since each one costs a
 * rebuild. The first must also gain the log of the log's length, as in Schwarz's criterion. It is
 * at most this long, past which the expansion does not hold. */
static const double FIRST_GAIN = 4, LATER_GAIN = 0.7, LEAST_RANGE_STEP = 0.02,
                    LEAST_LEAK_STEP = 0.1, MOST_RANGE_STEP = 0.1, MOST_LEAK_STEP = 1,
                    MOST_SCALE_STEP = 0.5;

/* A place counts towards the dispersion once its predicted variance is this large, and for at most
 * this many times the present one. The dispersion is 1 unless it is this many standard errors
 * above that. An estimate is taken when it differs from the present one by this ratio and an error.
 */
static const double LEAST_VARIANCE = 0.5, MOST_MISFIT = 16, DOUBT = 4, DISPERSION_RATIO = 1.3;

enum { FEWEST_PLACES = 12 }; // for an estimate of the dispersion

/* Each new observation pays for weighing this many observations, and for more while the log is
 * short. A sweep counts as at least this long, and one more for each tile, since ending it has a
 * cost too. */
static const double SWEEP_PACE = 3, EARLY_PACE = 20000, EARLY_LOG = 1000, SHORTEST_SWEEP = 600;

/* About the phases of moves that every point gets after a step, and after a range or the prior on
 * strength has changed, which calls for splits and merges. */
static const double SETTLING_EFFORT = 30, REGROUPING_EFFORT = 150;

/* Tracing what a pose sees is charged as this many, which keeps learning among walls cheap. */
static const double RAYS_COST = 24;

/* After a step, it sweeps again at once, while that weighs no more than this many observations. */
static const double MOST_AT_ONCE = 2e5;
enum { MOST_STEPS = 8 };

/* The growth of the evidence between retrials: too little for two points to fit better than one. */
static const double RETRIAL_RATIO = 1.25;

/* In given ranges: where a retrial starts from, and how far apart the parts of one point may be. */
static const double RETRIED_RANGE = 1.15, CROWD_WIDTH = 1.4;

static double bounded(double step, double longest, double from, double furthest)
{
    return clamp(clamp(from + step, -furthest, furthest) - from, -longest, longest);
}

/* The best log posterior that the scale and the leak can give, to second order. */
struct optimum {
    double value, leak_step;
};

/* `drift` is the log of the leak over the given one. */
static struct optimum optimise(struct expansion sums, struct census census, double drift,
                               bool moves_leak)
{
    const double pull = census.points / (census.variance + square(ALIKE_SPREAD));
    sums.by_scale -= pull * census.mean;
    const double a = sums.scale_scale + 1 / square(SCALE_PRIOR) + pull, b = sums.scale_leak,
                 c = sums.leak_leak + 1 / square(LEAK_PRIOR) - b * b / a,
                 slope = sums.by_leak - drift / square(LEAK_PRIOR) - b * sums.by_scale / a;
    // the log of a rate that is too low by a factor moves as the log of that factor
    const double newton = slope / c, step = moves_leak
                                                ? bounded(newton > 0 ? log1p(newton) : newton,
                                                          MOST_LEAK_STEP, drift, FURTHEST_LEAK)
                                                : 0;
    const double scale_step = clamp(sums.by_scale / a, -MOST_SCALE_STEP, MOST_SCALE_STEP);
    return (struct optimum){sums.value + scale_step * (sums.by_scale - a * scale_step / 2) +
                                step * (slope - c * step / 2),
                            step};
}

static struct expansion expansion_at(const struct model_use *use, int range)
{
    const struct fit *fit = &use->fit;
    struct expansion sums = fit->ranges[range];
    if (!use->given.has_strength)
        sums.by_scale = sums.scale_scale = sums.scale_leak = 0;
    // where a sighting falls tells whether it is false far better than its frame's number does
    if (fit->expected_clutter > 0) {
        sums.by_leak = fit->clutter - fit->expected_clutter;
        sums.leak_leak = fit->expected_clutter;
        sums.scale_leak = 0;
    }
    return sums;
}

static bool step_model(const struct sampled *sampled, size_t sensor, struct census census)
{
    migrad_model *model = &sampled->belief->models[sensor].model;
    const struct model_use *use = &sampled->uses[sensor];
    census.points *= use->given.has_strength;
    if (sampled->belief->strength.alike == USUALLY_ALIKE)
        census.variance = MIN(census.variance, square(ALIKE_SPREAD));

    const migrad_model *given = &use->given.model;
    const double leak = rate_of(model, model->leak), stretch = log(model->range / given->range);
    const bool has_leak = leak > 0 && isfinite(leak);
    const double drift = has_leak ? log(leak / rate_of(given, given->leak)) : 0;
    struct optimum best[RANGES];
    for (int i = 0; i < RANGES; i++) {
        best[i] = optimise(expansion_at(use, i), census, drift, has_leak);
        best[i].value -= square((stretch + RANGE_STEP * (i - 1)) / RANGE_PRIOR) / 2;
    }
    // the peak of the parabola through the three, which bends at least as the prior does
    const double slope = (best[2].value - best[0].value) / (2 * RANGE_STEP),
                 bend =
                     fmax((2 * best[1].value - best[0].value - best[2].value) / square(RANGE_STEP),
                          1 / square(RANGE_PRIOR)),
                 peak = bounded(slope / bend, MOST_RANGE_STEP, stretch, FURTHEST_RANGE),
                 range_step = peak * (slope - bend * peak / 2) > LATER_GAIN ? peak : 0,
                 leak_step = best[1 + lround(clamp(range_step / RANGE_STEP, -1, 1))].leak_step;
    const double gain = best[1].value + square(stretch / RANGE_PRIOR) / 2 -
                        optimise(expansion_at(use, 1), census, drift, false).value +
                        range_step * (slope - bend * range_step / 2);
    // where places differ from the model by more than their weights allow for, a gain means less
    const double unexplained =
        fmax(use->fit.misfit / MAX(use->fit.places, FEWEST_PLACES) / use->dispersion, 1);
    if (!(gain / unexplained > (stretch == 0 && drift == 0
                                    ? fmax(FIRST_GAIN, log(sampled->learning.swept))
                                    : LATER_GAIN)) ||
        (fabs(range_step) < LEAST_RANGE_STEP && fabs(leak_step) < LEAST_LEAK_STEP))
        return false;
    model->range *= exp(range_step);
    if (has_leak)
        model->leak = model->reports == MIGRAD_YES_NO
                          ? MIN(-expm1(-leak * exp(leak_step)), 1 - 1e-9)
                          : leak * exp(leak_step);
    return true;
}

/* Repeats of one reading, or frames too close in time to be independent, make places differ from
 * their predictions by more than chance would. */
static bool step_dispersion(struct model_use *use)
{
    const struct fit *fit = &use->fit;
    if (fit->places < FEWEST_PLACES)
        return false;
    const double mean = fit->misfit / fit->places, error = sqrt(2 / fit->places);
    double dispersion = mean < 1 + DOUBT * error ? 1
                        : use->dispersion == 1   ? mean / (1 + error)
                                                 : mean;
    // sightings also come and go as things hide each other, which says nothing of their errors
    if (use->given.model.reports == MIGRAD_SIGHTINGS)
        dispersion = sqrt(dispersion);
    if (!(fabs(log(dispersion / use->dispersion)) >
          log(DISPERSION_RATIO) + (dispersion > 1 ? error : 0)))
        return false;
    use->dispersion = dispersion;
    return true;
}

static void restart_sweep(struct sampled *sampled)
{
    struct learning *learning = &sampled->learning;
    learning->place = learning->record = 0;
    learning->weighed = 0;
    learning->residual = (struct residual){0};
    for (size_t i = 0; i < sampled->belief->model_count; i++)
        sampled->uses[i].fit = (struct fit){0};
}

void migrad_learning_follow_edit(struct sampled *sampled, bool is_large)
{
    struct learning *learning = &sampled->learning;
    learning->place = MIN(learning->place, sampled->places.list.count);
    learning->record = 0;
    learning->residual = (struct residual){0};
    if (is_large)
        restart_sweep(sampled);
}

static void follow_models(struct sampled *sampled, double effort)
{
    migrad_factors_derive_all(sampled);
    migrad_sampled_refold(sampled);
    migrad_sampled_retotal(sampled);
    migrad_rounds_settle(sampled, effort);
}

/* Returns whether the models changed. */
static bool end_sweep(struct sampled *sampled)
{
    migrad_belief *belief = sampled->belief;
    struct learning *learning = &sampled->learning;
    learning->credit -=
        fmax(SHORTEST_SWEEP + (double)sampled->chains.tiles.count - learning->weighed, 0);
    learning->swept = learning->weighed;
    const struct census census = migrad_learning_take_census(sampled);
    bool has_changed = false, has_stretched = false;
    for (size_t i = 0; i < belief->options.sensor_count; i++) {
        struct model_use *use = &sampled->uses[i];
        const double range = belief->models[i].model.range;
        has_changed |= step_model(sampled, i, census);
        has_stretched |= belief->models[i].model.range != range;
        has_changed |= step_dispersion(use);
    }
    restart_sweep(sampled);
    // a wrong range would pass for odd strengths, so those wait until the models stand still
    if (has_changed)
        follow_models(sampled, has_stretched ? REGROUPING_EFFORT : SETTLING_EFFORT);
    else if (migrad_learning_step_spread(sampled, census))
        migrad_rounds_settle(sampled, REGROUPING_EFFORT);
    return has_changed;
}

/* Several points that are weak, or whose range is short, can pass for one, and chains that hold
 * them never call for the way back. So if points are crowded, learning starts again from the side
 * where there is no such trap. Returns whether it did. */
static bool retry(struct sampled *sampled)
{
    migrad_belief *belief = sampled->belief;
    struct learning *learning = &sampled->learning;
    const double triggers = sampled->error_squares[0];
    if (learning->observations > MOST_AT_ONCE / MOST_STEPS ||
        (learning->observations < RETRIAL_RATIO * learning->trial_observations &&
         triggers <= RETRIAL_RATIO * learning->trial_triggers))
        return false;
    learning->trial_observations = learning->observations;
    learning->trial_triggers = triggers;
    const bool is_weak = belief->strength.alike > 0 && belief->strength.centre < 0;
    bool has_changed = false;
    for (size_t i = 0; i < belief->options.sensor_count; i++) {
        migrad_model *model = &belief->models[i].model;
        const double given = sampled->uses[i].given.model.range, longer = RETRIED_RANGE * given,
                     sensed = has_footprint(sampled, &belief->models[i])
                                  ? MIN(given, sampled->footprints.wide)
                                  : given;
        // among walls, points are close by chance more often, and a rebuild costs far more
        if (model->reports == MIGRAD_YES_NO && sampled->uses[i].has_observed &&
            !belief->models[i].is_blocked &&
            migrad_learning_thin_crowds(sampled, CROWD_WIDTH * sensed,
                                        is_weak || model->range < given)) {
            model->range = fmax(model->range, longer);
            has_changed = true;
        }
    }
    if (!has_changed)
        return false;
    if (is_weak) {
        belief->strength = (struct strength){0, USUAL_SPREAD, USUALLY_ALIKE};
        migrad_thinning_tabulate(&sampled->thinning, &belief->strength);
    }
    restart_sweep(sampled);
    follow_models(sampled, REGROUPING_EFFORT);
    return true;
}

/* The place's sightings that the first bundle of chains takes for false. */
static double count_clutter(const struct sampled *sampled, const struct place *place)
{
    const struct factors *factors = &sampled->factors;
    double clutter = 0;
    for (uint32_t link = place->factor; link; link = factors->list.at[link - 1].next_in_place) {
        const struct factor *factor = &factors->list.at[link - 1];
        const double *totals = factors->totals.at + (link - 1) * sampled->chains.count,
                     share = factor_weight(sampled, factor) * factor->triggers / PACK;
        for (size_t chain = 0; factor->leak > 0 && chain < PACK; chain++)
            clutter += share * factor->leak / (factor->leak + MAX(totals[chain], 0));
    }
    return clutter;
}

static void end_place(struct sampled *sampled, const struct place *place, struct model_use *use)
{
    struct learning *learning = &sampled->learning;
    const struct residual residual = learning->residual;
    if (residual.variance >= LEAST_VARIANCE) {
        use->fit.misfit += fmin(place->weight * square(residual.surplus) / residual.variance,
                                MOST_MISFIT * use->dispersion);
        use->fit.places++;
    }
    if (use->given.model.reports == MIGRAD_SIGHTINGS)
        use->fit.clutter += count_clutter(sampled, place);
    learning->residual = (struct residual){0};
    learning->place++;
}

/* Weighs the next place's observations, as far as the credit goes. */
static void sweep_place(struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    struct learning *learning = &sampled->learning;
    const struct place *place = &sampled->places.list.at[learning->place];
    struct observation observation;
    struct sight sight;
    double eye[3] = {INFINITY};
    learning->record = learning->record ? learning->record : place->last;
    do {
        migrad_log_read(&belief->log, learning->record - 1, &observation);
        const struct likelihood *model = &belief->models[observation.model];
        struct model_use *use = &sampled->uses[observation.model];
        if (model == belief->failure) {
            learning->record = 0;
            break;
        }
        // rays cost more than the rest, so poses that are close share them
        if (model->is_blocked && distance(eye, observation.pose.position) > use->spacing / 2) {
            memcpy(eye, observation.pose.position, sizeof eye);
            struct likelihood longest = *model;
            longest.model.range *= exp(RANGE_STEP);
            trace_sight(&longest, &observation.pose, use->faint, &sight);
            learning->credit -= RAYS_COST;
        }
        SIMD_PICK(belief->options.isa, migrad_learning_expand)
        (sampled, &observation, &sight, observation_weight(sampled, place, observation.model),
         &use->fit, &learning->residual);
        learning->record = record_before(&belief->log, (uint32_t)learning->record);
        learning->weighed++;
    } while (--learning->credit > 0 && learning->record);
    if (!learning->record)
        end_place(sampled, place, &sampled->uses[observation.model]);
}

void migrad_learning_advance(struct sampled *sampled, size_t observations)
{
    const migrad_belief *belief = sampled->belief;
    struct learning *learning = &sampled->learning;
    if (belief->options.trust_model || !belief->options.sensors)
        return;
    learning->credit +=
        (double)observations * (SWEEP_PACE + EARLY_PACE / (EARLY_LOG + learning->swept));
    learning->observations += (double)observations;
    for (int steps = retry(sampled); learning->credit > 0 || steps;) {
        if (learning->place < sampled->places.list.count) {
            learning->credit = steps ? MOST_AT_ONCE : learning->credit;
            sweep_place(sampled);
            learning->credit = steps ? 0 : learning->credit;
        } else if (!end_sweep(sampled) || ++steps == MOST_STEPS ||
                   steps * learning->swept > MOST_AT_ONCE) {
            return;
        }
    }
}
