/* What a sampled belief says about places.
 *
 * A few hundred samples say little about rare points where nobody has looked. But the posterior's
 * mean is exactly the intensity plus the samples weighted by their support, so only the part that
 * triggers have added needs samples at all. */
#include "belief/sampled.h"
#include "core/status.h"

#include <string.h>

enum { MAX_PLOTS = 1 << 14, POINTS_PER_CHAIN = 32 };

/* Samples that are this close, in ranges, agree. */
static const double AGREEMENT = 0.4;

void migrad_sampled_weigh_plots(struct sampled *sampled)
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

/* The mean of exp(log intensity) over a cell of the prior's grid, from a few places in it. */
static double left_in_cell(const struct sampled *sampled, const double centre[3])
{
    const struct grid *grid = &sampled->belief->prior.grid;
    struct window parts = {{0}, {0}};
    for (int axis = 0; axis < 3; axis++)
        parts.high[axis] =
            (size_t)(grid->side[axis] * sampled->intensity.grid.per_side[axis] * 0.999);
    double sum = 0, count = 0;
    EACH_CELL(part, grid, parts) {
        const size_t place[3] = {x, y, z};
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = centre[axis] +
                       (((double)place[axis] + 0.5) / (double)(parts.high[axis] + 1) - 0.5) *
                           grid->side[axis];
        const double log_left = migrad_intensity_at(&sampled->intensity, at);
        sum += log_left == 0 ? 1 : exp(log_left);
        count++;
    }
    return sum / count;
}

struct histogram {
    const struct sampled *sampled;
    double *cells;
};

static void add_support(void *context, size_t chain, struct point *point)
{
    (void)chain;
    const struct histogram *histogram = context;
    const struct sampled *sampled = histogram->sampled;
    histogram->cells[grid_cell(&sampled->belief->prior.grid, point->at)] +=
        (sampled->is_global ? 1 : point->support) / (double)sampled->chains.count;
}

void migrad_sampled_marginals(const migrad_belief *belief, double *marginals)
{
    const struct sampled *sampled = belief->state;
    const struct grid *grid = &belief->prior.grid;
    memset(marginals, 0, grid->count * sizeof *marginals);
    const struct box everywhere = box_around(sampled->area.low, 1e101);
    chains_visit(&sampled->chains, 0, sampled->chains.count, &everywhere, add_support,
                 &(struct histogram){sampled, marginals});
    const struct window all = grid_window(grid, sampled->area.low, sampled->area.high, 0);
    EACH_CELL(cell, grid, all) {
        const double centre[3] = {grid_middle(grid, 0, x), grid_middle(grid, 1, y),
                                  grid_middle(grid, 2, z)};
        const double mass = sampled->is_global ? 0 : prior_mass(&belief->prior, cell);
        const double unseen = mass > 0 ? -expm1(-mass * left_in_cell(sampled, centre)) : 0;
        marginals[cell] = unseen + (1 - unseen) * MIN(marginals[cell], 1);
    }
}

struct tabulation {
    const struct likelihood *model;
    const migrad_pose *pose;
    const struct table *table;
    size_t singles, count, chains[POINT_BATCH];
    double points[POINT_BATCH][3];
    migrad_status status;
    migrad_error *error;
};

static void join_batch(struct tabulation *job)
{
    if (job->status == MIGRAD_OK)
        job->status = migrad_table_points(job->table, job->singles, job->model, job->pose,
                                          job->points[0], job->count, job->error);
    for (size_t i = 0; i < job->count; i++)
        table_join(job->table, 1 + job->chains[i], 1 + job->chains[i], job->singles + i);
    job->count = 0;
}

static void add_to_batch(void *context, size_t chain, struct point *point)
{
    struct tabulation *job = context;
    job->chains[job->count] = chain;
    memcpy(job->points[job->count++], point->at, sizeof point->at);
    if (job->count == POINT_BATCH)
        join_batch(job);
}

