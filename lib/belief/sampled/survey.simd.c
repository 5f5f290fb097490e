/* What a reading from each of some poses would bring a sampled belief.
 *
 * A few hundred samples say little about rare points where nobody has looked. But the posterior's
 * mean is exactly the thinned prior plus the samples weighted by their support, so only the part
 * that triggers have added needs samples at all. */
#include "belief/sampled/region.h"
#include "belief/sampled/sampled.h"
#include "core/status.h"

enum { CELLS_AT_ONCE = 512, REFERENCE_CHAINS = 16 };

/* Samples that are within this share of the tolerance agree. */
static const double AGREEMENT = 0.8;

/* A coarse cell with less than this share of its prior left holds nothing. */
static const float CLEARED = 1e-7F;

/* The prior is summed at no fewer places than this along a footprint's radius. If the coarse cells
 * are too large for that, it takes the second number, and at most the third along an axis. */
static const double LEAST_PER_FOOTPRINT = 2, PER_FOOTPRINT = 3, MOST_ACROSS = 256;

/* An inverse square is followed to this share, where a point is lost in the background. */
static const double TAIL_SURVEYED = 0.05;

/* The cells to a scale that a sum over an even prior needs. */
static const double PER_SCALE = 4;

/* A support within this of 0 or 1 counts as that, which spares the planners some noise. */
static const float DOUBTFUL = 0.1F;

/* About what a sighting tells of where a point is, until that is known to the tolerance. In nats.
 */
static const double PLACING = 0.7;

struct survey {
    const struct sampled *sampled;
    struct box near;   // round the poses
    double spread;     // how far they see along the ground, if cones of view bound that
    bool has_strength; // whether that matters to the model, and may not be 1
    double position_error;
    size_t count;
    struct view views[MAX_SURVEYED];
    struct prospect *prospects;
    migrad_error *error;
};

/* Coarse cells that wait to be weighed. The two sums are the arguments of leave(). */
struct cells {
    size_t count;
    struct pack at[CELLS_AT_ONCE / PACK];
    float mass[CELLS_AT_ONCE], scaled[CELLS_AT_ONCE], plain[CELLS_AT_ONCE];
};

static void pad(struct cells *cells)
{
    for (; cells->count % PACK; cells->count++) {
        for (int axis = 0; axis < 3; axis++)
            *PACKED(cells->at, cells->count, axis) = VACANT;
        cells->mass[cells->count] = cells->scaled[cells->count] = cells->plain[cells->count] = 0;
    }
}

/* Thins the masses, leaves the mean strengths in `plain`, and drops the cells that are cleared. */
static void thin_cells(const struct thinning *thinning, struct cells *cells)
{
    const size_t count = cells->count;
    pad(cells);
    SIMD_NAME(migrad_thinning_kernels).leave(thinning, cells->count, cells->scaled, cells->plain);
    cells->count = 0;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            *PACKED(cells->at, cells->count, axis) = *PACKED(cells->at, i, axis);
        cells->mass[cells->count] = cells->mass[i] * cells->scaled[i];
        cells->plain[cells->count] = cells->plain[i];
        cells->count += cells->scaled[i] > CLEARED;
    }
    pad(cells);
}

static migrad_status add_unseen(struct survey *survey, struct cells *cells)
{
    thin_cells(&survey->sampled->thinning, cells);
    for (size_t pose = 0; cells->count && pose < survey->count; pose++) {
        float chances[CELLS_AT_ONCE];
        TRY(SIMD_NAME(migrad_view_chances)(&survey->views[pose], cells->at, cells->count / PACK,
                                           chances, survey->error));
        floats triggers = {0}, powers = {0};
        for (size_t i = 0; i < cells->count; i += WIDTH) {
            // the mean strength scales the odds, which is close to averaging over strengths
            floats chance = FLOATS(chances + i);
            if (survey->has_strength)
                chance *= FLOATS(cells->plain + i) /
                          (1 + 1e-20F - chance + chance * FLOATS(cells->plain + i));
            triggers += FLOATS(cells->mass + i) * chance;
            powers += FLOATS(cells->mass + i) * chance * floats_sqrt(chance);
        }
        survey->prospects[pose].unseen += floats_sum(triggers);
        survey->prospects[pose].unseen_powers += floats_sum(powers);
    }
    cells->count = 0;
    return MIGRAD_OK;
}

static inline float sum_at(const struct thinning *thinning, enum thinning_part part, size_t cell)
{
    return thinning->sums[part] ? MAX(thinning->sums[part][cell], 0) : 0;
}

