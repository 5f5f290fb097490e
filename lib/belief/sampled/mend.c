#include "belief/sampled/mend.h"

#include "belief/walls.h"
#include "core/status.h"

/* An edit is large if it touches this share of the observations, or of the triggers. */
static const double LARGE_SHARE = 0.125;

/* The effort of the moves after an edit, which takes about 3 ms, and more for each record cut. */
static const double MENDING_EFFORT = 2500, EFFORT_PER_CUT = 2;

/* Taking an observation back out of the thinning leaves its rounding, which matters past this rate.
 * So does the sum of the errors of very many. */
static const double ROUNDED_RATE = 1e4;
enum { MOST_UNFOLDED = 2048 };

/* An amendment takes readings from a place and brings much the same back, so its weight may step
 * there and back, and each step folds all that the place has held. So a change of up to this share
 * waits for the new readings. */
static const double HELD_CHANGE = 0.35;

/* Up to this many observations near a changed wall are each folded again. Past that, the ground
 * there is well searched, and about this many of each place stand for the rest. */
enum { MOST_RETRACED = 1200, RETRACED_PER_PLACE = 8 };

/* A prior that changes by less than this share is within the noise of any number of samples. */
static const double SAME_PRIOR = 0.005;

/* A changed pixel moves the stand-ins of cells this many cells away, and eyes this many pixels. */
static const double STAND_IN_CELLS = 4, EYE_PIXELS = 5;

static const struct box NOWHERE = {{INFINITY, INFINITY, INFINITY},
                                   {-INFINITY, -INFINITY, -INFINITY}};

static void enclose(struct box *box, struct box part)
{
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = MIN(box->low[axis], part.low[axis]);
        box->high[axis] = MAX(box->high[axis], part.high[axis]);
    }
}

static struct box changed_walls(const struct sampled *sampled, const struct floor *floor)
{
    const struct floor *old = &sampled->belief->space->floor;
    struct box box = NOWHERE;
    for (uint32_t row = 0; row < floor->height; row++) {
        const uint8_t *was = old->free + row * floor->width, *is = floor->free + row * floor->width;
        if (memcmp(was, is, floor->width) == 0)
            continue;
        for (uint32_t column = 0; column < floor->width; column++) {
            if (!was[column] == !is[column])
                continue;
            double at[3] = {0};
            floor_centre_at(floor, column, row, at);
            enclose(&box, box_around(at, 0));
        }
    }
    box = box_widened(
        box, fmax(STAND_IN_CELLS * sampled->thinning.grid.side[0], EYE_PIXELS * floor->resolution));
    box.low[2] = -1e101;
    box.high[2] = 1e101;
    return box;
}

/* All that the observations which reach into a box can feel, along rays that cross it. */
static struct box surroundings(const struct sampled *sampled, struct box box)
{
    double reach = 0;
    for (size_t model = 0; model < sampled->belief->model_count; model++)
        reach = fmax(reach, thinning_reach(sampled, model, sampled->widest_error));
    return box_widened(box, reach);
}

static size_t observations_near(const struct sampled *sampled, const struct box *box)
{
    size_t count = 0;
    for (size_t i = 0; i < sampled->places.list.count; i++) {
        const struct place *place = &sampled->places.list.at[i];
        count += migrad_sampled_place_reaches(sampled, place, box) ? place->observations : 0;
    }
    return count;
}

static bool is_large(const struct edit *edit, const struct mending *mending)
{
    const struct sampled *sampled = edit->belief->state;
    double observations = 0, triggers = 0;
    for (size_t i = 0; i < sampled->places.list.count; i++)
        observations += sampled->places.list.at[i].observations;
    for (size_t i = 0; i < edit->cuts.count; i++) {
        struct observation observation;
        migrad_log_read(&edit->belief->log, edit->cuts.at[i].start, &observation);
        triggers += observation.triggers > 0;
    }
    const size_t touched =
        edit->space ? observations_near(sampled, &mending->walls) : edit->cuts.count;
    return (double)touched > LARGE_SHARE * observations ||
           triggers > LARGE_SHARE * sampled->error_squares[0];
}

static bool has_learnt(const struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    struct strength given;
    migrad_strength_init(&given, &belief->options, NULL);
    bool has_learnt = given.centre != belief->strength.centre ||
                      given.spread != belief->strength.spread ||
                      given.alike != belief->strength.alike;
    for (size_t i = 0; i < belief->options.sensor_count; i++) {
        const struct model_use *use = &sampled->uses[i];
        const migrad_model *model = &belief->models[i].model;
        has_learnt |= model->range != use->given.model.range ||
                      model->leak != use->given.model.leak || use->dispersion != 1;
    }
    return has_learnt;
}

/* Imported evidence was thinned through the old walls, and cannot be traced again. */
static bool has_imported_near(const struct sampled *sampled, const struct box *walls)
{
    const struct imported *imported = &sampled->imported;
    const struct window window = grid_window(&imported->grid, walls->low, walls->high, 0);
    EACH_CELL(cell, &imported->grid, window) {
        if (imported->thinning.at[cell] > FAINT)
            return true;
    }
    return false;
}