migrad_status migrad_sampled_tabulate(const migrad_belief *belief, const struct likelihood *model,
                                      const migrad_pose *pose, const struct table *table,
                                      migrad_error *error)
{
    const struct sampled *sampled = belief->state;
    const struct box box =
        box_around(pose->position, sampled_reach(sampled, model, FAINT / 10, pose->position_error));
    struct tabulation job = {model, pose, table, 1 + sampled->chains.count, .error = error};
    migrad_table_clear(table, 0, job.singles);
    chains_visit(&sampled->chains, 0, sampled->chains.count, &box, add_to_batch, &job);
    join_batch(&job);
    return job.status;
}

/* The supported points and the plots round some poses. Each has a weight: its chain, or its mass.
 */
struct cloud {
    double *points, *weights, *vagueness;
    size_t count, room;
    bool takes_all;
};

static void add_to_cloud(void *context, size_t chain, struct point *point)
{
    struct cloud *cloud = context;
    // a point counts with the chance that is its support; its own position serves as the die
    uint64_t bits;
    memcpy(&bits, point->at, sizeof bits);
    const double die = 0.1 + 0.8 * (double)(int32_t)(bits * 0x9E3779B97F4A7C15U >> 44) * 0x1p-20;
    if ((cloud->takes_all || point->support > die) && cloud->count < cloud->room) {
        memcpy(cloud->points + 3 * cloud->count, point->at, sizeof point->at);
        cloud->weights[cloud->count++] = (double)(int32_t)chain;
    }
}

/* For each point, the share of some other chains that have none near it. At the edge of a shadow a
 * reading can always tell more, but past the resolution of a detection that is of no use. */
static void find_vagueness(const struct sampled *sampled, struct cloud *cloud, bool is_wanted)
{
    enum { MOST_JUDGES = 32, AT_ONCE = 128 };
    const double judges = (double)MIN(sampled->chains.count, MOST_JUDGES),
                 scale = 1 / (AGREEMENT * sampled->range), *origin = cloud->points;
    for (size_t i = 0; i < cloud->count; i++)
        cloud->vagueness[i] = 1;
    for (size_t next = 0; is_wanted && next < cloud->count;) {
        // by axis and from a near origin, so that the count is vectorised
        float judge[3][AT_ONCE] = {{0}};
        size_t count = 0;
        for (; next < cloud->count && count < AT_ONCE; next++) {
            for (size_t axis = 0; axis < 3; axis++)
                judge[axis][count] =
                    (float)((cloud->points[3 * next + axis] - origin[axis]) * scale);
            count += cloud->weights[next] < judges;
        }
        for (size_t i = 0; i < cloud->count; i++) {
            const double *at = cloud->points + 3 * i;
            const float x = (float)((at[0] - origin[0]) * scale),
                        y = (float)((at[1] - origin[1]) * scale),
                        z = (float)((at[2] - origin[2]) * scale);
            int32_t near = 0;
            for (size_t j = 0; j < count; j++) {
                const float east = judge[0][j] - x, north = judge[1][j] - y, up = judge[2][j] - z;
                near += east * east + north * north + up * up < 1;
            }
            cloud->vagueness[i] -= near / judges;
        }
    }
}

static void gather_plots(const struct sampled *sampled, const struct box *near, double reach,
                         struct cloud *cloud)
{
    const struct grid *plots = &sampled->plots;
    const struct window window = grid_window(plots, near->low, near->high, reach);
    const struct floor *floor = &sampled->belief->space->floor;
    const double even = sampled->belief->prior.total / (double)plots->count;
    EACH_CELL(plot, plots, window) {
        double *at = memcpy(cloud->points + 3 * cloud->count,
                            (double[3]){grid_middle(plots, 0, x), grid_middle(plots, 1, y),
                                        grid_middle(plots, 2, z)},
                            3 * sizeof *at);
        const double mass = sampled->plot_mass ? sampled->plot_mass[plot] : even;
        if (mass == 0 || box_distance_squared(near, at) > square(reach) ||
            cloud->count + 1 == cloud->room ||
            (floor->free && !migrad_floor_snap(floor, at, plots->side[0])))
            continue;
        const double log_left = migrad_intensity_at(&sampled->intensity, at);
        if (log_left > -16)
            cloud->weights[cloud->count++] = log_left == 0 ? mass : mass * exp(log_left);
    }
}

static size_t cloud_room(const struct sampled *sampled)
{
    const double all = 2 * sampled->belief->prior.total + POINTS_PER_CHAIN;
    return sampled->chains.count * (sampled->is_global ? (size_t)all : POINTS_PER_CHAIN);
}

