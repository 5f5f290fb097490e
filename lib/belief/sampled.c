/* Setting a sampled belief up. Every length follows from the models' ranges. */
#include "belief/sampled.h"

#include "core/status.h"

#include <string.h>

enum {
    DEFAULT_SAMPLES = 128,
    MAX_SAMPLES = 1 << 14,
    MAX_POINTS = 1 << 24,
    MAX_HEADS = 1 << 21,
    MAX_DEFAULT_CELLS = 1 << 22
};

static double shortest_range(const migrad_belief *belief)
{
    double range = INFINITY;
    for (size_t i = 0; i < belief->model_count; i++)
        range = MIN(range, belief->models[i].model.range);
    return range;
}

migrad_status migrad_sampled_defaults(migrad_belief *belief, migrad_error *error)
{
    migrad_belief_options *options = &belief->options;
    if (options->centres || options->map_prior || options->refine_count)
        return REFUSE(error,
                      "refinement, a list of cells and a prior per map need an exact belief");
    if (options->samples > MAX_SAMPLES)
        return FAIL(error, MIGRAD_ERR_LIMIT, "the limit is %d samples", MAX_SAMPLES);
    options->samples =
        options->samples ? PACK * divide_up(options->samples, PACK) : DEFAULT_SAMPLES;
    if (!options->cells[0] && (options->prior || options->probability > 0))
        return REFUSE(error, "a prior for each cell needs `cells`");
    if (!options->cells[0]) {
        const struct grid grid = migrad_grid_of_side(belief->space, belief->space->dimensions,
                                                     shortest_range(belief) / 4, MAX_DEFAULT_CELLS);
        for (int axis = 0; axis < grid.dimensions; axis++)
            options->cells[axis] = (uint32_t)grid.cells[axis];
    }
    if (options->expected == 0 && options->probability == 0 && !options->prior)
        options->expected = 1;
    return MIGRAD_OK;
}

/* The spacing at which a model's logarithm interpolates well. */
static double spacing_for(const migrad_model *model)
{
    if (model->shape == MIGRAD_LOGISTIC)
        return clamp(0.5 / model->steepness, model->range / 8, model->range / 4);
    return model->range / (model->shape == MIGRAD_DISK     ? 12
                           : model->shape == MIGRAD_CUSTOM ? 24
                                                           : 4);
}

/* A plot is an odd number of the intensity's cells across, so that one is in its middle. */
static migrad_status lay_grids(struct sampled *sampled, double spacing, migrad_error *error)
{
    const migrad_space *space = sampled->belief->space;
    const double across = sampled->belief->models->model.shape == MIGRAD_GAUSSIAN ? 5 : 3;
    const struct grid *plots = &sampled->plots;
    sampled->plots = migrad_grid_of_side(space, sampled->dimensions, across * spacing,
                                         (size_t)(MAX_CELLS / pow(across, sampled->dimensions)));
    if (MAX(plots->side[0], plots->side[1]) > 2 * across * spacing)
        return FAIL(
            error, MIGRAD_ERR_LIMIT,
            "the area is past the limit for a range of %g: it would need over %d cells of side %g",
            sampled->range, MAX_CELLS, 2 * spacing);
    uint32_t cells[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        sampled->cells_per_plot[axis] =
            (size_t)MIN(ceil(plots->side[axis] / spacing - 1e-6), across) | 1;
        if (axis < sampled->dimensions)
            cells[axis] = (uint32_t)(plots->cells[axis] * sampled->cells_per_plot[axis]);
    }
    return migrad_grid_init(&sampled->intensity.grid, space, cells, error);
}

static migrad_status lay_out(struct sampled *sampled, migrad_error *error)
{
    const migrad_belief *belief = sampled->belief;
    const migrad_space *space = belief->space;
    double spacing = INFINITY, reach = 0;
    sampled->is_global = belief->options.max_count < UINT64_MAX;
    for (const struct likelihood *model = belief->models;
         model < belief->models + belief->model_count; model++) {
        spacing = fmin(spacing, spacing_for(&model->model));
        if (model->is_camera || model->is_blocked)
            spacing = fmin(spacing, model->model.range *
                                        (model->is_camera ? clamp(model->model.field_of_view / 16,
                                                                  1.0 / 32, 1.0 / 8)
                                                          : 1.0 / 8));
        reach = fmax(reach, migrad_likelihood_reach(model, FAINT, 0));
        sampled->is_global |= model->model.floor > 0;
        sampled->intensity.is_sharp |= model->model.shape == MIGRAD_DISK;
    }
    // in a volume, this takes under a third of the cells and moves an edge by about 1% of the range
    spacing *= belief->prior.grid.dimensions == 3 ? 1.5 : 1;
    sampled->range = shortest_range(belief);
    sampled->dimensions = belief->prior.grid.dimensions;
    memcpy(sampled->area.low, space->min, sizeof space->min);
    memcpy(sampled->area.high, space->max, sizeof space->max);
    sampled->area.high[2] = sampled->dimensions == 3 ? space->max[2] : space->min[2];
    TRY(lay_grids(sampled, spacing, error));
    sampled->chains.space = space;
    sampled->chains.count = belief->options.samples;
    sampled->chains.tiles =
        migrad_grid_of_side(space, sampled->dimensions, MAX(reach, 3 * sampled->range),
                            MAX_HEADS / (sampled->chains.count / PACK));
    if (belief->prior.total * (double)sampled->chains.count > MAX_POINTS)
        return FAIL(error, MIGRAD_ERR_LIMIT,
                    "%g expected points times %zu samples is past the limit of %d",
                    belief->prior.total, sampled->chains.count, MAX_POINTS);
    return MIGRAD_OK;
}

