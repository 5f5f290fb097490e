#include "belief/sampled/thinning.h"

#include "core/floats.h"
#include "likelihood/view.h"

enum { AT_ONCE = 32, STRIP = 64, AHEAD = 6 };

/* Runs of PACK cells that wait for an observation. */
struct runs {
    struct view view;
    float *grid, weight;
    size_t count;
    float *sums[AT_ONCE];
    struct pack packs[AT_ONCE];
};

static void fold_runs(struct runs *runs)
{
    float rates[AT_ONCE * PACK];
    SIMD_NAME(migrad_view_rates)(&runs->view, runs->packs, runs->count, rates, NULL);
    for (size_t i = 0; i < runs->count * PACK; i += WIDTH)
        FLOATS(runs->sums[i / PACK] + i % PACK) += runs->weight * FLOATS(rates + i);
    runs->count = 0;
}

static void fold_row(const struct thinning *thinning, struct runs *runs, size_t first, size_t last,
                     size_t y, size_t z)
{
    int32_t *const *stand_ins = thinning->stand_ins, *const *centres = thinning->centres;
    for (size_t x = first, cell = x + y * thinning->stride; x <= last; x += PACK, cell += PACK) {
        struct pack *pack = &runs->packs[runs->count];
        for (int axis = 0; stand_ins[0] && y + AHEAD < thinning->grid.cells[1] && axis < 2; axis++)
            __builtin_prefetch(stand_ins[axis] + cell + AHEAD * thinning->stride + PACK / 2);
        for (size_t i = 0; i < PACK; i += WIDTH) {
            INTS(pack->at[0] + i) = INTS((stand_ins[0] ? stand_ins[0] + cell : centres[0] + x) + i);
            INTS(pack->at[1] + i) =
                stand_ins[1] ? INTS(stand_ins[1] + cell + i) : ints_all(centres[1][y]);
            INTS(pack->at[2] + i) = ints_all(centres[2][z]);
        }
        runs->sums[runs->count] = runs->grid + thinning_row(thinning, y, z) + x;
        __builtin_prefetch(runs->sums[runs->count], 1);
        __builtin_prefetch(runs->sums[runs->count++] + PACK - 1, 1);
        if (runs->count == AT_ONCE)
            fold_runs(runs);
    }
}

/* The blur of a cell's edge comes after the exposure, so a plain disk takes that into its chances.
 */
static void expose(struct view *view, const struct observation *observation)
{
    const migrad_model *model = &view->model->model;
    if (model->shape == MIGRAD_DISK && model->reports == MIGRAD_YES_NO && !view->model->is_camera &&
        observation->pose.position_error == 0 && observation->exposure < 1) {
        view->floor = (float)chance_over(model->floor, observation->exposure);
        view->miss = (float)pow(model->miss, observation->exposure);
        view->height = (float)chance_over(1 - model->miss, observation->exposure) - view->floor;
    } else {
        view_expose(view, observation->exposure);
    }
}

static void fold(const struct thinning *thinning, const struct fold *fold, size_t band,
                 size_t bands)
{
    const struct observation *observation = fold->observation;
    const struct grid *grid = &thinning->grid;
    const double *at = observation->pose.position;
    const double reach = fold->reach + thinning->is_sharp * grid->side[0];
    struct window window = grid_window(grid, at, at, MIN(reach, fold->spread));
    window.low[2] = grid_along(grid, 2, at[2] - reach);
    const size_t lowest = window.low[1] / STRIP,
                 first = lowest + (band + bands - lowest % bands) % bands;
    if (first * STRIP > window.high[1])
        return;
    // a cell on a sharp edge is only partly cleared
    migrad_pose pose = observation->pose;
    pose.position_error = hypot(pose.position_error, thinning->is_sharp * grid->side[0] / 3);

    struct runs runs;
    migrad_view_init(&runs.view, fold->model, &pose, fold->sight);
    expose(&runs.view, observation);
    runs.grid = thinning->sums[fold->part];
    runs.weight = (float)fold->weight;
    runs.count = 0;
    for (size_t z = window.low[2]; z <= window.high[2]; z++) {
        const double in_layer =
            MIN(square(reach) - square(grid_middle(grid, 2, z) - at[2]), square(fold->spread));
        for (size_t strip = first * STRIP; strip <= window.high[1]; strip += bands * STRIP) {
            for (size_t y = MAX(strip, window.low[1]); y < MIN(strip + STRIP, window.high[1] + 1);
                 y++) {
                const double half = sqrt(in_layer - square(grid_middle(grid, 1, y) - at[1]));
                if (half >= 0)
                    fold_row(thinning, &runs, grid_along(grid, 0, at[0] - half),
                             grid_along(grid, 0, at[0] + half), y, z);
            }
        }
    }
    fold_runs(&runs);
}

/* The nodes along one axis from which each lane is interpolated. */
struct stencil {
    ints first;
    floats weights[STENCIL];
};

