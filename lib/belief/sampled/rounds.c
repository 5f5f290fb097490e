/* Visits are run in rounds, each of which changes the posterior a little and then moves the chains
 * after it. A long log at once would leave them stuck. */
#include "belief/sampled/sampled.h"
#include "core/parallel.h"

/* The work that a visit may spend on moves, in factors weighed for a phase, and how many times that
 * a trigger gets. One that no leak explains is rare, and says much. Where there are many factors,
 * one more observation changes little, and gets few moves. */
static const double EFFORT = 3.5, TRIGGER_EFFORT = 3, RARE_EFFORT = 40;

/* The first rounds say most, so they get this much more. That has halved after this many. */
static const double EARLY_EFFORT = 40, EARLY_ROUNDS = 15;

/* After an edit, about ten phases settle the points round a lone trigger. Every count is a factor,
 * so a phase among those costs this many times as much. */
static const double MOST_REVISIT_EFFORT = 150, REVISIT_COUNTS = 8;

/* The narrow window ends where the shape falls to this share. For a sighting that gives a place,
 * the windows reach this many errors from it. */
static const double NARROW_SHARE = 0.15, NARROW_ERRORS = 3, WIDE_ERRORS = 10;

/* In scales. The wide window must hold a point that an observation rules out, and its mirror image.
 */
static const double LEAST_WIDE = 3;

/* Each this many observations of a place make one more of them tell that much less, down to one
 * part in this many. */
enum { FRESH_OBSERVATIONS = 20, MOST_REPEATS = 20 };

/* A round has at most this many observations within two scales of each other. */
enum { CROWD = 4 };

/* Most moves are in a narrow window, where the observation matters most. The rest reach the points
 * that it affects through the triggers that they share with those. */
static void place_windows(const struct sampled *sampled, struct visit *visit,
                          const struct factor *factor)
{
    const struct likelihood *model = &sampled->belief->models[visit->observation.model];
    const migrad_pose *pose = &visit->observation.pose;
    const double faint = sampled->uses[visit->observation.model].faint,
                 reach = sampled_reach(sampled, model, faint, pose->position_error),
                 spread = sampled_spread(sampled, model, pose, faint),
                 narrow =
                     model->model.shape == MIGRAD_INVERSE_SQUARE
                         ? hypot(model->scale, pose->position[2] - sampled->area.low[2])
                         : 1.1 * migrad_likelihood_reach(model, NARROW_SHARE, pose->position_error);
    struct box *windows = visit->windows;
    if (!factor || !migrad_factor_locate(factor, NARROW_ERRORS, &windows[0]) ||
        !migrad_factor_locate(factor, WIDE_ERRORS, &windows[1])) {
        windows[0] =
            box_in_view(pose, narrow, 1.1 * migrad_camera_spread(model, pose, NARROW_SHARE));
        windows[1] = box_in_view(pose, fmax(reach, MAX(2 * narrow, LEAST_WIDE * model->scale)),
                                 fmax(spread, LEAST_WIDE * likelihood_footprint(model, pose)));
    }
    for (size_t i = 0; i < WINDOWS; i++)
        windows[i] = box_within(windows[i], &sampled->area);
    visit->felt = box_within(box_in_view(pose, reach, spread), &sampled->area);
}

/* Any yes or sighting does, and counts that are two deviations above the background. */
static bool stands_out(const struct likelihood *model, double triggers, double exposure)
{
    const double background = exposure * model->model.leak;
    return model->model.reports != MIGRAD_COUNTS || triggers > background + 2 * sqrt(background);
}

static bool is_rare(const struct sampled *sampled, const struct likelihood *model)
{
    return model->model.reports == MIGRAD_YES_NO &&
           (model == sampled->belief->failure || model->model.leak < FAINT);
}