/* Poisson, by inversion of its terms relative to the largest, and at most `most`. */
static size_t draw_count(struct random *random, double mean, size_t most)
{
    const size_t last = (size_t)fmin(mean + 8 * sqrt(mean) + 12, (double)most),
                 mode = MIN((size_t)mean, last);
    double term = 1, total = 0;
    for (size_t count = mode; count < last; count++)
        term *= mean / (double)(count + 1);
    size_t drawn = 0;
    for (size_t count = last; mean > 0 && (count >= mode || term > 1e-12);
         term *= (double)count-- / mean) {
        total += term;
        drawn = random_uniform(random) * total < term ? count : drawn;
        if (!count)
            break;
    }
    return drawn;
}

static bool draw_prior(struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    const double mean = belief->prior.total;
    struct pool scratch = {0};
    const double *sums = migrad_prior_sums(&belief->prior, &scratch);
    bool has_room = !scratch.failed;
    for (size_t chain = 0; has_room && chain < sampled->chains.count; chain++) {
        struct random random = random_stream(belief->options.seed, RANDOM_PRIOR, chain,
                                             belief->options.sensors != NULL);
        size_t left = draw_count(&random, mean, belief->options.max_count);
        has_room = migrad_bundle_reserve(&sampled->chains.bundles[chain / PACK], left + BIRTH_ROOM);
        while (has_room && left--) {
            double at[3];
            int32_t steps[3];
            migrad_prior_draw(&belief->prior, sums, &random, at);
            for (int axis = 0; axis < 3; axis++)
                steps[axis] = lattice_step(belief->space, axis, at[axis]);
            migrad_chains_add(&sampled->chains, chain, steps, 0);
        }
    }
    migrad_pool_free(&scratch);
    return has_room;
}

static void weigh_plots(struct sampled *sampled)
{
    const struct prior *prior = &sampled->belief->prior;
    const struct grid *plots = &sampled->plots;
    for (size_t cell = 0; sampled->plot_mass && cell < prior->grid.count; cell++) {
        if (prior->weights[cell] == 0)
            continue;
        double centre[3], low[3], high[3];
        grid_centre(&prior->grid, cell, centre);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = centre[axis] - prior->grid.side[axis] / 2;
            high[axis] = centre[axis] + prior->grid.side[axis] / 2;
        }
        const struct window window = grid_window(plots, low, high, 0);
        EACH_CELL(plot, plots, window) {
            const size_t place[3] = {x, y, z};
            double mass = prior_mass(prior, cell);
            for (int axis = 0; axis < (sampled->dimensions == 3 ? 3 : 2); axis++) {
                const double start = grid_middle(plots, axis, place[axis]) - plots->side[axis] / 2;
                mass *=
                    fmax(MIN(high[axis], start + plots->side[axis]) - MAX(low[axis], start), 0) *
                    prior->grid.per_side[axis];
            }
            sampled->plot_mass[plot] += mass;
        }
    }
}

