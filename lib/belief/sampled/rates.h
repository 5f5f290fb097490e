/* What a view makes of the chains' points, for the vector code. */
#ifndef MIGRAD_BELIEF_RATES_H
#define MIGRAD_BELIEF_RATES_H

#include "belief/sampled/region.h"
#include "belief/sampled/sampled.h"

enum { GATHERED_ROWS = 8 };

/* Some of a bundle's points. A tile's layers are sparse, so those that matter are closed up into
 * rows, each point in its chain's lane, to be weighed together. */
struct gathered {
    size_t count; // of the lanes in all its rows
    struct pack packs[GATHERED_ROWS];
    float strengths[GATHERED_ROWS * PACK];
    struct layer *layers[GATHERED_ROWS * PACK]; // NULL in a vacant lane
};

/* Calls `take` for the points in a region, a few rows at a time. It may remove them. */
INLINE void gather_points(const struct chains *chains, size_t first, const struct region *region,
                          void (*take)(void *context, const struct gathered *points), void *context)
{
    const struct bundle *bundle = &chains->bundles[first / PACK];
    struct gathered points;
    uint8_t filled[PACK] = {0};
    points.count = 0;
    EACH_LAYER(layer, chains, bundle, *region) {
        for (unsigned lanes = lanes_in_region(&layer->points, region); lanes; lanes &= lanes - 1) {
            const size_t lane = (size_t)__builtin_ctz(lanes), row = filled[lane]++;
            if (row * PACK == points.count) {
                memset(&points.packs[row], VACANT, sizeof *points.packs);
                memset(points.strengths + points.count, 0, PACK * sizeof(float));
                memset(points.layers + points.count, 0, PACK * sizeof(struct layer *));
                points.count += PACK;
            }
            for (int axis = 0; axis < 3; axis++)
                points.packs[row].at[axis][lane] = layer->points.at[axis][lane];
            points.strengths[row * PACK + lane] = layer->strength[lane];
            points.layers[row * PACK + lane] = layer;
        }
        if (points.count == (size_t)GATHERED_ROWS * PACK) {
            take(context, &points);
            points.count = 0;
            memset(filled, 0, sizeof filled);
        }
    }
    if (points.count)
        take(context, &points);
}

/* Writes each point's part of a view's total rate. `strengths` is NULL if they do not matter. */
INLINE void point_rates(const struct view *view, const struct pack *packs, const float *strengths,
                        size_t count, float *rates)
{
    SIMD_NAME(migrad_view_rates)(view, packs, count / PACK, rates, NULL);
    for (size_t i = 0; strengths && i < count; i += WIDTH)
        FLOATS(rates + i) *= FLOATS(strengths + i);
}

/* Turns the rates of a factor's view into its own. A sighting's tails never end, so they are cut at
 * its region. */
INLINE void finish_rates(const struct factor *factor, const struct pack *packs,
                         const float *strengths, size_t count, float *rates)
{
    for (size_t i = 0; factor->has_strength && i < count; i += WIDTH)
        FLOATS(rates + i) *= FLOATS(strengths + i);
    for (size_t i = 0; factor->sighting.has && i < count; i += WIDTH)
        FLOATS(rates + i) = floats_where(is_in_region(&packs[i / PACK], i % PACK, &factor->region),
                                         FLOATS(rates + i));
}

/* Writes each point's part of a factor's total rate. */
INLINE void factor_rates(const struct factor *factor, const struct pack *packs,
                         const float *strengths, size_t count, float *rates)
{
    point_rates(&factor->view, packs, NULL, count, rates);
    finish_rates(factor, packs, strengths, count, rates);
}

/* A total below this share of the usual one is what rounding has left of 0. */
static const float NO_RATE = 1e-11F;

/* The first pass of log_triggers(): a yes is only as likely as at least one trigger. */
INLINE void saturate(const struct factor *factor, float *totals, size_t count)
{
    const bool saturates = factor->view.model->model.reports == MIGRAD_YES_NO;
    for (size_t i = 0; saturates && i < count; i += WIDTH)
        FLOATS(totals + i) = floats_chance(FLOATS(totals + i));
}

INLINE void take_logs(const struct factor *factor, float *totals, size_t count)
{
    const floats least = floats_all(NO_RATE * factor->usual);
    const float unit = factor->view.model->model.reports == MIGRAD_YES_NO ? 1 : 1 / factor->usual;
    for (size_t i = 0; i < count; i += WIDTH)
        FLOATS(totals + i) = floats_log(floats_max(FLOATS(totals + i), least) * unit);
}

/* Turns `count` of a factor's total rates into the log-likelihood of one trigger, up to a constant.
 * Two short passes overlap better than one long one. */
INLINE void log_triggers(const struct factor *factor, float *totals, size_t count)
{
    saturate(factor, totals, count);
    take_logs(factor, totals, count);
}

#endif