/* Each coarse cell is read at the cell of the thinning that is in its middle. */
static migrad_status list_row(struct survey *survey, struct cells *listed, size_t row, size_t layer,
                              double reach)
{
    const struct sampled *sampled = survey->sampled;
    const struct thinning *thinning = &sampled->thinning;
    const struct grid *coarse = &sampled->coarse;
    const double abreast[3] = {survey->near.low[0], grid_middle(coarse, 1, row),
                               grid_middle(coarse, 2, layer)},
                 aside = abreast[1] - clamp(abreast[1], survey->near.low[1], survey->near.high[1]),
                 half = sqrt(MIN(square(reach) - box_distance_squared(&survey->near, abreast),
                                 square(survey->spread) - square(aside))) -
                        coarse->side[0] / 2;
    if (isnan(half))
        return MIGRAD_OK;
    const size_t *across = sampled->cells_per_coarse, y = row * across[1] + across[1] / 2,
                 z = layer * across[2] + across[2] / 2,
                 last = grid_along(coarse, 0, survey->near.high[0] + half);
    const float even = (float)(sampled->belief->prior.total / (double)coarse->count);
    const size_t start = thinning_row(thinning, y, z);
    const double *masses =
        sampled->coarse_mass ? sampled->coarse_mass + grid_index(coarse, 0, row, layer) : NULL;
    int32_t *const *stand_ins = thinning->stand_ins, *const *centres = thinning->centres;
    for (size_t column = grid_along(coarse, 0, survey->near.low[0] - half); column <= last;
         column++) {
        const size_t x = column * across[0] + across[0] / 2, cell = x + y * thinning->stride,
                     i = listed->count;
        *PACKED(listed->at, i, 0) = stand_ins[0] ? stand_ins[0][cell] : centres[0][x];
        *PACKED(listed->at, i, 1) = stand_ins[1] ? stand_ins[1][cell] : centres[1][y];
        *PACKED(listed->at, i, 2) = centres[2][z];
        listed->mass[i] = masses ? (float)masses[column] : even;
        listed->scaled[i] =
            sum_at(thinning, BY_STRENGTH, start + x) + sum_at(thinning, BY_COUNTS, start + x);
        listed->plain[i] = sum_at(thinning, BY_NUMBER, start + x);
        listed->count += listed->mass[i] > 0;
        if (listed->count == CELLS_AT_ONCE)
            TRY(add_unseen(survey, listed));
    }
    return MIGRAD_OK;
}

static migrad_status sum_coarse_cells(struct survey *survey, double reach)
{
    const struct grid *coarse = &survey->sampled->coarse;
    struct window window =
        grid_window(coarse, survey->near.low, survey->near.high, MIN(reach, survey->spread));
    window.low[2] = grid_along(coarse, 2, survey->near.low[2] - reach);
    struct cells listed;
    listed.count = 0;
    for (size_t layer = window.low[2]; layer <= window.high[2]; layer++) {
        for (size_t row = window.low[1]; row <= window.high[1]; row++)
            TRY(list_row(survey, &listed, row, layer, reach));
    }
    return add_unseen(survey, &listed);
}

/* Interpolates the thinning at the cells that wait, and then adds them. */
static migrad_status read_and_add(struct survey *survey, struct cells *cells)
{
    const struct thinning *thinning = &survey->sampled->thinning;
    const size_t packs = divide_up(cells->count, PACK);
    float counts[CELLS_AT_ONCE];
    for (size_t i = cells->count; i < packs * PACK; i++) {
        for (int axis = 0; axis < 3; axis++)
            *PACKED(cells->at, i, axis) = 0;
    }
    SIMD_NAME(migrad_thinning_kernels).read(thinning, BY_STRENGTH, cells->at, packs, cells->scaled);
    SIMD_NAME(migrad_thinning_kernels).read(thinning, BY_COUNTS, cells->at, packs, counts);
    SIMD_NAME(migrad_thinning_kernels).read(thinning, BY_NUMBER, cells->at, packs, cells->plain);
    for (size_t i = 0; i < cells->count; i++)
        cells->scaled[i] += counts[i];
    return add_unseen(survey, cells);
}

