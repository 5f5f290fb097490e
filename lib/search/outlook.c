/* What a step at each node is worth. */
#include "core/status.h"
#include "search/mission.h"

#include <string.h>

/* Finding an event is worth this many nats, and losing a robot to a known hazard costs this many.
 */
static const double DISCOVERY = 5, LOSS = 1;

/* Little is left to learn where this share of the prior is unseen, and a reading would sharpen the
 * rest by less than this many nats. Cells can be told apart for good, so an exact belief goes on.
 */
static const double UNSEEN_ENOUGH = 0.01, SHARP_ENOUGH = 5e-4, EXACT_ENOUGH = 1e-4;

/* A survey lasts while a robot travels this many ranges, or this share of the way to the patch. */
static const double FRESH = 0.9, STALE = 1;

/* In nodes: how far round a robot the patches are surveyed ahead of its search. */
static const double QUEUED = 10;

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
    if (mission->space->floor.free)
        TAKE(&mission->pool, outlook->sights, mission->roadmap.nodes.count);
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

static double gain_of(const struct turn *turn, struct prospect seen)
{
    const double unseen = seen.unseen / (1 + seen.unseen); // a crowd still gives only one bit
    return DISCOVERY * renewal(turn->sensor, turn->stride) * unseen * (1 - seen.trigger + unseen) +
           seen.information * seen.vagueness;
}

/* One fan of rays serves the sensor and the failure model. */
static void trace_for_both(const migrad_mission *mission, const struct likelihood *sensor,
                           const migrad_pose *pose, struct sight *sight)
{
    double reach = migrad_likelihood_reach(sensor, SENSOR_SURVEYED, pose->position_error);
    if (mission->hazards)
        reach = fmax(reach, migrad_likelihood_reach(mission->hazards->failure, FAILURE_SURVEYED,
                                                    pose->position_error));
    sensor->trace(sight, &mission->space->floor, pose->position, reach);
}

/* Returns the largest gain. */
static double survey_patch(struct turn *turn, uint32_t patch, void *memory)
{
    const migrad_mission *mission = turn->mission;
    const migrad_belief *events = mission->events, *hazards = mission->hazards;
    const uint32_t first = mission->roadmap.patches.at[patch],
                   count = mission->roadmap.patches.at[patch + 1] - first;
    struct outlook *outlook = turn->outlook;
    // a camera will be aimed, so a node is worth what can be seen all round it
    struct likelihood all_round = events->models[outlook->sensor];
    const struct likelihood *sensor = &all_round;
    all_round.is_camera &= !all_round.directional;
    struct sight *sights = outlook->sights ? outlook->sights + first : NULL;
    migrad_pose poses[MAX_SURVEYED];
    for (size_t i = 0; i < count; i++) {
        poses[i] = (migrad_pose){.position_error = turn->robot->pose.position_error};
        memcpy(poses[i].position, mission->roadmap.nodes.at[first + i].at,
               sizeof poses[i].position);
        poses[i].position[2] =
            mission->space->dimensions == 3 ? poses[i].position[2] : outlook->height;
        if (sights && sights[i].unit == 0)
            trace_for_both(mission, sensor, &poses[i], &sights[i]);
    }
    struct prospect seen[MAX_SURVEYED], risked[MAX_SURVEYED];
    if (turn->status != MIGRAD_OK)
        return 0;
    turn->status =
        events->filter->survey(events, sensor, poses, sights, count, memory, seen, turn->error);
    if (turn->status == MIGRAD_OK && hazards)
        turn->status = hazards->filter->survey(hazards, hazards->failure, poses, sights, count,
                                               memory, risked, turn->error);
    if (turn->status != MIGRAD_OK)
        return 0;
    double best_gain = 0;
    const double unseen_enough = UNSEEN_ENOUGH * usual_triggers(events, sensor) + 1e-300;
    const double sharp_enough = events->options.kind == MIGRAD_EXACT ? EXACT_ENOUGH : SHARP_ENOUGH;
    for (size_t i = 0; i < count; i++) {
        struct worth *worth = &outlook->nodes[first + i];
        *worth =
            (struct worth){(float)gain_of(turn, seen[i]),
                           (float)MIN(MAX(seen[i].unseen / unseen_enough,
                                          seen[i].information * seen[i].vagueness / sharp_enough),
                                      1e9)};
        worth->sharpens = seen[i].information * seen[i].vagueness > sharp_enough;
        if (hazards)
            price_risk(turn, risked[i], worth);
        best_gain = MAX(best_gain, worth->gain);
    }
    return best_gain;
}

/* Marks a patch as surveyed now, if it needs to be. Further ones may be older. */
static bool stamp_if_stale(const struct turn *turn, uint32_t patch)
{
    const migrad_mission *mission = turn->mission;
    const struct roadmap *roadmap = &mission->roadmap;
    const double *low = roadmap->nodes.at[roadmap->patches.at[patch]].at,
                 *high = roadmap->nodes.at[roadmap->patches.at[patch + 1] - 1].at;
    const double middle[3] = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2,
                              (low[2] + high[2]) / 2};
    const uint64_t readings =
        mission->events->filter->changed(mission->events, middle) +
        (mission->hazards ? mission->hazards->filter->changed(mission->hazards, middle) : 0);
    struct survey_stamp *stamp = &turn->outlook->patches[patch];
    const double away =
        distance(middle, roadmap->nodes.at[turn->start].at) - distance(low, high) / 2;
    const bool is_recent = (double)(mission->step - stamp->step) * turn->stride <
                           MAX(FRESH * turn->sensor->model.range, STALE * away);
    if (stamp->step &&
        (readings == stamp->readings || is_recent || mission->surveyed >= SURVEYS_PER_STEP))
        return false;
    turn->mission->surveyed++;
    *stamp = (struct survey_stamp){mission->step, mission->step, readings};
    return true;
}

