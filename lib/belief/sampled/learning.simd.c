#include "belief/sampled/rates.h"

/* No yes or no counts as less likely than this, so that it cannot decide everything. */
static const float LEAST_RATE = 1e-6F;

/* `points` is their part of each chain's total rate. Returns the residual. */
static struct residual expand(const struct observation *observation, migrad_report reports,
                              const float points[PACK], float leak, double weight,
                              struct expansion *sums)
{
    const float triggers = (float)observation->triggers;
    floats parts[8] = {{0}};
    for (size_t i = 0; i < PACK; i += WIDTH) {
        // `slope` and `information` are by the total rate
        const floats own = FLOATS(points + i), total = own + leak + LEAST_RATE;
        floats mean = total, variance = total, value, slope, information;
        if (reports == MIGRAD_YES_NO) {
            mean = floats_chance(total);
            variance = mean * (1 - mean);
            value =
                triggers > 0 ? floats_log(mean) : floats_max(-total, floats_all(logf(LEAST_RATE)));
            information = (1 - mean) / mean;
            slope = triggers > 0 ? information : floats_all(-1);
        } else {
            value = triggers * floats_log(total * (1 / MAX(triggers, 1))) + (triggers - total);
            information = 1 / total;
            slope = triggers * information - 1;
        }
        const floats terms[8] = {value,
                                 slope * own,
                                 slope * leak,
                                 information * own * own,
                                 information * own * leak,
                                 information * leak * leak,
                                 mean,
                                 variance};
        for (size_t term = 0; term < 8; term++)
            parts[term] += terms[term];
    }
    weight /= PACK;
    sums->value += weight * floats_sum(parts[0]);
    sums->by_scale += weight * floats_sum(parts[1]);
    sums->by_leak += weight * floats_sum(parts[2]);
    sums->scale_scale += weight * floats_sum(parts[3]);
    sums->scale_leak += weight * floats_sum(parts[4]);
    sums->leak_leak += weight * floats_sum(parts[5]);
    return (struct residual){triggers - floats_sum(parts[6]) / PACK, floats_sum(parts[7]) / PACK};
}

/* An observation at each range, and the points' part of each chain's total rate for it. */
struct tried_ranges {
    struct view views[RANGES];
    float points[RANGES][PACK];
};

static void add_points(void *context, const struct gathered *points)
{
    struct tried_ranges *tried = context;
    const struct view *views[RANGES];
    float rates[RANGES][GATHERED_ROWS * PACK], *rows[RANGES];
    for (int range = 0; range < RANGES; range++) {
        views[range] = &tried->views[range];
        rows[range] = rates[range];
    }
    SIMD_NAME(migrad_views_rates)(views, RANGES, points->packs, points->count / PACK, rows, NULL);
    for (size_t i = 0; i < points->count; i += WIDTH) {
        const floats strength =
            tried->views->model->has_strength ? FLOATS(points->strengths + i) : floats_all(1);
        for (int range = 0; range < RANGES; range++)
            FLOATS(tried->points[range] + i % PACK) += strength * FLOATS(rates[range] + i);
    }
}

void SIMD_NAME(migrad_learning_expand)(const struct sampled *sampled,
                                       const struct observation *observation,
                                       const struct sight *sight, double weight, struct fit *fit,
                                       struct residual *residual)
{
    const struct likelihood *model = &sampled->belief->models[observation->model];
    const migrad_pose *pose = &observation->pose;
    struct likelihood models[RANGES];
    struct tried_ranges tried;
    struct view *views = tried.views;
    for (int i = 0; i < RANGES; i++) {
        models[i] = *model;
        // a custom shape's range only bounds it
        if (model->model.shape != MIGRAD_CUSTOM)
            models[i].model.range *= exp(RANGE_STEP * (i - 1));
        migrad_view_init(&views[i], &models[i], pose, sight);
        view_expose(&views[i], observation->exposure);
    }
    const struct box box =
        sampled_felt(sampled, &models[RANGES - 1], pose, sampled->uses[observation->model].faint);
    const struct region region = migrad_chains_region(&sampled->chains, &box);
    memset(tried.points, 0, sizeof tried.points);
    gather_points(&sampled->chains, 0, &region, add_points, &tried);
    const float leak =
        (float)MIN(views->exposure * rate_of(&model->model, model->model.leak), 1e15);
    if (model->model.reports == MIGRAD_SIGHTINGS)
        fit->expected_clutter += weight * leak;
    for (int range = 0; range < RANGES; range++) {
        const struct residual own = expand(observation, model->model.reports, tried.points[range],
                                           leak, weight, &fit->ranges[range]);
        if (range == RANGES / 2) {
            residual->surplus += own.surplus;
            residual->variance += own.variance;
        }
    }
}