static migrad_status create(migrad_belief *belief, migrad_error *error)
{
    struct pool *pool = &belief->pool;
    struct sampled *sampled;
    if (!TAKE(pool, sampled, 1))
        return NO_MEMORY(error, "the belief");
    belief->state = sampled;
    sampled->belief = belief;
    TRY(lay_out(sampled, error));
    struct chains *chains = &sampled->chains;
    migrad_intensity_take(&sampled->intensity, belief->space, pool);
    migrad_chains_take(chains, pool);
    TAKE(pool, sampled->factor_heads, chains->tiles.count);
    TAKE(pool, sampled->changed, chains->tiles.count);
    TAKE(pool, sampled->blocks, chains->count / BLOCK);
    TAKE(pool, sampled->weights, chains->count);
    TAKE(pool, sampled->nearest, chains->count);
    TAKE(pool, sampled->gaps, chains->count);
    TAKE(pool, sampled->movers, belief->options.threads);
    if (belief->prior.weights)
        TAKE(pool, sampled->plot_mass, sampled->plots.count);
    if (pool->failed || !draw_prior(sampled) ||
        !migrad_sampled_reserve(sampled, belief->options.reserve, belief->options.reserve))
        return NO_MEMORY(error, "the samples");
    for (uint32_t chain = 0; chain < chains->count; chain++) {
        sampled->blocks[chain / BLOCK] = (struct block){0, 1 + chain / BLOCK * BLOCK};
        sampled->weights[chain] = 1;
    }
    weigh_plots(sampled);
    return MIGRAD_OK;
}

static void destroy(migrad_belief *belief)
{
    struct sampled *sampled = belief->state;
    for (size_t i = 0; sampled->movers && i < belief->options.threads; i++) {
        free(sampled->movers[i].nearby.at);
        free(sampled->movers[i].neighbours.at);
    }
    migrad_chains_free(&sampled->chains);
    free(sampled->guard.spots.at);
    free(sampled->guard.blocks.at);
    free(sampled->factors.at);
    free(sampled->quiet.at);
    free(sampled->sights.at);
}

static void summarise(const migrad_belief *belief, migrad_belief_summary *summary)
{
    const struct sampled *sampled = belief->state;
    describe_grid(&belief->prior.grid, summary);
    summary->hypotheses = sampled->chains.count;
    summary->entropy = NAN;
    summary->expected = 0;
    for (size_t chain = 0; chain < sampled->chains.count; chain++)
        summary->expected += sampled->chains.bundles[chain / PACK].counts[chain % PACK] /
                             (double)sampled->chains.count;
}

/* Set 0 is empty, then come the chains, and then room for a batch of single points. */
static struct hypotheses hypotheses(const migrad_belief *belief)
{
    const struct sampled *sampled = belief->state;
    const size_t count = sampled->chains.count;
    return (struct hypotheses){sampled->blocks, count / BLOCK, sampled->weights, (double)count,
                               1 + count + POINT_BATCH};
}

static double independence(const migrad_belief *belief)
{
    double reach = 0;
    for (size_t i = 0; i < belief->model_count; i++)
        reach = fmax(reach, sampled_reach(belief->state, &belief->models[i], WEAK, 0));
    return 2 * reach;
}

/* A cloud's point has three steps, a vagueness and a chance. */
static size_t survey_size(const migrad_belief *belief)
{
    const struct sampled *sampled = belief->state;
    return cloud_rows(sampled) * sampled->chains.count * 5 * sizeof(float);
}

static migrad_status survey(const migrad_belief *belief, const struct likelihood *model,
                            const migrad_pose *poses, const struct sight *sights, size_t count,
                            void *memory, struct prospect *prospects, migrad_error *error)
{
    return SIMD_PICK(belief->options.isa, migrad_sampled_survey)(belief, model, poses, sights,
                                                                 count, memory, prospects, error);
}

static uint64_t changed(const migrad_belief *belief, const double position[3])
{
    const struct sampled *sampled = belief->state;
    return sampled->changed[grid_cell(&sampled->chains.tiles, position)];
}

_Static_assert(sizeof(struct factor) == 128 && sizeof(struct spot) == 40 &&
                   sizeof(struct guarded_block) == 16,
               "the checkpoint format has changed");

static void archive_sampled(migrad_belief *belief, struct archive *archive)
{
    struct sampled *sampled = belief->state;
    ARCHIVE(archive, sampled->rounds);
    ARCHIVE(archive, sampled->error_squares);
    migrad_archive_bytes(archive, sampled->changed,
                         sampled->chains.tiles.count * sizeof *sampled->changed);
    migrad_intensity_archive(&sampled->intensity, archive);
    migrad_chains_archive(&sampled->chains, archive);
    migrad_guard_archive(&sampled->guard, archive);
    migrad_factors_archive(sampled, archive);
}

static void rehome(migrad_belief *belief)
{
    ((struct sampled *)belief->state)->belief = belief;
}

const struct filter migrad_sampled_filter = {create,
                                             destroy,
                                             migrad_sampled_prepare,
                                             migrad_sampled_finish,
                                             summarise,
                                             migrad_sampled_marginals,
                                             migrad_sampled_detect,
                                             hypotheses,
                                             migrad_sampled_tabulate,
                                             independence,
                                             survey_size,
                                             survey,
                                             changed,
                                             archive_sampled,
                                             rehome};
