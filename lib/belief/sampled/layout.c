/* A sampled belief's grids. Every length follows from the models' scales, or their footprints. */
#include "belief/sampled/sampled.h"
#include "core/status.h"

#include <string.h>

enum {
    DEFAULT_SAMPLES = 128,
    MAX_SAMPLES = 1 << 14,
    MAX_POINTS = 1 << 24,
    MAX_HEADS = 1 << 21,
    MAX_DEFAULT_CELLS = 1 << 22
};

/* The time to draw, move and cluster the points of one tile grows with the square of their number.
 */
enum { MAX_IN_TILE = 512 };

/* The radius of a footprint takes this many cells, which resolves its soft edge. But the thinning
 * takes no more than so many for that, which is 16 MB. */
enum { CELLS_PER_FOOTPRINT = 8, MAX_FOOTPRINT_CELLS = 1 << 22 };

/* A camera's range says little of how much it sees, so it gets this many tiles across the area. */
enum { TILES_UNDER_CAMERAS = 8 };

/* In scales: the side of a place. Failures have no weights, so theirs only index the log. */
static const double PLACE_SIDE = 0.5, FAILURE_PLACE_SIDE = 2;

/* It is at most this many cores of an inverse square, whose nearest reading would drown the rest.
 */
static const double PLACE_CORES = 4;

/* In a model's spacings, which follow its steepness. Counts are precise, so they merge less. */
static const double MERGE = 1.6, MERGE_AT_EDGES = 0.7, MERGE_COUNTS = 1.3;

/* Likewise, in the length over which an inverse square is smooth. */
static const double MERGE_CORES = 0.7;

/* Plain Bayes allows for no error of the model, so counts then merge this much less again. */
static const double MERGE_TRUSTED = 0.2;

/* A factor ignores a strong point where that adds less than this share of the leak. */
static const double BESIDE_LEAK = 0.1, BESIDE_BACKGROUND = 0.01;

static double shortest_scale(const migrad_belief *belief)
{
    double scale = INFINITY;
    for (size_t i = 0; i < belief->model_count; i++)
        scale = MIN(scale, belief->models[i].scale);
    return scale;
}

migrad_status migrad_sampled_defaults(migrad_belief *belief, migrad_error *error)
{
    migrad_belief_options *options = &belief->options;
    if (options->centres || options->map_prior || options->refine_count)
        return FIELD(
            "kind",
            REFUSE(error, "refinement, a list of cells and a prior per map need an exact belief"));
    if (options->samples > MAX_SAMPLES)
        return FIELD("samples",
                     FAIL(error, MIGRAD_ERR_LIMIT, "the limit is %d samples", MAX_SAMPLES));
    options->samples =
        options->samples ? PACK * divide_up(options->samples, PACK) : DEFAULT_SAMPLES;
    if (!options->cells[0] && (options->prior || options->probability > 0))
        return FIELD("prior", REFUSE(error, "a prior for each cell needs `cells`"));
    if (!options->cells[0]) {
        const struct grid grid = migrad_grid_of_side(belief->space, belief->space->dimensions,
                                                     shortest_scale(belief) / 4, MAX_DEFAULT_CELLS);
        for (int axis = 0; axis < grid.dimensions; axis++)
            options->cells[axis] = (uint32_t)grid.cells[axis];
    }
    if (options->expected == 0 && options->probability == 0 && !options->prior)
        options->expected = 1;
    return MIGRAD_OK;
}

static double spacing_for(const struct likelihood *likelihood)
{
    const migrad_model *model = &likelihood->model;
    double share = model->shape == MIGRAD_DISK     ? 1.0 / 12
                   : model->shape == MIGRAD_CUSTOM ? 1.0 / 24
                                                   : 1.0 / 4;
    if (model->shape == MIGRAD_LOGISTIC)
        share = clamp(0.5 / (model->steepness * model->range), 1.0 / 8, share);
    if (likelihood->is_camera)
        share = MIN(share, clamp(model->field_of_view / 16, 1.0 / 32, 1.0 / 8));
    return likelihood->scale * (likelihood->is_blocked ? MIN(share, 1.0 / 8) : share);
}

double migrad_sampled_spacing(const struct sampled *sampled, size_t model, double footprint)
{
    const double spacing = sampled->uses[model].spacing;
    return footprint > 0 && has_footprint(sampled, &sampled->belief->models[model])
               ? fmin(spacing, footprint / CELLS_PER_FOOTPRINT)
               : spacing;
}

double migrad_sampled_place_side(const struct sampled *sampled,
                                 const struct observation *observation)
{
    const struct likelihood *given = &sampled->uses[observation->model].given;
    if (&sampled->belief->models[observation->model] == sampled->belief->failure)
        return FAILURE_PLACE_SIDE * given->scale;
    // it halves by whole steps, so that poses of about one height share their places
    const int halvings = ilogb(given->scale / scale_from(sampled, given, &observation->pose));
    return fmin(ldexp(PLACE_SIDE * given->scale, -halvings),
                given->model.shape == MIGRAD_INVERSE_SQUARE ? PLACE_CORES * given->model.range
                                                            : INFINITY);
}