void migrad_outlook_refresh(struct turn *turn, uint32_t patch)
{
    if (stamp_if_stale(turn, patch))
        turn->outlook->best_gain =
            fmax(turn->outlook->best_gain, survey_patch(turn, patch, turn->mission->survey_memory));
    turn->outlook->patches[patch].checked = turn->mission->step;
    if (turn->status != MIGRAD_OK)
        turn->outlook->patches[patch].step = 0;
}

/* Calls `visit` for each patch within `reach` of a position. */
static void each_patch_near(const struct roadmap *roadmap, const double at[3], double reach,
                            void (*visit)(const void *context, uint32_t patch), const void *context)
{
    const struct window window = grid_window(&roadmap->blocks, at, at, reach);
    EACH_CELL(block, &roadmap->blocks, window) {
        for (uint32_t patch = roadmap->block_patches[block];
             patch < roadmap->block_patches[block + 1]; patch++)
            visit(context, patch);
    }
}

static void enqueue(const void *context, uint32_t patch)
{
    const struct turn *turn = context;
    migrad_mission *mission = turn->mission;
    if (mission->surveyed < SURVEYS_PER_STEP && stamp_if_stale(turn, patch))
        mission->surveys[mission->survey_count++] = (struct survey){*turn, patch, 0};
}

void migrad_outlook_queue(const struct turn *turn)
{
    each_patch_near(&turn->mission->roadmap, turn->robot->pose.position,
                    QUEUED * turn->mission->roadmap.side, enqueue, turn);
}

static void forget(const void *context, uint32_t patch)
{
    const migrad_mission *mission = context;
    for (size_t i = 0; i < MAX_OUTLOOKS && mission->outlooks[i].nodes; i++)
        mission->outlooks[i].patches[patch] = (struct survey_stamp){0};
}

void migrad_outlook_forget(migrad_mission *mission, const double at[3], double reach)
{
    each_patch_near(&mission->roadmap, at, reach, forget, mission);
}

static void survey_task(void *context, size_t task, size_t worker)
{
    const migrad_mission *mission = context;
    struct survey *survey = &mission->surveys[task];
    survey->turn.error = NULL;
    survey->best_gain = survey_patch(&survey->turn, survey->patch,
                                     mission->survey_memory +
                                         worker * survey_room(mission->events, mission->hazards));
}

void migrad_outlook_survey_queue(migrad_mission *mission)
{
    migrad_parallel(mission->options.threads, mission->survey_count, survey_task, mission);
    while (mission->survey_count) {
        const struct survey *survey = &mission->surveys[--mission->survey_count];
        struct outlook *outlook = survey->turn.outlook;
        outlook->best_gain = MAX(outlook->best_gain, survey->best_gain);
        if (survey->turn.status != MIGRAD_OK) // it will be tried again, for the message
            outlook->patches[survey->patch] = (struct survey_stamp){0};
    }
}

double migrad_outlook_risk(struct turn *turn, const migrad_pose *pose)
{
    const migrad_belief *hazards = turn->mission->hazards;
    struct prospect risked = {0};
    if (hazards && turn->status == MIGRAD_OK)
        turn->status = hazards->filter->survey(hazards, hazards->failure, pose, NULL, 1,
                                               turn->mission->survey_memory, &risked, turn->error);
    return risked.trigger;
}

void migrad_outlook_aim(struct turn *turn, migrad_pose *pose)
{
    enum { MOST = 16 };
    const migrad_belief *events = turn->mission->events;
    const size_t count = (size_t)clamp(3 * M_PI / turn->sensor->model.field_of_view, 4, MOST);
    migrad_pose poses[MOST];
    struct sight sights[MOST] = {{.unit = 0}};
    struct prospect seen[MOST];
    trace_sight(turn->sensor, pose, SENSOR_SURVEYED, sights);
    // the headings turn from step to step, so that none is left out
    for (size_t i = 0; i < count; i++) {
        poses[i] = *pose;
        poses[i].heading = remainder(
            2 * M_PI * ((double)i + 0.618 * (double)turn->mission->step) / (double)count, 2 * M_PI);
        sights[i] = sights[0];
    }
    if (turn->status == MIGRAD_OK)
        turn->status = events->filter->survey(events, turn->sensor, poses, sights, count,
                                              turn->mission->survey_memory, seen, turn->error);
    double best = 0;
    for (size_t i = 0; turn->status == MIGRAD_OK && i < count; i++) {
        pose->heading = gain_of(turn, seen[i]) > best ? poses[i].heading : pose->heading;
        best = fmax(best, gain_of(turn, seen[i]));
    }
}
