/* What is unfound in a sampled belief: the thinned prior, which has no sampling noise, and the
 * points that triggers support but no detection stands for. */
#include "belief/unfound.h"

#include "belief/sampled/detect.h"

enum { AT_ONCE = 256 };

/* The prior is summed at no fewer places than this across a zone, and at most the second across
 * the area. */
enum { ACROSS_ZONE = 128, ACROSS_AREA = 1 << 24 };

/* Rows are taken this far apart, pass after pass, so that a sum that may stop soon meets any large
 * part that is unsearched. */
enum { INTERLACE = 16 };

/* The midpoint rule, on a grid that resolves the thinning, the prior and the zone. */
struct quadrature {
    const struct sampled *sampled;
    struct polygon zone;
    struct grid grid;
    bool is_thinnings; // it is the thinning's own grid, which need not be interpolated
};

/* The thinning's grid, unless a small hazard has made that far finer than any sensor needs. */
static struct grid sensed_grid(const struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    const struct grid *own = &sampled->thinning.grid;
    double spacing = migrad_sampled_spacing(sampled, 0, sampled->footprints.narrow);
    for (size_t i = 1; i < belief->options.sensor_count; i++)
        spacing = fmin(spacing, migrad_sampled_spacing(sampled, i, sampled->footprints.narrow));
    return spacing > 2 * own->side[0]
               ? migrad_grid_of_side(belief->space, sampled->dimensions, spacing, own->count)
               : *own;
}

static struct quadrature quadrature_for(const struct sampled *sampled, struct polygon zone,
                                        const struct box *bounds)
{
    const struct prior *prior = &sampled->belief->prior;
    const struct grid sensed = sensed_grid(sampled);
    struct quadrature rule = {sampled, zone, prior->given ? prior->grid : sensed, true};
    struct grid *grid = &rule.grid;
    for (int axis = 0; axis < grid->dimensions; axis++) {
        double parts = (double)divide_up(sensed.cells[axis], grid->cells[axis]);
        if (zone.count && axis < 2) {
            const double wanted = ACROSS_ZONE / (bounds->high[axis] - bounds->low[axis]);
            parts = fmax(parts, ceil(fmin(wanted * grid->side[axis],
                                          ACROSS_AREA / (double)grid->cells[axis])));
        }
        grid->cells[axis] *= (size_t)parts;
        grid->side[axis] /= parts;
        grid->per_side[axis] *= parts;
        rule.is_thinnings &= grid->cells[axis] == sampled->thinning.grid.cells[axis];
    }
    return rule;
}

/* The share of the prior that is left in `count` cells of a row, from the one at `first`. */
static void find_left(const struct quadrature *rule, const size_t first[3], size_t count,
                      float left[AT_ONCE])
{
    const struct thinning *thinning = &rule->sampled->thinning;
    const migrad_belief *belief = rule->sampled->belief;
    const struct thinning_kernels *kernels =
        SIMD_PICK(belief->options.isa, migrad_thinning_kernels);
    const size_t padded = PACK * divide_up(count, PACK);
    float sums[THINNING_PARTS][AT_ONCE] = {{0}};
    struct pack packs[AT_ONCE / PACK];
    for (int axis = 0; !rule->is_thinnings && axis < 3; axis++) {
        for (size_t i = 0; i < padded; i++)
            *PACKED(packs, i, axis) = lattice_step(
                belief->space, axis, grid_middle(&rule->grid, axis, first[axis] + (axis ? 0 : i)));
    }
    for (enum thinning_part part = 0; part < THINNING_PARTS; part++) {
        if (thinning->sums[part] && rule->is_thinnings)
            memcpy(sums[part],
                   thinning->sums[part] + thinning_row(thinning, first[1], first[2]) + first[0],
                   count * sizeof(float));
        else if (thinning->sums[part])
            kernels->read(thinning, part, packs, padded / PACK, sums[part]);
    }
    for (size_t i = 0; i < padded; i++) {
        left[i] = MAX(sums[BY_STRENGTH][i] + sums[BY_COUNTS][i], 0);
        sums[BY_NUMBER][i] = MAX(sums[BY_NUMBER][i], 0);
    }
    kernels->leave(thinning, padded, left, sums[BY_NUMBER]);
}