/* Lagrange's cubic. Straight lines would be off by a percent, which many readings turn into nats.
 * But among walls they serve better: a cubic would dip to nothing beside each shadow. */
INLINE struct stencil stencil_of(const struct thinning *thinning, int axis, ints steps)
{
    const struct grid *grid = &thinning->grid;
    const int32_t cells = (int32_t)grid->cells[axis];
    const floats along = to_floats(steps) * ((float)cells / (float)LATTICE) - 0.5F;
    const ints first = to_ints(floats_clamp(along - 1, 0, (float)(cells - STENCIL)));
    const floats a = along - to_floats(first), b = a - 1, c = a - 2, d = a - 3;
    if (thinning->stand_ins[0]) {
        struct stencil lines = {first};
        for (int node = 0; node < STENCIL; node++)
            lines.weights[node] = floats_max(
                1 - floats_abs(floats_clamp(a, 0, STENCIL - 1) - (float)node), floats_all(0));
        return lines;
    }
    return (struct stencil){
        first,
        {b * c * d * (-1.0F / 6), a * c * d * 0.5F, a * b * d * -0.5F, a * b * c * (1.0F / 6)}};
}

typedef float row_nodes
    __attribute__((vector_size(STENCIL * sizeof(float)), aligned(4), may_alias));

INLINE floats interpolate(const struct thinning *thinning, const float *table,
                          const struct pack *packs, size_t point, int dimensions)
{
    const size_t row = thinning->stride, layer = row * thinning->grid.cells[1];
    struct stencil along[3] = {[2].weights[0] = floats_all(1)};
    for (int axis = 0; axis < dimensions; axis++)
        along[axis] = stencil_of(thinning, axis, INTS(PACKED(packs, point, axis)));
    const ints corners =
        along[0].first + along[1].first * (int32_t)row + along[2].first * (int32_t)layer;
    // the nodes of a row are side by side, so each lane sums whole rows
    row_nodes columns[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++) {
        row_nodes sum = {0};
        for (size_t z = 0; z < (dimensions == 3 ? STENCIL : 1); z++) {
            for (size_t y = 0; y < STENCIL; y++)
                sum += along[1].weights[y][lane] * along[2].weights[z][lane] *
                       *(const row_nodes *)(table + corners[lane] + y * row + z * layer);
        }
        columns[lane] = sum;
    }
    floats value = {0};
    for (int x = 0; x < STENCIL; x++) {
        floats column = {0};
        for (int lane = 0; lane < WIDTH; lane++)
            column[lane] = columns[lane][x];
        value += along[0].weights[x] * column;
    }
    return value;
}

INLINE floats nearest(const struct thinning *thinning, const float *table, const struct pack *packs,
                      size_t point)
{
    const size_t *cells = thinning->grid.cells;
    ints along[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] = to_ints(floats_min(to_floats(INTS(PACKED(packs, point, axis))) *
                                             ((float)cells[axis] / (float)LATTICE),
                                         floats_all((float)cells[axis] - 1)));
    return (floats)gather(table, along[0] + (along[1] + along[2] * (int32_t)cells[1]) *
                                                (int32_t)thinning->stride);
}

static void read_sums(const struct thinning *thinning, enum thinning_part part,
                      const struct pack *packs, size_t count, float *sums)
{
    const float *table = thinning->sums[part];
    for (size_t i = 0; i < count * PACK; i += WIDTH) {
        floats sum = {0};
        if (table && thinning->is_sharp)
            sum = nearest(thinning, table, packs, i);
        else if (table && thinning->grid.dimensions == 3)
            sum = interpolate(thinning, table, packs, i, 3);
        else if (table)
            sum = interpolate(thinning, table, packs, i, 2);
        FLOATS(sums + i) = floats_max(sum, floats_all(0));
    }
}

static void leave(const struct thinning *thinning, size_t count, float *scaled, float *plain)
{
    const float typical = thinning->typical_strength;
    for (size_t i = 0; i < count; i += WIDTH) {
        const floats sum = typical * FLOATS(scaled + i);
        floats log_left = -sum, mean = floats_all(1);
        if (thinning->strengths_vary) {
            const floats along =
                floats_clamp((floats_log(sum) * (float)M_LOG2E - LOWEST_OCTAVE) * PER_OCTAVE, 0,
                             LEFT_ENTRIES - 1.001F);
            const ints entry = to_ints(along);
            const floats share = along - to_floats(entry);
            floats logs[2], means[2];
            gather_pairs(thinning->log_left, entry, logs);
            gather_pairs(thinning->mean_left, entry, means);
            log_left = floats_where(along > 0, logs[0] + share * (logs[1] - logs[0]));
            mean = means[0] + share * (means[1] - means[0]);
        }
        FLOATS(scaled + i) = floats_exp(log_left - FLOATS(plain + i));
        FLOATS(plain + i) = typical * mean;
    }
}

const struct thinning_kernels SIMD_NAME(migrad_thinning_kernels) = {fold, read_sums, leave};