/* For a model that the coarse cells do not suit: cells of about `side` on the ground. */
static migrad_status sum_own_cells(struct survey *survey, double reach, double side)
{
    const migrad_belief *belief = survey->sampled->belief;
    const struct box box =
        box_within(box_widened(survey->near, MIN(reach, survey->spread)), &survey->sampled->area);
    struct grid grid = {2, {1, 1, 1}, .min = {box.low[0], box.low[1], box.low[2]}};
    for (int axis = 0; axis < 2; axis++) {
        const double length = box.high[axis] - box.low[axis];
        grid.cells[axis] = (size_t)clamp(ceil(length / side), 1, MOST_ACROSS);
        grid.side[axis] = length / (double)grid.cells[axis];
    }
    struct cells listed;
    listed.count = 0;
    for (size_t cell = 0; cell < grid.cells[0] * grid.cells[1]; cell++) {
        double at[3];
        grid_centre(&grid, cell, at);
        for (int axis = 0; axis < 3; axis++)
            *PACKED(listed.at, listed.count, axis) = lattice_step(belief->space, axis, at[axis]);
        listed.mass[listed.count++] =
            (float)(prior_density(&belief->prior, at) * grid.side[0] * grid.side[1]);
        if (listed.count == CELLS_AT_ONCE)
            TRY(read_and_add(survey, &listed));
    }
    return read_and_add(survey, &listed);
}

/* They are too large for a camera that is lower than the grids were laid for, and needlessly small
 * where a narrow hazard has set them. */
static migrad_status sum_unseen(struct survey *survey, double reach, double footprint)
{
    const struct grid *coarse = &survey->sampled->coarse;
    const struct likelihood *model = survey->views->model;
    const double side = MAX(coarse->side[0], coarse->side[1]), enough = model->scale / PER_SCALE;
    if (coarse->dimensions == 2 && footprint > 0 && footprint < LEAST_PER_FOOTPRINT * side)
        return sum_own_cells(survey, reach, footprint / PER_FOOTPRINT);
    if (coarse->dimensions == 2 && !model->is_camera && !survey->sampled->coarse_mass &&
        enough > 3 * side)
        return sum_own_cells(survey, reach, enough);
    return sum_coarse_cells(survey, reach);
}

/* The points that triggers support, in rows that have a lane for every chain. */
struct cloud {
    size_t rows, chains;
    struct pack *points;
    float *strength, *vagueness, *rate;
};

/* A bit for each point that counts, which it does with the chance that is its support. The draw is
 * a hash of its position, so that the same samples give the same survey. */
INLINE unsigned supported_lanes(const struct layer *layer)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(ints))));
    unsigned lanes = 0;
    for (size_t i = 0; i < PACK; i += WIDTH) {
        const words hash =
            (words)(INTS(layer->points.at[0] + i) ^ INTS(layer->points.at[1] + i)) * 0x9E3779B1U;
        lanes |= mask_bits(FLOATS(layer->support + i) >
                           DOUBTFUL + (1 - 2 * DOUBTFUL) * floats_uniform((ints)hash))
                 << i;
    }
    return lanes;
}

static void add_row(struct cloud *cloud)
{
    const size_t packs = cloud->chains / PACK;
    memset(cloud->points + cloud->rows * packs, VACANT, packs * sizeof(struct pack));
    memset(cloud->strength + cloud->rows++ * cloud->chains, 0, cloud->chains * sizeof(float));
}

static void gather_cloud(const struct sampled *sampled, const struct box *box, struct cloud *cloud)
{
    const struct chains *chains = &sampled->chains;
    const struct region region = migrad_chains_region(chains, box);
    const size_t room = cloud_rows(sampled), packs = chains->count / PACK;
    migrad_chains_prefetch(chains, 0, chains->count, &region);
    for (size_t first = 0; first < chains->count; first += PACK) {
        const struct bundle *bundle = &chains->bundles[first / PACK];
        uint32_t filled[PACK] = {0};
        EACH_LAYER(layer, chains, bundle, region) {
            const unsigned counted = sampled->is_global ? ~0U : supported_lanes(layer);
            for (unsigned lanes = counted ? counted & lanes_in_region(&layer->points, &region) : 0;
                 lanes; lanes &= lanes - 1) {
                const size_t lane = (size_t)__builtin_ctz(lanes), row = filled[lane]++;
                if (row >= room)
                    continue;
                if (row == cloud->rows)
                    add_row(cloud);
                cloud->strength[row * chains->count + first + lane] = layer->strength[lane];
                for (int axis = 0; axis < 3; axis++)
                    cloud->points[row * packs + first / PACK].at[axis][lane] =
                        layer->points.at[axis][lane];
            }
        }
    }
}

/* Nothing more is wanted of a point that was dismissed. So every chain gets it at one place, in
 * place of its own nearest point: it still triggers, but tells nothing. */