/* Zeroes the cells of a row whose centres are outside the zone. */
static void clip(const struct quadrature *rule, const size_t first[3], size_t count,
                 float left[AT_ONCE])
{
    const struct grid *grid = &rule->grid;
    bool flips[AT_ONCE + 1] = {false}, is_inside = false;
    for (size_t corner = 0; corner < rule->zone.count; corner++) {
        const double x = polygon_crossing(rule->zone, corner, grid_middle(grid, 1, first[1]));
        flips[(size_t)clamp(ceil((x - grid_middle(grid, 0, first[0])) * grid->per_side[0]), 0,
                            AT_ONCE)] ^= true;
    }
    for (size_t i = 0; i < count; i++) {
        is_inside ^= flips[i];
        left[i] = is_inside ? left[i] : 0;
    }
}

/* The thinned prior's density, summed over `count` cells of a row. */
static double sum_row(const struct quadrature *rule, const size_t first[3], size_t count)
{
    const struct prior *prior = &rule->sampled->belief->prior;
    float left[AT_ONCE];
    find_left(rule, first, count, left);
    if (rule->zone.count)
        clip(rule, first, count, left);
    double at[3], sum = 0;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = grid_middle(&rule->grid, axis, first[axis]);
    if (!prior->weights) {
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < count; i++)
            sum += left[i];
        return sum * prior_density(prior, at);
    }
    for (size_t i = 0; i < count; i++) {
        at[0] = grid_middle(&rule->grid, 0, first[0] + i);
        sum += left[i] * prior_density(prior, at);
    }
    return sum;
}

/* The mean number of points in the thinned prior, or some part of it that is above `most`. */
static double sum_thinned(const struct sampled *sampled, struct polygon zone,
                          const struct box *bounds, double most)
{
    const struct quadrature rule = quadrature_for(sampled, zone, bounds);
    const struct window window = grid_window(&rule.grid, bounds->low, bounds->high, 0);
    const double *side = rule.grid.side,
                 volume = side[0] * side[1] * (sampled->dimensions == 3 ? side[2] : 1);
    const size_t height = window.high[1] + 1 - window.low[1],
                 rows = height * (window.high[2] + 1 - window.low[2]);
    double sum = 0;
    for (size_t pass = 0; pass < INTERLACE; pass++) {
        for (size_t row = pass; row < rows && sum <= most; row += INTERLACE) {
            size_t first[3] = {window.low[0], window.low[1] + row % height,
                               window.low[2] + row / height};
            for (; first[0] <= window.high[0]; first[0] += AT_ONCE)
                sum += volume * sum_row(&rule, first, MIN(window.high[0] + 1 - first[0], AT_ONCE));
        }
    }
    return sum;
}

/* Sums over the chains' points in the zone. */
struct tally {
    const struct sampled *sampled;
    struct polygon zone;
    double supported; // of those that are unfound
    double listed;    // the part of the others that the thinned prior holds too
    float *none;      // for each chain, the chance that none of the former is supported
};

static void add_point(void *context, const struct point *point)
{
    struct tally *tally = context;
    const size_t lane = point->chain % PACK;
    const float support = tally->sampled->is_global ? 1 : point->layer->support[lane];
    if (!polygon_holds(tally->zone, point->at))
        return;
    if (point->layer->mark[lane] == TAKEN) {
        tally->listed += 1 - support;
    } else {
        tally->supported += support;
        tally->none[point->chain] *= 1 - support;
    }
}

bool migrad_sampled_unfound(migrad_belief *belief, struct polygon zone, double enough,
                            struct unfound *unfound)
{
    const struct sampled *sampled = belief->state;
    const struct box bounds = polygon_bounds(zone, &sampled->area);
    const double most = -log1p(-enough), chains = (double)sampled->chains.count;
    double thinned = sampled->is_global ? 0 : sum_thinned(sampled, zone, &bounds, most);
    if (thinned > most)
        return true;
    if (!migrad_belief_find(belief))
        return false;
    SIMD_PICK(belief->options.isa, migrad_sampled_mark_found)(sampled);

    struct tally tally = {sampled, zone, .none = sampled->nearest_gaps};
    for (size_t chain = 0; chain < sampled->chains.count; chain++)
        tally.none[chain] = 1;
    migrad_chains_visit(&sampled->chains, &bounds, add_point, &tally);
    double any = 0;
    for (size_t chain = 0; chain < sampled->chains.count; chain++)
        any += (1 - tally.none[chain]) / chains;
    thinned = fmax(thinned - tally.listed / chains, 0);
    *unfound = (struct unfound){thinned + tally.supported / chains,
                                MIN(any - (1 - any) * expm1(-thinned), 1)};
    return true;
}