double migrad_sampled_merge_radius(const struct sampled *sampled,
                                   const struct observation *observation, double counts)
{
    const struct model_use *use = &sampled->uses[observation->model];
    const migrad_model *model = &use->given.model;
    const double spacing = migrad_sampled_spacing(
        sampled, observation->model, likelihood_footprint(&use->given, &observation->pose));
    if (model->reports != MIGRAD_COUNTS)
        return spacing * (likelihood_has_edges(&use->given) ? MERGE_AT_EDGES : MERGE);
    // an inverse square is smooth over its core, over its height, and over the way to the
    // nearest weak point that the counts allow
    const double *at = observation->pose.position,
                 height = at[2] - clamp(at[2], sampled->area.low[2], sampled->area.high[2]),
                 weak = square(sampled->typical) / sampled->strong,
                 excess = (counts + 2 * sqrt(counts) + 1) / observation->exposure - model->leak,
                 nearest = sqrt(weak * model->rate / MAX(excess, model->leak / 2));
    return (model->shape == MIGRAD_INVERSE_SQUARE
                ? fmax(hypot(model->range, height), nearest) * MERGE_CORES
                : spacing * (likelihood_has_edges(&use->given) ? MERGE_AT_EDGES : MERGE_COUNTS)) *
           (sampled->belief->options.trust_model ? MERGE_TRUSTED : 1);
}

static struct model_use use_of(const struct sampled *sampled, const struct likelihood *model)
{
    // shares are set for the default prior on strength, whose strong points are e times the typical
    const bool has_strength = model->has_strength, counts = model->model.reports == MIGRAD_COUNTS;
    const double strong = has_strength ? MAX(sampled->strong / M_E, 1) : 1,
                 beside = (counts ? BESIDE_BACKGROUND : BESIDE_LEAK) * model->model.leak /
                          (strong * likelihood_peak(model) + 1e-300),
                 faint = counts ? FAINT : FAINT / strong,
                 cutoff = clamp(beside, MIN(LEAST_CUTOFF, faint), faint);
    return (struct model_use){*model, spacing_for(model), sampled->is_global ? 0 : cutoff,
                              counts ? cutoff : faint, 1};
}

/* A coarse cell is an odd number of the thinning's cells across, so that one is in its middle. */
static migrad_status lay_grids(struct sampled *sampled, double spacing, migrad_error *error)
{
    const migrad_space *space = sampled->belief->space;
    const double across = sampled->belief->models->model.shape == MIGRAD_GAUSSIAN ? 5 : 3;
    const struct grid *coarse = &sampled->coarse;
    sampled->coarse = migrad_grid_of_side(space, sampled->dimensions, across * spacing,
                                          (size_t)(MAX_CELLS / pow(across, sampled->dimensions)));
    if (MAX(coarse->side[0], coarse->side[1]) > 2 * across * spacing)
        return FIELD(sampled->belief->options.sensors ? "sensors" : "failure",
                     FAIL(error, MIGRAD_ERR_LIMIT,
                          "the area is past the limit for a range of %g: it would need over %d "
                          "cells of side %g",
                          sampled->scale, MAX_CELLS, 2 * spacing));
    uint32_t cells[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        sampled->cells_per_coarse[axis] =
            (size_t)MIN(ceil(coarse->side[axis] / spacing - 1e-6), across) | 1;
        if (axis < sampled->dimensions &&
            coarse->cells[axis] * sampled->cells_per_coarse[axis] < STENCIL)
            sampled->cells_per_coarse[axis] = STENCIL | 1;
        if (axis < sampled->dimensions)
            cells[axis] = (uint32_t)(coarse->cells[axis] * sampled->cells_per_coarse[axis]);
    }
    sampled->thinning.stride = cells[0] + PACK - 1;
    return migrad_grid_init(&sampled->thinning.grid, space, cells, error);
}

/* The thinning's, where cameras that look down have this footprint. */
static double grid_spacing(const struct sampled *sampled, double footprint)
{
    const double *low = sampled->area.low, *high = sampled->area.high,
                 least = CELLS_PER_FOOTPRINT *
                         sqrt((high[0] - low[0]) * (high[1] - low[1]) / MAX_FOOTPRINT_CELLS);
    double spacing = INFINITY;
    for (size_t i = 0; i < sampled->belief->model_count; i++)
        spacing = fmin(spacing, migrad_sampled_spacing(sampled, i, MAX(footprint, least)));
    // in a volume, this takes under a third of the cells and moves an edge by about 1% of the range
    return spacing * (sampled->dimensions == 3 ? 1.5 : 1);
}

