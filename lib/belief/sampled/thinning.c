#include "belief/sampled/thinning.h"

/* In cells. A survey reads one cell for the three by three round it. */
static const double SNAP = 2.2;

void migrad_thinning_find_stand_ins(const struct thinning *thinning, const migrad_space *space,
                                    struct window window)
{
    const struct grid *grid = &thinning->grid;
    for (size_t y = window.low[1]; y <= window.high[1]; y++) {
        for (size_t x = window.low[0]; x <= window.high[0]; x++) {
            const size_t cell = thinning_row(thinning, y, 0) + x;
            double at[3] = {grid_middle(grid, 0, x), grid_middle(grid, 1, y)};
            const bool has_floor =
                x < grid->cells[0] && migrad_floor_snap(&space->floor, at, SNAP * grid->side[0]);
            thinning->stand_ins[0][cell] = has_floor ? lattice_step(space, 0, at[0]) : VACANT;
            thinning->stand_ins[1][cell] = lattice_step(space, 1, at[1]);
        }
    }
}

void migrad_thinning_take(struct thinning *thinning, const migrad_space *space, struct pool *pool)
{
    const struct grid *grid = &thinning->grid;
    for (int axis = 0; axis < 3; axis++)
        TAKE(pool, thinning->centres[axis], grid->cells[axis] + PACK);
    for (int axis = 0; space->floor.free && axis < 2; axis++)
        TAKE(pool, thinning->stand_ins[axis], thinning->stride * grid->cells[1]);
}

void migrad_thinning_lay(struct thinning *thinning, const migrad_space *space)
{
    const struct grid *grid = &thinning->grid;
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < grid->cells[axis] + PACK; i++)
            thinning->centres[axis][i] = i < grid->cells[axis]
                                             ? lattice_step(space, axis, grid_middle(grid, axis, i))
                                             : VACANT;
    }
    if (space->floor.free)
        migrad_thinning_find_stand_ins(
            thinning, space, (struct window){.high = {thinning->stride - 1, grid->cells[1] - 1}});
}

/* Sums over strengths in steps of a third of a deviation, which is exact to rounding for so smooth
 * an integrand. Terms are relative to the weakest point's, so that none underflows. */
void migrad_thinning_tabulate(struct thinning *thinning, const struct strength *strength)
{
    enum { STEPS = 18, PER_DEVIATION = 3, NODES = 2 * (2 * STEPS + 1) };
    thinning->typical_strength = (float)exp(strength->centre);
    thinning->strengths_vary = strength->spread > 0;
    double strengths[NODES], weights[NODES];
    for (int node = 0; node < NODES; node++) {
        const int step = node / 2 - STEPS;
        const double deviations = (double)step / PER_DEVIATION;
        strengths[node] =
            exp(deviations * (node % 2 ? MIN(ALIKE_SPREAD, strength->spread) : strength->spread));
        weights[node] = (node % 2 ? strength->alike : 1 - strength->alike) *
                        exp(-square(deviations) / 2) / (PER_DEVIATION * sqrt(2 * M_PI));
    }
    for (int entry = 0; thinning->strengths_vary && entry < LEFT_ENTRIES; entry++) {
        const double sum = exp2(LOWEST_OCTAVE + (double)entry / PER_OCTAVE);
        double left = 0, moment = 0;
        for (int node = 0; node < NODES; node++) {
            const double term =
                weights[node] * exp(-MIN((strengths[node] - strengths[0]) * sum, 600));
            left += term;
            moment += term * strengths[node];
        }
        thinning->log_left[entry] = (float)(log(left) - strengths[0] * sum);
        thinning->mean_left[entry] = (float)(moment / left);
    }
}