/* The first rounds say most, repeated readings say little, and a small team can afford more. */
static double effort_for(const struct sampled *sampled, const struct visit *visit)
{
    const struct likelihood *model = &sampled->belief->models[visit->observation.model];
    const bool is_trigger =
        visit->factor && stands_out(model, visit->triggers, visit->observation.exposure);
    const double worth = !is_trigger ? 1 : is_rare(sampled, model) ? RARE_EFFORT : TRIGGER_EFFORT;
    return (worth + EARLY_EFFORT / (1 + square((double)sampled->rounds / EARLY_ROUNDS))) * EFFORT /
           sqrt(sampled->uses[visit->observation.model].dispersion) *
           clamp(sqrt(100 / (double)sampled->visit_count), 1, 3.5);
}

static void plan_visit(struct sampled *sampled, struct visit *visit)
{
    if (visit->effort == 0) {
        place_windows(sampled, visit,
                      visit->factor ? &sampled->factors.list.at[visit->factor - 1] : NULL);
        visit->drops = !visit->factor && !sampled->is_global &&
                       !migrad_factors_near(sampled, &visit->felt, 1, NULL);
        // a trigger gets that share of the effort; of silences, only that share is looked at
        const uint32_t repeats = MIN(1 + visit->rank / (uint32_t)FRESH_OBSERVATIONS, MOST_REPEATS);
        visit->stands_for = visit->factor ? 1 : visit->rank % repeats ? 0 : (float)repeats;
        visit->effort = visit->drops || visit->stands_for == 0
                            ? 0
                            : effort_for(sampled, visit) / (visit->factor ? repeats : 1);
    }
    migrad_rounds_touch(sampled, &visit->felt);
}

static void trace_task(void *context, size_t index, size_t worker)
{
    (void)worker;
    struct sampled *sampled = context;
    const struct observation *observation = &sampled->visits[index].observation;
    if (sampled->visits[index].folds)
        trace_sight(&sampled->belief->models[observation->model], &observation->pose,
                    sampled->uses[observation->model].faint, &sampled->visit_sights[index]);
}

static void fold_task(void *context, size_t band, size_t worker)
{
    (void)worker;
    const struct sampled *sampled = context;
    for (size_t i = 0; i < sampled->visit_count; i++) {
        const struct visit *visit = &sampled->visits[i];
        if (visit->folds)
            migrad_sampled_fold(sampled, &visit->observation, visit->weight,
                                &sampled->visit_sights[i], band, sampled->threads);
    }
}

static void move_task(void *context, size_t gang, size_t worker)
{
    const struct sampled *sampled = context;
    const migrad_isa isa = sampled->belief->options.isa;
    const size_t first = gang * GANG, end = MIN(first + GANG, sampled->chains.count);
    float variances[MAX_ROUND];
    for (size_t i = 0; i < sampled->visit_count; i++)
        variances[i] =
            SIMD_PICK(isa, migrad_gang_kernels)->reweigh(sampled, &sampled->visits[i], first, end);
    SIMD_PICK(isa, migrad_moves)(sampled, &sampled->scratch[worker], variances, first, end);
}

static void run_visits(struct sampled *sampled)
{
    const bool has_walls = sampled->belief->space->floor.free;
    double microseconds = 0;
    for (size_t i = 0; i < sampled->visit_count; i++) {
        plan_visit(sampled, &sampled->visits[i]);
        microseconds += (sampled->dimensions == 3 || has_walls ? 10 : 2) +
                        0.01 * (double)sampled->chains.count * sampled->visits[i].effort;
    }
    const size_t threads = sampled->threads =
        threads_for(sampled->belief->options.threads, microseconds);
    if (has_walls)
        migrad_parallel(threads, sampled->visit_count, trace_task, sampled);
    migrad_parallel(threads, threads, fold_task, sampled);
    migrad_parallel(threads, divide_up(sampled->chains.count, GANG), move_task, sampled);
    sampled->visit_count = 0;
    sampled->rounds++;
}

/* Of an observation: a frame has one more for each sighting. */
static bool is_first_visit(const struct sampled *sampled, size_t i)
{
    return !i || sampled->visits[i].observation.record != sampled->visits[i - 1].observation.record;
}