void migrad_sampled_lay_grids_again(struct sampled *sampled)
{
    const double footprint = sampled->footprints.narrow > 0 ? sampled->footprints.narrow : INFINITY;
    sampled->scale = MIN(shortest_scale(sampled->belief), 2 * footprint);
    lay_grids(sampled, grid_spacing(sampled, footprint), NULL); // it fits, since the finest did
    migrad_thinning_lay(&sampled->thinning, sampled->belief->space);
    if (sampled->coarse_mass)
        memset(sampled->coarse_mass, 0, sampled->coarse.count * sizeof *sampled->coarse_mass);
    migrad_sampled_weigh_coarse_cells(sampled);
}

static double tile_side(const struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    const double *low = sampled->area.low, *high = sampled->area.high;
    double side = 3 * sampled->scale, most = INFINITY;
    for (size_t i = 0; i < belief->model_count; i++) {
        side = fmax(side, migrad_likelihood_reach(&belief->models[i], FAINT, 0));
        if (has_footprint(sampled, &belief->models[i]))
            most = MAX(high[0] - low[0], high[1] - low[1]) / TILES_UNDER_CAMERAS;
    }
    return MIN(side, most);
}

migrad_status migrad_sampled_lay_out(struct sampled *sampled, migrad_error *error)
{
    const migrad_belief *belief = sampled->belief;
    const migrad_space *space = belief->space;
    sampled->is_global = belief->options.max_count < UINT64_MAX;
    sampled->typical = exp(belief->strength.centre);
    sampled->strong = sampled->typical * exp(2 * belief->strength.spread);
    for (size_t i = 0; i < belief->model_count; i++)
        sampled->is_global |= belief->models[i].model.floor > 0;
    for (size_t i = 0; i < belief->model_count; i++) {
        const struct likelihood *model = &belief->models[i];
        sampled->uses[i] = use_of(sampled, model);
        sampled->thinning.is_sharp |= model->model.shape == MIGRAD_DISK;
    }
    sampled->scale = shortest_scale(belief);
    sampled->dimensions = belief->prior.grid.dimensions;
    memcpy(sampled->area.low, space->min, sizeof space->min);
    memcpy(sampled->area.high, space->max, sizeof space->max);
    sampled->area.high[2] = sampled->dimensions == 3 ? space->max[2] : space->min[2];
    TRY(lay_grids(sampled, grid_spacing(sampled, 0), error));
    sampled->chains.space = space;
    sampled->chains.count = belief->options.samples;
    sampled->chains.tiles = migrad_grid_of_side(space, sampled->dimensions, tile_side(sampled),
                                                MAX_HEADS / (sampled->chains.count / PACK));
    if (belief->prior.total * (double)sampled->chains.count > MAX_POINTS)
        return FIELD("expected",
                     FAIL(error, MIGRAD_ERR_LIMIT,
                          "%g expected points times %zu samples is past the limit of %d",
                          belief->prior.total, sampled->chains.count, MAX_POINTS));
    return MIGRAD_OK;
}

migrad_status migrad_sampled_check_density(const struct sampled *sampled, migrad_error *error)
{
    const struct grid *tiles = &sampled->chains.tiles;
    double most = sampled->belief->prior.total / (double)tiles->count;
    if (sampled->coarse_mass && sampled->belief->prior.total > MAX_IN_TILE) {
        double *masses = calloc(tiles->count, sizeof *masses), centre[3];
        if (!masses)
            return NO_MEMORY(error, "the belief");
        for (size_t cell = 0; cell < sampled->coarse.count; cell++) {
            grid_centre(&sampled->coarse, cell, centre);
            most = fmax(most, masses[grid_cell(tiles, centre)] += sampled->coarse_mass[cell]);
        }
        free(masses);
    }
    if (most > MAX_IN_TILE)
        return FIELD("expected", FAIL(error, MIGRAD_ERR_LIMIT,
                                      "the prior expects %.0f points within a sensor's reach (%.3g "
                                      "by %.3g), past the limit of %d",
                                      most, tiles->side[0], tiles->side[1], MAX_IN_TILE));
    return MIGRAD_OK;
}

void migrad_sampled_weigh_coarse_cells(struct sampled *sampled)
{
    const struct prior *prior = &sampled->belief->prior;
    const struct grid *coarse = &sampled->coarse;
    for (size_t cell = 0; sampled->coarse_mass && cell < prior->grid.count; cell++) {
        if (prior->weights[cell] == 0)
            continue;
        double centre[3], low[3], high[3];
        grid_centre(&prior->grid, cell, centre);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = centre[axis] - prior->grid.side[axis] / 2;
            high[axis] = centre[axis] + prior->grid.side[axis] / 2;
        }
        const struct window window = grid_window(coarse, low, high, 0);
        EACH_CELL(whole, coarse, window) {
            const size_t place[3] = {x, y, z};
            double mass = prior_mass(prior, cell);
            for (int axis = 0; axis < (sampled->dimensions == 3 ? 3 : 2); axis++) {
                const double start =
                    grid_middle(coarse, axis, place[axis]) - coarse->side[axis] / 2;
                mass *=
                    fmax(MIN(high[axis], start + coarse->side[axis]) - MAX(low[axis], start), 0) *
                    prior->grid.per_side[axis];
            }
            sampled->coarse_mass[whole] += mass;
        }
    }
}
