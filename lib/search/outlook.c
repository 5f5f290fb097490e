/* What a step at each node is worth. */
#include "core/status.h"
#include "search/mission.h"

#include <string.h>

/* Finding an event is worth this many nats, and losing a robot to a known hazard costs this many.
 */
static const double DISCOVERY = 5, LOSS = 12;

/* Little is left to learn where this share of the prior is unseen, and a reading would sharpen the
 * rest by less than this many nats. Cells can be told apart for good, so an exact belief goes on.
 */
static const double UNSEEN_ENOUGH = 0.01, SHARP_ENOUGH = 0.003, EXACT_ENOUGH = 1e-4;

migrad_status migrad_outlook_find(migrad_mission *mission, const migrad_robot *robot,
                                  struct outlook **outlook, migrad_error *error)
{
    const struct likelihood *sensors = mission->events->models, *own = &sensors[robot->sensor];
    const double height = mission->space->dimensions == 3 ? 0 : robot->pose.position[2];
    struct outlook *nearest = NULL, *unused = mission->outlooks;
    double least = INFINITY;
    for (; unused < mission->outlooks + MAX_OUTLOOKS && unused->nodes; unused++) {
        const migrad_model *other = &sensors[unused->sensor].model;
        const bool is_same = other->shape == own->model.shape &&
                             other->callback == own->model.callback &&
                             other->field_of_view == own->model.field_of_view;
        const double gap = !is_same + fabs(other->miss - own->model.miss) +
                           (fabs(other->range - own->model.range) + fabs(unused->height - height)) /
                               own->model.range;
        nearest = gap < least ? unused : nearest;
        least = MIN(least, gap);
    }
    *outlook = least < 0.1 || unused == mission->outlooks + MAX_OUTLOOKS ? nearest : unused;
    if (*outlook != unused)
        return MIGRAD_OK;
    struct outlook made = {.sensor = robot->sensor, .height = height};
    if (!migrad_outlook_take(mission, &made))
        return NO_MEMORY(error, "the planner's field");
    *unused = made;
    return MIGRAD_OK;
}

bool migrad_outlook_take(migrad_mission *mission, struct outlook *outlook)
{
    mission->pool.failed = false;
    TAKE(&mission->pool, outlook->barren, mission->roadmap.nodes.count);
    TAKE(&mission->pool, outlook->patches, mission->roadmap.patches.count);
    return TAKE(&mission->pool, outlook->nodes, mission->roadmap.nodes.count);
}

/* The triggers to expect from a belief's prior, at an average place. */
static double usual_triggers(const migrad_belief *belief, const struct likelihood *model)
{
    const struct prior *prior = &belief->prior;
    const double radius = migrad_likelihood_reach(model, 0.3, 0), *min = belief->space->min,
                 *max = belief->space->max;
    double share = 1 - model->model.miss;
    for (int axis = 0; axis < (prior->grid.dimensions == 3 ? 3 : 2); axis++)
        share *= MIN(1.7 * radius / (max[axis] - min[axis]), 1);
    return prior->total * share;
}

/* On the move, only this share of a model's footprint is new at each step. */
static double renewal(const struct likelihood *model, double stride)
{
    return MIN(stride / (1.5 * model->model.range), 1);
}

static void price_risk(const struct turn *turn, struct prospect risked, struct worth *worth)
{
    const migrad_belief *hazards = turn->mission->hazards;
    const double leak = hazards->failure->model.leak, caused = MAX(risked.trigger - leak, 0);
    // risk that exploring must accept only ranks routes; if it could forbid them, nobody would
    // start
    const double unknown =
        hazards->options.kind == MIGRAD_EXACT
            ? 2 * risked.information
            : MIN(-expm1(-risked.unseen), 4 * usual_triggers(hazards, hazards->failure));
    const double known = MAX(caused - unknown, 0);
    worth->risk = (float)risked.trigger;
    worth->known = (float)known;
    worth->exposure = (float)(known + (caused - known) * renewal(hazards->failure, turn->stride));
    worth->gain = (float)(worth->gain * (1 - caused) - LOSS * known);
    worth->novelty = worth->gain > 0 ? worth->novelty : 0;
}