/* Every record from the first cut on may make factors of its own when it is entered again. */
static bool take_room(struct edit *edit, struct mending *mending)
{
    const migrad_belief *belief = edit->belief;
    struct sampled *sampled = belief->state;
    size_t factors = edit->space ? migrad_sampled_remerge_room(sampled, &mending->walls) : 0;
    for (size_t record = edit->cuts.count ? edit->cuts.at[0].start : edit->staged;
         record < belief->log.words.count;) {
        struct observation observation;
        record = migrad_belief_read(belief, record, &observation);
        factors += factors_from(&belief->models[observation.model], &observation);
    }
    TAKE(&edit->pool, mending->rewound, sampled->places.list.count);
    for (int part = 0; part < THINNING_PARTS; part++) {
        if (sampled->thinning.sums[part])
            TAKE(&edit->pool, mending->sums[part], thinning_size(&sampled->thinning));
    }
    return !edit->pool.failed &&
           migrad_sampled_reserve(sampled, belief->observations.count + 1, factors);
}

/* The outcome is a shallow copy of the belief, with the prior that the new map gives. */
static migrad_status prepare_prior(struct edit *edit, const struct box *walls, migrad_error *error)
{
    migrad_belief *outcome = migrad_pool_copy(&edit->pool, edit->belief, 1, sizeof *outcome);
    struct sampled *sampled =
        migrad_pool_copy(&edit->pool, edit->belief->state, 1, sizeof *sampled);
    if (!outcome || !sampled || !TAKE(&edit->pool, sampled->coarse_mass, sampled->coarse.count))
        return NO_MEMORY(error, "the prior");
    edit->outcome = sampled->belief = outcome;
    outcome->state = sampled;
    TRY(migrad_prior_remap(&outcome->prior, &edit->space->floor, walls, &outcome->options,
                           &edit->pool, error));
    migrad_sampled_weigh_coarse_cells(sampled);
    return migrad_sampled_check_density(sampled, error);
}

migrad_status migrad_sampled_prepare_edit(struct edit *edit, migrad_error *error)
{
    migrad_belief *belief = edit->belief;
    const struct sampled *sampled = belief->state;
    const bool has_imported = sampled->imported.thinning.count,
               is_local = !edit->space ||
                          (spaces_share_a_box(belief->space, edit->space) &&
                           floors_share_pixels(&belief->space->floor, &edit->space->floor));
    struct mending *mending;
    if (!TAKE(&edit->pool, mending, 1))
        return NO_MEMORY(error, "the edit");
    edit->state = mending;
    if (edit->space && is_local)
        mending->walls = changed_walls(sampled, &edit->space->floor);
    if (edit->space && has_imported && (!is_local || has_imported_near(sampled, &mending->walls)))
        return REFUSE(error, "the readings where the map has changed %s", UNLOGGED);
    mending->is_large = !is_local || is_large(edit, mending);
    // what was learnt from evidence that has gone may be wrong anywhere
    if (!has_imported &&
        (!is_local || sampled->is_global || (mending->is_large && has_learnt(sampled))))
        return migrad_edit_replay(edit, error);
    TRY(edit->space ? prepare_prior(edit, &mending->walls, error)
                    : migrad_sampled_prepare(belief, error));
    return take_room(edit, mending) ? MIGRAD_OK : NO_MEMORY(error, "the edit");
}

/* Round all that an observation's place can feel. */
static struct box felt_by(const struct sampled *sampled, const struct observation *observation)
{
    return box_around(observation->pose.position,
                      thinning_reach(sampled, observation->model, sampled->widest_error) +
                          migrad_sampled_place_side(sampled, observation));
}

/* Takes the cuts out of the thinning. Returns a box round where that would not be exact enough. */
static struct box unfold_cuts(struct sampled *sampled, const cut_list *cuts)
{
    const migrad_belief *belief = sampled->belief;
    struct box rough = NOWHERE;
    for (size_t i = 0; i < cuts->count; i++) {
        struct observation observation;
        migrad_log_read(&belief->log, cuts->at[i].start, &observation);
        const struct likelihood *model = &belief->models[observation.model];
        const struct box felt = felt_by(sampled, &observation);
        migrad_rounds_touch(sampled, &felt);
        if (cuts->count > MOST_UNFOLDED ||
            observation.exposure * model_height(&model->model) > ROUNDED_RATE) {
            enclose(&rough, felt);
        } else if (thins_the_prior(model, &observation)) {
            const struct place *place =
                migrad_places_of(&sampled->places, belief,
                                 migrad_sampled_place_side(sampled, &observation), &observation);
            migrad_sampled_trace_and_fold(sampled, &observation,
                                          -observation_weight(sampled, place, observation.model));
        }
    }
    return rough;
}

/* Whether its weight waits. With enough triggers, the new readings cannot move it far. */
static bool is_held(const struct edit *edit, const struct place *place, float before)
{
    const size_t coming = edit->belief->observations.count;
    return coming && fabsf(place->weight / before - 1) <= HELD_CHANGE &&
           (place->weight != before || place->triggers > (float)coming);
}