static void pin(const struct sampled *sampled, const struct verdict *verdict, struct cloud *cloud)
{
    const migrad_space *space = sampled->belief->space;
    const size_t spare = cloud->rows * cloud->chains;
    for (size_t chain = 0; chain < cloud->chains; chain++) {
        size_t nearest = spare + chain;
        double least = square(verdict->reach), at[3];
        for (size_t i = chain; i < spare; i += cloud->chains) {
            pack_position(space, cloud->points, i, at);
            const double gap = distance_squared(at, verdict->position);
            if (*PACKED(cloud->points, i, 0) != VACANT && gap < least &&
                migrad_verdict_covers(space, verdict, at)) {
                nearest = i;
                least = gap;
            }
        }
        if (nearest >= cloud->rows * cloud->chains)
            add_row(cloud);
        cloud->strength[nearest] = (float)verdict->strength;
        for (int axis = 0; axis < 3; axis++)
            *PACKED(cloud->points, nearest, axis) =
                lattice_step(space, axis, verdict->position[axis]);
    }
}

static void pin_dismissed(const struct sampled *sampled, const struct box *box, struct cloud *cloud)
{
    const struct verdicts *verdicts = &sampled->belief->tracker.verdicts;
    for (size_t i = 0; i < verdicts->list.count && cloud->rows < cloud_rows(sampled); i++) {
        const struct verdict *verdict = &verdicts->list.at[i];
        if (verdict->ruling == MIGRAD_DISMISSED &&
            box_distance_squared(box, verdict->position) <= square(verdict->reach))
            pin(sampled, verdict, cloud);
    }
}

/* For each point, the share of some other chains that have none near it. At the edge of a shadow a
 * reading can always tell more, but past the resolution of a detection that is of no use. */
static void find_vagueness(const struct sampled *sampled, const struct cloud *cloud,
                           size_t references, double tolerance)
{
    const size_t count = cloud->rows * cloud->chains;
    float unit[3];
    for (int axis = 0; axis < 3; axis++)
        unit[axis] = (float)(sampled->belief->space->unit[axis] / (AGREEMENT * tolerance));
    for (size_t i = 0; i < count; i += WIDTH)
        FLOATS(cloud->vagueness + i) = floats_all(1);
    for (size_t row = 0; row < cloud->rows; row++) {
        for (size_t reference = row * cloud->chains; reference < row * cloud->chains + references;
             reference++) {
            for (size_t i = 0; *PACKED(cloud->points, reference, 0) != VACANT && i < count;
                 i += WIDTH) {
                floats gap = {0};
                for (int axis = 0; axis < 3; axis++) {
                    const floats along =
                        unit[axis] * to_floats(INTS(PACKED(cloud->points, i, axis)) -
                                               *PACKED(cloud->points, reference, axis));
                    gap += along * along;
                }
                FLOATS(cloud->vagueness + i) -=
                    floats_where(gap < 1, floats_all(1 / (float)references));
            }
        }
    }
}

/* Adds the cloud's points to a prospect. `rest` is the rate of everything else. */
static void add_cloud(const struct survey *survey, const struct cloud *cloud, float rest,
                      struct prospect *prospect)
{
    const migrad_report reports = survey->views->model->model.reports;
    floats triggers = {0}, entropy = {0}, sensed = {0}, vague = {0}, totals = {0}, roots = {0};
    for (size_t chain = 0; chain < cloud->chains; chain += WIDTH) {
        floats total = floats_all(rest);
        for (size_t i = chain; i < cloud->rows * cloud->chains; i += cloud->chains) {
            floats rate = FLOATS(cloud->rate + i);
            if (survey->has_strength)
                rate *= FLOATS(cloud->strength + i);
            const floats felt = floats_min(rate, floats_all(1));
            total += rate;
            sensed += felt;
            vague += felt * floats_max(FLOATS(cloud->vagueness + i), floats_all(0));
        }
        const floats yes = floats_chance(total);
        triggers += yes;
        if (reports == MIGRAD_COUNTS) {
            totals += total;
            roots += floats_sqrt(total);
        } else {
            entropy += (1 - yes) * total - yes * floats_log(yes);
        }
    }
    const double share = 1 / (double)cloud->chains;
    prospect->trigger = floats_sum(triggers) * share;
    prospect->vagueness = floats_sum(vague) / (floats_sum(sensed) + 1e-300);
    if (reports == MIGRAD_COUNTS) { // the root of a count is nearly normal, with the variance 1/4
        const double variance = floats_sum(totals) * share - square(floats_sum(roots) * share);
        prospect->information = log1p(4 * MAX(variance, 0)) / 2;
    } else {
        prospect->information =
            fmax(binary_entropy(prospect->trigger) - floats_sum(entropy) * share, 0) +
            (reports == MIGRAD_SIGHTINGS ? PLACING * floats_sum(sensed) * share : 0);
    }
}

