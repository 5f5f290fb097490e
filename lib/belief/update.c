/* From a caller's readings to the trials that a filter weighs. */
#include "belief/belief.h"
#include "core/status.h"

static migrad_status check_answer(migrad_answer answer, const char *name, migrad_error *error)
{
    if (answer != MIGRAD_UNKNOWN && answer != MIGRAD_NO && answer != MIGRAD_YES)
        return REFUSE(error, "`%s` is %d; use MIGRAD_YES, MIGRAD_NO or MIGRAD_UNKNOWN", name,
                      (int)answer);
    return MIGRAD_OK;
}

/* Far outside the area means another frame or unit, and would silently teach nothing. */
static migrad_status check_place(const migrad_belief *belief, const double at[3],
                                 migrad_error *error)
{
    const migrad_space *space = belief->space;
    double margin = distance(space->min, space->max) / 4;
    for (size_t i = 0; i < belief->model_count; i++)
        margin = fmax(margin, migrad_likelihood_reach(&belief->models[i], FAINT, 0));
    if (migrad_space_excess(space, at) > margin)
        return REFUSE(error,
                      "the reading at (%.10g, %.10g, %.10g) is far outside the area, which runs "
                      "from (%.10g, %.10g) to (%.10g, %.10g)",
                      at[0], at[1], at[2], space->min[0], space->min[1], space->max[0],
                      space->max[1]);
    return MIGRAD_OK;
}

static migrad_status check_reading(const migrad_belief *belief, const migrad_reading *reading,
                                   migrad_error *error)
{
    TRY(migrad_pose_check(&reading->pose, error));
    TRY(check_place(belief, reading->pose.position, error));
    TRY(migrad_check_amount(reading->exposure, "the exposure", error));
    TRY(check_answer(reading->detected, "detected", error));
    TRY(check_answer(reading->failed, "failed", error));
    if (!isfinite(reading->time))
        return REFUSE(error, "the time is not finite");
    if (belief->options.sensors && reading->sensor >= belief->options.sensor_count)
        return REFUSE(error, "the reading names sensor %zu, but there are %zu",
                      (size_t)reading->sensor, (size_t)belief->options.sensor_count);
    if (reading->detected == MIGRAD_YES && reading->failed == MIGRAD_YES)
        return FAIL(error, MIGRAD_ERR_IMPOSSIBLE, "a robot that has failed cannot detect anything");
    return MIGRAD_OK;
}

bool migrad_trial_is_sound(const migrad_belief *belief, const struct trial *trial)
{
    return trial->model < belief->model_count && trial->exposure > 0 && isfinite(trial->exposure) &&
           migrad_pose_check(&trial->pose, NULL) == MIGRAD_OK;
}

static migrad_status add_trial(migrad_belief *belief, const migrad_reading *reading, size_t model,
                               migrad_answer answer, migrad_error *error)
{
    if (answer == MIGRAD_UNKNOWN)
        return MIGRAD_OK;
    if (answer == MIGRAD_NO && belief->models[model].model.leak == 1)
        return FAIL(error, MIGRAD_ERR_IMPOSSIBLE, "with a leak of 1, the model rules out a \"no\"");
    const struct trial trial = {reading->pose, reading->exposure > 0 ? reading->exposure : 1,
                                (uint32_t)model, answer == MIGRAD_YES, reading->robot};
    return APPEND(belief->trials, trial) ? MIGRAD_OK : NO_MEMORY(error, "the readings");
}

static migrad_status split(migrad_belief *belief, const migrad_reading *reading,
                           migrad_error *error)
{
    TRY(check_reading(belief, reading, error));
    if (!migrad_ledger_enter(&belief->ledger, reading))
        return MIGRAD_OK;
    belief->pending++;
    if (belief->options.sensors && reading->failed != MIGRAD_YES)
        TRY(add_trial(belief, reading, reading->sensor, reading->detected, error));
    if (belief->failure)
        TRY(add_trial(belief, reading, belief->model_count - 1, reading->failed, error));
    return MIGRAD_OK;
}

migrad_status migrad_belief_prepare(migrad_belief *belief, const migrad_reading *readings,
                                    size_t count, migrad_error *error)
{
    if (!belief || (count && !readings))
        return REFUSE(error, "need a belief and readings");
    if (!migrad_ledger_open(&belief->ledger, count))
        return NO_MEMORY(error, "the readings");
    belief->trials.count = belief->pending = 0;
    for (size_t i = 0; i < count; i++) {
        const migrad_status status = split(belief, &readings[i], error);
        if (status != MIGRAD_OK) {
            migrad_ledger_undo(&belief->ledger);
            return count > 1
                       ? FAIL(error, status, "reading %zu: %s", i, error ? error->message : "")
                       : status;
        }
    }
    const migrad_status status =
        belief->trials.count ? belief->filter->prepare(belief, error) : MIGRAD_OK;
    if (status != MIGRAD_OK)
        migrad_belief_finish(belief, false);
    return status;
}

void migrad_belief_finish(migrad_belief *belief, bool commit)
{
    if (belief->trials.count)
        belief->filter->finish(belief, commit);
    if (commit)
        belief->readings += belief->pending;
    else
        migrad_ledger_undo(&belief->ledger);
}

migrad_status migrad_belief_update(migrad_belief *belief, const migrad_reading *readings,
                                   size_t count, migrad_error *error)
{
    TRY(migrad_belief_prepare(belief, readings, count, error));
    migrad_belief_finish(belief, true);
    return MIGRAD_OK;
}