static void follow_cuts(const struct edit *edit)
{
    struct sampled *sampled = edit->belief->state;
    struct mending *mending = edit->state;
    struct box rough = unfold_cuts(sampled, &edit->cuts);
    const size_t count = mending->rewound_count =
        migrad_sampled_rewind(sampled, &edit->cuts, edit->staged, mending->rewound);
    for (const struct rewound *old = mending->rewound; old < mending->rewound + count; old++) {
        struct place *place = migrad_places_find(&sampled->places, old->before.key);
        const size_t model = old->last.model;
        // where a few stood for the rest, their error stays, and must be small beside what is left
        if (old->before.observations > migrad_sampled_most_refolded(sampled, model) &&
            old->before.triggers > 0 &&
            (!place || place->observations < old->before.observations / 2))
            enclose(&rough, felt_by(sampled, &old->last));
        if (!place || edit->cuts.count > MOST_UNFOLDED)
            continue;
        if (is_held(edit, place, old->before.weight)) {
            place->due = place->weight;
            place->weight = old->before.weight;
        } else if (place->weight != old->before.weight) {
            migrad_sampled_fold_more(sampled, place, model, place->last,
                                     place->weight - old->before.weight);
        }
    }
    rough.high[0] += PACK * sampled->thinning.grid.side[0]; // a fold fills its last pack of cells
    if (rough.low[0] <= rough.high[0])
        migrad_sampled_refold_box(sampled, &rough, SIZE_MAX, mending->sums);
}

static void release_weights(const struct sampled *sampled, const struct mending *mending)
{
    for (size_t i = 0; i < mending->rewound_count; i++) {
        const struct rewound *old = &mending->rewound[i];
        struct place *place = migrad_places_find(&sampled->places, old->before.key);
        if (place && place->due > 0)
            migrad_sampled_release_weight(sampled, place, old->last.model);
    }
}

static void adopt_map(const struct edit *edit, const struct box *walls)
{
    migrad_belief *belief = edit->belief;
    struct sampled *sampled = belief->state;
    const struct sampled *outcome = edit->outcome->state;
    const struct prior *prior = &edit->outcome->prior;
    migrad_belief_set_space(belief, edit->space);
    if (fabs(prior->scale - belief->prior.scale) > SAME_PRIOR * prior->scale)
        migrad_rounds_touch(sampled, &sampled->area);
    belief->prior.scale = prior->scale;
    belief->prior.total = prior->total;
    memcpy((double *)belief->prior.weights, prior->weights, prior->grid.count * sizeof(double));
    memcpy(sampled->coarse_mass, outcome->coarse_mass, sampled->coarse.count * sizeof(double));
    migrad_thinning_find_stand_ins(
        &sampled->thinning, edit->space,
        grid_window(&sampled->thinning.grid, walls->low, walls->high, 0));
}

static void follow_walls(const struct edit *edit)
{
    struct sampled *sampled = edit->belief->state;
    struct mending *mending = edit->state;
    const struct box *walls = &mending->walls, around = surroundings(sampled, *walls);
    const bool is_dense = observations_near(sampled, walls) > MOST_RETRACED;
    if (!is_dense)
        migrad_sampled_fold_near(sampled, walls, SIZE_MAX, -1);
    adopt_map(edit, walls);
    if (is_dense)
        migrad_sampled_refold_box(sampled, &around, RETRACED_PER_PLACE, mending->sums);
    else
        migrad_sampled_fold_near(sampled, walls, SIZE_MAX, 1);
    migrad_rounds_touch(sampled, &around);
    migrad_sampled_remerge(sampled, walls);
    for (size_t i = 0; i < sampled->factors.list.count; i++) {
        const struct factor *factor = &sampled->factors.list.at[i];
        if (factor->view.sight &&
            box_distance_squared(walls, factor->eye) <=
                square(migrad_likelihood_reach(
                    factor->view.model, MAX(sampled->uses[factor->mean.model].cutoff, LEAST_CUTOFF),
                    sampled->widest_error)))
            migrad_sampled_refresh_factor(sampled, i);
    }
}

void migrad_sampled_mend(const struct edit *edit)
{
    migrad_belief *belief = edit->belief;
    struct sampled *sampled = belief->state;
    const struct mending *mending = edit->state;
    if (edit->cuts.count)
        follow_cuts(edit);
    if (edit->space)
        follow_walls(edit);
    if (edit->cuts.count || edit->space) {
        migrad_learning_follow_edit(sampled, mending->is_large);
        SIMD_PICK(belief->options.isa, migrad_sampled_redraw)(sampled);
        migrad_rounds_revisit(sampled, MENDING_EFFORT + EFFORT_PER_CUT * (double)edit->cuts.count);
    }
    if (edit->space) { // the prior is spread over another floor
        belief->renewed = belief_clock(belief);
        migrad_rounds_touch_observed(sampled);
    }
    migrad_sampled_take_observations(sampled);
    release_weights(sampled, mending);
    migrad_belief_index_observations(belief);
}
