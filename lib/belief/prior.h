/* The prior, as the expected number of points in each cell. */
#ifndef MIGRAD_BELIEF_PRIOR_H
#define MIGRAD_BELIEF_PRIOR_H

#include "core/memory.h"
#include "space/grid.h"

#include <migrad/belief.h>

struct prior {
    struct grid grid;      // a list of cells is one row, whose geometry means nothing
    const double *weights; // NULL if they are all 1
    double scale, total;
};

/* Copies `options->prior` into `pool`, and points `options` at the copy. */
migrad_status migrad_prior_init(struct prior *prior, const migrad_space *space,
                                migrad_belief_options *options, struct pool *pool,
                                migrad_error *error);

static inline double prior_mass(const struct prior *prior, size_t cell)
{
    return prior->weights ? prior->scale * prior->weights[cell] : prior->scale;
}

#endif
