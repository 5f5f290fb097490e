/* Taking observations in. */
#include "belief/sampled/sampled.h"
#include "core/status.h"

bool migrad_sampled_reserve(struct sampled *sampled, size_t readings, size_t factors)
{
    // a linked belief makes two observations of a reading
    const size_t each = sampled->belief->failure && sampled->belief->options.sensors ? 2 : 1;
    return migrad_places_reserve(&sampled->places, each * MIN(readings, MAX_LOG_WORDS)) &&
           migrad_factors_reserve(sampled, factors);
}

static migrad_status check_observation(const struct sampled *sampled,
                                       const struct observation *observation, migrad_error *error)
{
    const struct likelihood *model = &sampled->belief->models[observation->model];
    if (observation->triggers && model->model.leak == 0 &&
        (model->model.miss == 1 || sampled->belief->prior.total == 0 ||
         box_distance_squared(&sampled->area, observation->pose.position) >
             square(sampled_reach(sampled, model, 1e-300, observation->pose.position_error))))
        return FAIL(
            error, MIGRAD_ERR_IMPOSSIBLE,
            "the model rules the reading out: there is no leak, and no point can trigger it");
    if (model->model.shape != MIGRAD_CUSTOM)
        return MIGRAD_OK;
    // a callback that fails later counts as 0, so try it now on a spiral over its support
    double points[32][3], chance[32];
    for (int i = 0; i < 32; i++) {
        for (int axis = 0; axis < 2; axis++)
            points[i][axis] = observation->pose.position[axis] +
                              model->model.range * i / 32 * cos(2.4 * i - axis * M_PI / 2);
        points[i][2] =
            clamp(observation->pose.position[2], sampled->area.low[2], sampled->area.high[2]);
    }
    return migrad_likelihood_evaluate(model, &observation->pose, points[0], 32, chance, NULL, NULL,
                                      error);
}

migrad_status migrad_sampled_prepare(migrad_belief *belief, migrad_error *error)
{
    struct sampled *sampled = belief->state;
    size_t factors = 0;
    for (size_t i = 0; i < belief->observations.count; i++) {
        const struct observation *observation = &belief->observations.at[i];
        TRY(check_observation(sampled, observation, error));
        factors += factors_from(&belief->models[observation->model], observation);
    }
    bool has_room = migrad_sampled_reserve(sampled, belief->pending, factors);
    for (size_t i = 0; has_room && i < sampled->chains.count / PACK; i++)
        has_room = migrad_bundle_reserve(&sampled->chains.bundles[i], BIRTH_ROOM);
    return has_room ? MIGRAD_OK : NO_MEMORY(error, "the readings");
}

static void mark_fresh(const struct sampled *sampled, struct factor *factor, double exposure)
{
    const double share = exposure / factor->mean.exposure,
                 earlier = factor->round == 1 + sampled->rounds ? factor->fresh : 0;
    factor->fresh = (float)(share + (1 - share) * earlier);
    factor->round = 1 + sampled->rounds;
}

/* Each factor that it adds to gets a visit, and so does its thinning, unless they can share one. */
static void take_observation(struct sampled *sampled, size_t record)
{
    const migrad_belief *belief = sampled->belief;
    struct observation observation;
    size_t next = migrad_log_read(&belief->log, record, &observation);
    const struct likelihood *model = &belief->models[observation.model];
    const bool is_frame = model->model.reports == MIGRAD_SIGHTINGS;
    struct visit *visit = migrad_rounds_add(sampled, &observation);
    struct place *place = migrad_sampled_enter(sampled, &observation, true);
    const float weight = (float)observation_weight(sampled, place, observation.model);
    visit->folds = thins_the_prior(model, &observation);
    visit->weight = weight;
    visit->rank = place->observations;
    for (size_t i = 0; i < factors_from(model, &observation); i++) {
        if (is_frame) {
            visit = migrad_rounds_add(sampled, &observation);
            visit->weight = weight;
        }
        const size_t factor = migrad_sampled_add_factor(sampled, place, &observation, &next);
        migrad_factors_derive(sampled, factor);
        if (model->model.reports == MIGRAD_COUNTS)
            mark_fresh(sampled, &sampled->factors.list.at[factor], observation.exposure);
        visit->factor = 1 + factor;
        // counts tie all the points together, which mix slowly however often a place is read
        visit->rank = model->model.reports == MIGRAD_COUNTS ? 0 : (uint32_t)place->triggers;
        visit->triggers = is_frame ? 1 : (float)observation.triggers;
    }
}

/* They are read back from the log, so that a cache that is rebuilt from it comes out the same. */
void migrad_sampled_take_observations(struct sampled *sampled)
{
    const migrad_belief *belief = sampled->belief;
    for (size_t i = 0; i < belief->observations.count; i++)
        take_observation(sampled, belief->observations.at[i].record);
    migrad_rounds_run(sampled);
}

void migrad_sampled_finish(migrad_belief *belief, bool commit)
{
    if (!commit)
        return;
    migrad_footprints_follow(belief->state);
    migrad_sampled_take_observations(belief->state);
}