static void survey_patch(struct turn *turn, uint32_t patch)
{
    const migrad_mission *mission = turn->mission;
    const migrad_belief *events = mission->events, *hazards = mission->hazards;
    const uint32_t first = mission->roadmap.patches.at[patch],
                   count = mission->roadmap.patches.at[patch + 1] - first;
    struct outlook *outlook = turn->outlook;
    const struct likelihood *sensor = &events->models[outlook->sensor];
    migrad_pose poses[MAX_SURVEYED];
    for (size_t i = 0; i < count; i++) {
        poses[i] = (migrad_pose){.position_error = turn->robot->pose.position_error};
        memcpy(poses[i].position, mission->roadmap.nodes.at[first + i].at,
               sizeof poses[i].position);
        poses[i].position[2] =
            mission->space->dimensions == 3 ? poses[i].position[2] : outlook->height;
    }
    struct prospect seen[MAX_SURVEYED], risked[MAX_SURVEYED];
    if (turn->status == MIGRAD_OK)
        turn->status = events->filter->survey(events, sensor, poses, count, mission->survey_memory,
                                              seen, turn->error);
    if (turn->status == MIGRAD_OK && hazards)
        turn->status = hazards->filter->survey(hazards, hazards->failure, poses, count,
                                               mission->survey_memory, risked, turn->error);
    const double unseen_enough = UNSEEN_ENOUGH * usual_triggers(events, sensor) + 1e-300;
    const double sharp_enough = events->options.kind == MIGRAD_EXACT ? EXACT_ENOUGH : SHARP_ENOUGH;
    for (size_t i = 0; turn->status == MIGRAD_OK && i < count; i++) {
        struct worth *worth = &outlook->nodes[first + i];
        const double discovery = DISCOVERY * renewal(sensor, turn->stride) * seen[i].unseen /
                                 (1 + seen[i].unseen) *
                                 (1 - seen[i].trigger + seen[i].unseen / (1 + seen[i].unseen));
        *worth = (struct worth){
            (float)(discovery + seen[i].sharpening),
            (float)MIN(MAX(seen[i].unseen / unseen_enough, seen[i].sharpening / sharp_enough),
                       1e9)};
        if (hazards)
            price_risk(turn, risked[i], worth);
        outlook->best_gain = MAX(outlook->best_gain, worth->gain);
    }
}

static uint64_t last_change(const migrad_mission *mission, uint32_t patch)
{
    const struct roadmap *roadmap = &mission->roadmap;
    const uint32_t first = roadmap->patches.at[patch], last = roadmap->patches.at[patch + 1] - 1;
    const double *low = roadmap->nodes.at[first].at, *high = roadmap->nodes.at[last].at;
    const double middle[3] = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2,
                              (low[2] + high[2]) / 2};
    const uint64_t events = mission->events->filter->changed(mission->events, middle);
    return events +
           (mission->hazards ? mission->hazards->filter->changed(mission->hazards, middle) : 0);
}

void migrad_outlook_refresh(struct turn *turn, uint32_t patch)
{
    const migrad_mission *mission = turn->mission;
    struct survey_stamp *stamp = &turn->outlook->patches[patch];
    const uint64_t readings = last_change(mission, patch);
    // robots that plan within a moment of each other share a survey, unless one has just failed
    const bool is_recent =
        (double)(mission->step - stamp->step) * turn->stride < 0.7 * turn->sensor->model.range &&
        stamp->step > mission->last_failure;
    if (!stamp->step || (readings != stamp->readings && !is_recent)) {
        survey_patch(turn, patch);
        if (turn->status == MIGRAD_OK)
            *stamp = (struct survey_stamp){0, mission->step, readings};
    }
    stamp->checked = mission->step;
}

double migrad_outlook_risk(struct turn *turn, const migrad_pose *pose)
{
    const migrad_belief *hazards = turn->mission->hazards;
    struct prospect risked = {0};
    if (hazards && turn->status == MIGRAD_OK)
        turn->status = hazards->filter->survey(hazards, hazards->failure, pose, 1,
                                               turn->mission->survey_memory, &risked, turn->error);
    return risked.trigger;
}
