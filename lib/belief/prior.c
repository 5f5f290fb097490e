#include "belief/prior.h"

#include "core/status.h"

static migrad_status lay_out(struct grid *grid, const migrad_space *space,
                             const migrad_belief_options *options, migrad_error *error)
{
    if (!options->centres)
        return migrad_grid_init(grid, space, options->cells, error);
    if (options->cells[0] || options->refine_count)
        return REFUSE(error, "a list of cells takes the place of `cells`, and cannot be refined");
    const uint32_t row[3] = {(uint32_t)MIN(options->centre_count, UINT32_MAX), 1, 0};
    TRY(migrad_grid_init(grid, space, row, error));
    for (size_t i = 0; i < 3 * grid->count; i++) {
        if (!isfinite(options->centres[i]))
            return REFUSE(error, "the centre of cell %zu is not finite", i / 3);
    }
    return MIGRAD_OK;
}

static migrad_status add_up(const migrad_belief_options *options, size_t cells, double *sum,
                            migrad_error *error)
{
    *sum = options->prior ? 0 : (double)cells;
    for (size_t cell = 0; options->prior && cell < cells; cell++) {
        const double weight = options->prior[cell];
        if (!(weight >= 0 && weight <= (options->expected > 0 ? 1e290 : 1)))
            return REFUSE(error, "the prior of cell %zu is %g, %s", cell, weight,
                          options->expected > 0 ? "not a finite weight" : "outside [0, 1]");
        *sum += weight;
    }
    if (options->expected > 0 && *sum == 0)
        return REFUSE(error, "%g points are expected, but the prior is 0 everywhere",
                      options->expected);
    return MIGRAD_OK;
}

migrad_status migrad_prior_init(struct prior *prior, const migrad_space *space,
                                migrad_belief_options *options, struct pool *pool,
                                migrad_error *error)
{
    TRY(migrad_check_amount(options->expected, "the prior's expected count", error));
    TRY(migrad_check_probability(options->probability, "the prior probability", error));
    if (options->probability > 0 && (options->expected > 0 || options->prior))
        return REFUSE(error,
                      "a prior `probability` leaves no room for `expected` or a prior per cell");
    TRY(lay_out(&prior->grid, space, options, error));
    double sum;
    TRY(add_up(options, prior->grid.count, &sum, error));
    prior->weights = options->prior =
        migrad_pool_copy(pool, options->prior, prior->grid.count, sizeof(double));
    if (pool->failed)
        return NO_MEMORY(error, "the prior");
    if (options->expected > 0)
        prior->scale = options->expected / sum;
    else if (options->probability > 0)
        prior->scale = options->probability;
    else
        prior->scale = options->prior ? 1 : 0.5;
    prior->total = prior->scale * sum;
    return MIGRAD_OK;
}

const double *migrad_prior_sums(const struct prior *prior, struct pool *pool)
{
    double *sums = prior->weights
                       ? migrad_pool_copy(pool, prior->weights, prior->grid.count, sizeof *sums)
                       : NULL;
    for (size_t cell = 1; sums && cell < prior->grid.count; cell++)
        sums[cell] += sums[cell - 1];
    return sums;
}

size_t migrad_prior_draw(const struct prior *prior, const double *sums, struct random *random,
                         double position[3])
{
    const struct grid *grid = &prior->grid;
    const double share = random_uniform(random);
    size_t cell = sums ? 0 : (size_t)(share * (double)grid->count);
    for (size_t length = grid->count; sums && length > 1; length -= length / 2)
        cell += sums[cell + length / 2 - 1] <= share * sums[grid->count - 1] ? length / 2 : 0;
    grid_centre(grid, cell, position);
    for (int axis = 0; axis < 3; axis++)
        position[axis] += (random_uniform(random) - 0.5) * grid->side[axis];
    return cell;
}