static migrad_status sum_points(const struct survey *survey, const struct likelihood *model,
                                double reach, void *memory)
{
    const struct sampled *sampled = survey->sampled;
    struct box box = box_widened(survey->near, MIN(reach, survey->spread));
    box.low[2] = survey->near.low[2] - reach;
    const size_t chains = sampled->chains.count, room = cloud_rows(sampled) * chains;
    float *numbers = memory;
    struct cloud cloud = {0,       chains,         (struct pack *)(numbers + 3 * room),
                          numbers, numbers + room, numbers + 2 * room};
    if (sampled->is_global || migrad_factors_near(sampled, &box, 1, NULL))
        gather_cloud(sampled, &box, &cloud);
    if (cloud.rows && model != sampled->belief->failure)
        pin_dismissed(sampled, &box, &cloud);
    find_vagueness(sampled, &cloud,
                   model == sampled->belief->failure ? 0 : MIN(chains, REFERENCE_CHAINS),
                   tolerance_for(sampled->belief, model, survey->position_error));
    for (size_t pose = 0; pose < survey->count; pose++) {
        struct prospect *prospect = &survey->prospects[pose];
        const double rest = rate_of(&model->model, model->model.leak) + prospect->unseen;
        prospect->trigger = -expm1(-rest);
        prospect->unexplored = prospect->unseen / (1 + prospect->unseen / 2);
        if (!cloud.rows)
            continue;
        TRY(SIMD_NAME(migrad_view_rates)(&survey->views[pose], cloud.points,
                                         cloud.rows * chains / PACK, cloud.rate, survey->error));
        add_cloud(survey, &cloud, (float)MIN(rest, 1e30), prospect);
    }
    return MIGRAD_OK;
}

static struct box bound(const migrad_pose *poses, size_t count)
{
    struct box box = box_around(poses->position, 0);
    for (size_t i = 1; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = MIN(box.low[axis], poses[i].position[axis]);
            box.high[axis] = MAX(box.high[axis], poses[i].position[axis]);
        }
    }
    return box;
}

migrad_status SIMD_NAME(migrad_sampled_survey)(const migrad_belief *belief,
                                               const struct likelihood *model,
                                               const migrad_pose *poses, const struct sight *sights,
                                               size_t count, void *memory,
                                               struct prospect *prospects, migrad_error *error)
{
    if (!count)
        return MIGRAD_OK;
    const struct sampled *sampled = belief->state;
    const double sensor_share =
        model->model.shape == MIGRAD_INVERSE_SQUARE ? TAIL_SURVEYED : SENSOR_SURVEYED;
    const double share = model == belief->failure ? FAILURE_SURVEYED : sensor_share,
                 reach = sampled_reach(sampled, model, share, poses->position_error);
    struct survey survey;
    survey.near = bound(poses, count);
    const migrad_pose lowest = {{0, 0, survey.near.low[2]}},
                      highest = {{0, 0, survey.near.high[2]}};
    const double footprint = likelihood_footprint(model, &lowest);
    survey.spread = sampled_spread(sampled, model, &highest, share);
    if (distance(survey.near.low, survey.near.high) > 6 * MIN(reach, survey.spread) ||
        likelihood_footprint(model, &highest) > 2 * footprint) { // they would share too little
        const size_t half = count / 2;
        TRY(SIMD_NAME(migrad_sampled_survey)(belief, model, poses, sights, half, memory, prospects,
                                             error));
        return SIMD_NAME(migrad_sampled_survey)(belief, model, poses + half,
                                                sights ? sights + half : NULL, count - half, memory,
                                                prospects + half, error);
    }
    struct sight own[MAX_SURVEYED];
    for (size_t i = 0; i < count; i++) {
        if (!sights)
            trace_sight(model, &poses[i], share, &own[i]);
        migrad_view_init(&survey.views[i], model, &poses[i], sights ? &sights[i] : &own[i]);
        prospects[i] = (struct prospect){0};
    }
    survey.sampled = sampled;
    survey.has_strength =
        model->has_strength && (belief->strength.spread > 0 || belief->strength.centre != 0);
    survey.position_error = poses->position_error;
    survey.count = count;
    survey.prospects = prospects;
    survey.error = error;
    if (!sampled->is_global)
        TRY(sum_unseen(&survey, migrad_likelihood_reach(model, sensor_share, poses->position_error),
                       footprint));
    return sum_points(&survey, model, reach, memory);
}
