/* How far the observations have thinned the prior.
 *
 * Whatever is detected, an observation multiplies the prior's intensity by exp(−strength · rate).
 * The sum of the rates, K, is kept at the centres of a grid, and interpolated between them. */
#ifndef MIGRAD_BELIEF_THINNING_H
#define MIGRAD_BELIEF_THINNING_H

#include "belief/belief.h"
#include "space/lattice.h"

enum thinning_part {
    BY_STRENGTH, // noes and frames, which thin strong points most
    BY_COUNTS,   // likewise; but moves take these from the factors, since counts need them exactly
    BY_NUMBER,   // survivals, imported evidence and certain sensors, in which strength has no part
    THINNING_PARTS
};

/* The table of what a K leaves has this many entries to an octave, from 2^−12 to 2^16. */
enum { PER_OCTAVE = 4, LOWEST_OCTAVE = -12, LEFT_ENTRIES = 28 * PER_OCTAVE + 1 };

/* The nodes that are interpolated along an axis, and so the fewest cells that it may have. */
enum { STENCIL = 4 };

struct thinning {
    struct grid grid;
    size_t stride;               // of a row, with room for a pack that starts in its last cell
    float *sums[THINNING_PARTS]; // NULL if nothing adds to it
    bool is_sharp;               // a shape has an edge, which interpolating would move outwards

    /* The lattice steps of the centres along each axis. */
    int32_t *centres[3];
    /* With walls, x and y for each cell of a layer: one in a wall stands for the floor beside it,
     * which is interpolated from it. */
    int32_t *stand_ins[2];

    /* Over the prior on strength: the log of the share of points that a K leaves, and the mean
     * strength of those, relative to the typical one. */
    float typical_strength, log_left[LEFT_ENTRIES], mean_left[LEFT_ENTRIES];
    bool strengths_vary;
};

/* Takes the memory for `grid`, or for any coarser one, but for its sums. */
void migrad_thinning_take(struct thinning *thinning, const migrad_space *space, struct pool *pool);
/* Works out where the cells of `grid` are. */
void migrad_thinning_lay(struct thinning *thinning, const migrad_space *space);

void migrad_thinning_find_stand_ins(const struct thinning *thinning, const migrad_space *space,
                                    struct window window);
void migrad_thinning_tabulate(struct thinning *thinning, const struct strength *strength);

static inline size_t thinning_size(const struct thinning *thinning)
{
    return thinning->stride * thinning->grid.cells[1] * thinning->grid.cells[2];
}

static inline size_t thinning_row(const struct thinning *thinning, size_t y, size_t z)
{
    return (y + thinning->grid.cells[1] * z) * thinning->stride;
}

/* An observation to add to the sums. Its weight may be negative, to take some of it back. */
struct fold {
    const struct observation *observation;
    const struct likelihood *model;
    const struct sight *sight;
    enum thinning_part part;
    double weight, reach;
    double spread; // the reach along the ground, if that is less
};

struct thinning_kernels {
    /* Adds to every `bands`th strip of rows, so that threads can share the work. */
    void (*fold)(const struct thinning *thinning, const struct fold *fold, size_t band,
                 size_t bands);
    /* Writes one part's K at each point of `count` packs. */
    void (*read)(const struct thinning *thinning, enum thinning_part part, const struct pack *packs,
                 size_t count, float *sums);
    /* For a whole number of packs, turns the K that strength scales into the share of points that
     * is left, and the K that it does not into their mean strength. */
    void (*leave)(const struct thinning *thinning, size_t count, float *scaled, float *plain);
};

SIMD_DECLARE(const struct thinning_kernels, migrad_thinning_kernels);

#endif