void migrad_rounds_run(struct sampled *sampled)
{
    size_t observations = 0;
    for (size_t i = 0; i < sampled->visit_count; i++)
        observations += is_first_visit(sampled, i);
    if (!observations)
        return;
    run_visits(sampled);
    migrad_learning_advance(sampled, observations);
}

static bool is_crowded(const struct sampled *sampled, const struct observation *observation)
{
    size_t close = 0;
    for (size_t i = 0; i < sampled->visit_count; i++) {
        const struct observation *other = &sampled->visits[i].observation;
        close += distance_squared(other->pose.position, observation->pose.position) <
                     square(2 * sampled->scale) &&
                 is_first_visit(sampled, i);
    }
    return close >= CROWD;
}

struct visit *migrad_rounds_add(struct sampled *sampled, const struct observation *observation)
{
    const size_t count = sampled->visit_count;
    const bool continues =
        count && sampled->visits[count - 1].observation.record == observation->record;
    // the models change only between observations, since the rest of a frame is not yet in a factor
    if (continues && count == MAX_ROUND)
        run_visits(sampled);
    else if (!continues && (count == MAX_ROUND || is_crowded(sampled, observation)))
        migrad_rounds_run(sampled);
    struct visit *visit = &sampled->visits[sampled->visit_count++];
    *visit = (struct visit){*observation};
    return visit;
}

void migrad_rounds_touch(struct sampled *sampled, const struct box *box)
{
    const struct window touched = grid_window(&sampled->chains.tiles, box->low, box->high, 0);
    EACH_CELL(tile, &sampled->chains.tiles, touched)
        sampled->changed[tile] = belief_clock(sampled->belief);
}

void migrad_rounds_touch_observed(struct sampled *sampled)
{
    for (size_t i = 0; i < sampled->chains.tiles.count; i++)
        sampled->changed[i] = sampled->changed[i] ? belief_clock(sampled->belief) : 0;
}

static void settle_factor(struct sampled *sampled, const struct factor *factor, double effort)
{
    struct visit *visit = &sampled->visits[sampled->visit_count++];
    *visit = (struct visit){factor->mean,
                            .effort = effort / sqrt(sampled->uses[factor->mean.model].dispersion)};
    place_windows(sampled, visit, factor);
    if (sampled->visit_count == MAX_ROUND)
        run_visits(sampled);
}

void migrad_rounds_settle(struct sampled *sampled, double effort)
{
    migrad_rounds_touch_observed(sampled);
    for (size_t i = 0; i < sampled->factors.list.count; i++) {
        const struct factor *factor = &sampled->factors.list.at[i];
        if (stands_out(factor->view.model, factor->triggers, factor->mean.exposure))
            settle_factor(sampled, factor, effort);
    }
    run_visits(sampled);
}

static bool needs_revisit(const struct sampled *sampled, const struct factor *factor)
{
    return sampled->changed[grid_cell(&sampled->chains.tiles, factor->anchor)] ==
               belief_clock(sampled->belief) &&
           stands_out(factor->view.model, factor->triggers, factor->mean.exposure);
}

static double revisit_effort(const struct sampled *sampled, const struct likelihood *model,
                             double share)
{
    return (is_rare(sampled, model) ? MOST_REVISIT_EFFORT : fmin(share, MOST_REVISIT_EFFORT)) *
           (model->model.reports == MIGRAD_COUNTS ? REVISIT_COUNTS : 1);
}

void migrad_rounds_revisit(struct sampled *sampled, double effort)
{
    // a visit touches tiles itself, so the factors are listed first
    struct factors *factors = &sampled->factors;
    size_t count = 0;
    for (size_t i = 0; i < factors->list.count; i++)
        count += factors->list.at[i].is_due = needs_revisit(sampled, &factors->list.at[i]);
    for (size_t i = 0; i < factors->list.count; i++) {
        const struct factor *factor = &factors->list.at[i];
        if (factor->is_due)
            settle_factor(sampled, factor,
                          revisit_effort(sampled, factor->view.model, effort / (double)count));
    }
    run_visits(sampled);
}