size_t migrad_sampled_survey_size(const migrad_belief *belief)
{
    const struct sampled *sampled = belief->state;
    return 1 + sampled->chains.count + 6 * (cloud_room(sampled) + MAX_PLOTS);
}

static migrad_status survey_pose(const struct sampled *sampled, const struct likelihood *model,
                                 const migrad_pose *pose, const struct cloud *points,
                                 const struct cloud *plots, double *quiet,
                                 struct prospect *prospect, migrad_error *error)
{
    double *chance = quiet + 1 + sampled->chains.count, triggers = 0, squares = 0;
    TRY(migrad_likelihood_evaluate(model, pose, plots->points, plots->count, chance, NULL, NULL,
                                   error));
#pragma omp simd reduction(+ : triggers, squares)
    for (size_t i = 0; i < plots->count; i++) {
        triggers += plots->weights[i] * chance[i];
        squares += plots->weights[i] * chance[i] * chance[i];
    }
    const double no_unseen = exp(-triggers), no_leak = (1 - model->model.leak) * no_unseen;
    *prospect = (struct prospect){.trigger = 1 - no_leak};
    if (points->count) {
        TRY(migrad_likelihood_evaluate(model, pose, points->points, points->count, chance, NULL,
                                       NULL, error));
        for (size_t set = 0; set <= sampled->chains.count; set++)
            quiet[set] = 1;
        double sensed = 1e-300, vague = 0;
        for (size_t i = 0; i < points->count; i++)
            quiet[1 + (int32_t)points->weights[i]] *= 1 - chance[i];
#pragma omp simd reduction(+ : sensed, vague)
        for (size_t i = 0; i < points->count; i++) {

            sensed += chance[i];
            vague += chance[i] * MAX(points->vagueness[i], 0);
        }
        *prospect = migrad_prospect(sampled->belief, quiet, no_leak);
        prospect->vagueness = vague / sensed;
    }
    prospect->unseen = triggers;
    prospect->unseen_squares = squares;
    return MIGRAD_OK;
}

migrad_status migrad_sampled_survey(const migrad_belief *belief, const struct likelihood *model,
                                    const migrad_pose *poses, struct sight *sights, size_t count,
                                    double *memory, struct prospect *prospects, migrad_error *error)
{
    const struct sampled *sampled = belief->state;
    struct box near = box_around(poses->position, 0);
    for (size_t i = 0; i < 3 * count; i++) {
        near.low[i % 3] = MIN(near.low[i % 3], poses[i / 3].position[i % 3]);
        near.high[i % 3] = MAX(near.high[i % 3], poses[i / 3].position[i % 3]);
    }
    // a small risk matters, where a small chance of detecting does not
    const double reach = sampled_reach(
        sampled, model, model == belief->failure ? FAINT / 100 : WEAK / 2, poses->position_error);
    const size_t room = cloud_room(sampled);
    struct cloud points = {memory, memory + 3 * room, memory + 4 * room, 0,
                           room,   sampled->is_global};
    struct cloud plots = {memory + 5 * room, memory + 5 * room + 3 * (size_t)MAX_PLOTS, NULL, 0,
                          MAX_PLOTS};
    struct box box = near;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= reach;
        box.high[axis] += reach;
    }
    if (sampled->is_global || migrad_factors_near(sampled, &box, NULL))
        chains_visit(&sampled->chains, 0, sampled->chains.count, &box, add_to_cloud, &points);
    find_vagueness(sampled, &points, model != belief->failure);
    if (!sampled->is_global)
        gather_plots(sampled, &near,
                     migrad_likelihood_reach(model, WEAK / 2, poses->position_error), &plots);
    for (size_t i = 0; i < count; i++) {
        struct sight own = {.unit = 0};
        const struct likelihood seeing =
            migrad_likelihood_at(model, &poses[i], reach, sights ? &sights[i] : &own);
        TRY(survey_pose(sampled, &seeing, &poses[i], &points, &plots,
                        memory + 5 * room + 4 * (size_t)MAX_PLOTS, &prospects[i], error));
    }
    return MIGRAD_OK;
}
