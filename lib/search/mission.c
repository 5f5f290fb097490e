#include "search/mission.h"

#include "core/status.h"

#include <string.h>

/* The gradient planner needs only a direction, which it finds afresh at every step. */
enum { STEERING_DRAWS = 32 };

static migrad_status create_belief(const migrad_mission *mission,
                                   const migrad_belief_options *given, const char *name,
                                   migrad_belief **belief, migrad_error *error)
{
    migrad_belief_options options;
    TRY(migrad_adopt(&options, sizeof options, given, name, error));
    if (!options.threads)
        options.threads = (uint32_t)mission->options.threads;
    TRY(blame(error, name, name, migrad_belief_create(mission->space, &options, belief, error)));
    (*belief)->is_owned = true;
    return MIGRAD_OK;
}

/* In ranges. Nodes are close enough to choose a side of an event, and to keep clear of a hazard. */
static const double NODES_BY_SENSOR = 0.67, NODES_BY_HAZARD = 1.1;

static double node_spacing(const migrad_mission *mission)
{
    double side = mission->hazards ? NODES_BY_HAZARD * mission->hazards->failure->scale : INFINITY;
    for (size_t i = 0; i < mission->events->options.sensor_count; i++)
        side = MIN(side, mission->events->models[i].scale * NODES_BY_SENSOR);
    return side;
}

bool migrad_mission_set_up_planner(migrad_mission *mission, size_t room)
{
    if (!migrad_roadmap_build(&mission->roadmap, mission->space, mission->space->dimensions,
                              mission->node_spacing))
        return false;
    const size_t nodes = mission->roadmap.nodes.count;
    TAKE(&mission->pool, mission->claimed, nodes);
    TAKE(&mission->pool, mission->lingered, nodes);
    TAKE(&mission->pool, mission->reached, nodes);
    TAKE(&mission->pool, mission->path, nodes);
    TAKE(&mission->pool, mission->surveys, SURVEYS_PER_STEP);
    TAKE(&mission->pool, mission->frontier.at, mission->roadmap.edges.count + 2);
    return TAKE(&mission->pool, mission->survey_memory, mission->options.threads * room);
}

static migrad_status set_up(migrad_mission *mission, const migrad_mission_options *given,
                            migrad_error *error)
{
    migrad_mission_options *options = &mission->options;
    TRY(migrad_adopt(options, sizeof *options, given, "mission options", error));
    if (!options->events || (unsigned)options->planner > MIGRAD_SWEEP)
        return REFUSE(error, "a mission needs a belief about events, and a known planner");
    TRY(FIELD("max_risk", migrad_check_probability(options->max_risk, "max_risk", error)));
    TRY(FIELD("done_below", migrad_check_probability(options->done_below, "done_below", error)));
    options->threads = thread_count(options->threads);
    const migrad_controller_options control = {sizeof control, options->objective,
                                               (uint32_t)options->threads, options->step,
                                               STEERING_DRAWS};
    TRY(migrad_controller_create(&control, &mission->controller, error));
    TRY(create_belief(mission, options->events, "events", &mission->events, error));
    if (options->hazards)
        TRY(create_belief(mission, options->hazards, "hazards", &mission->hazards, error));
    else if (mission->events->failure)
        mission->hazards = mission->events;
    options->events = options->hazards = NULL;
    TRY(migrad_team_check(mission->events, mission->hazards, NULL, 0, error));
    mission->node_spacing = node_spacing(mission);
    return migrad_mission_set_up_planner(mission, survey_room(mission->events, mission->hazards))
               ? MIGRAD_OK
               : NO_MEMORY(error, "the planner");
}

migrad_status migrad_mission_create(const migrad_space *space,
                                    const migrad_mission_options *options, migrad_mission **mission,
                                    migrad_error *error)
{
    if (!space || !options || !mission)
        return REFUSE(error, "need a space, options and a place for the mission");
    migrad_mission *made = calloc(1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "the mission");
    made->space = space;
    made->first_space = space->fingerprint;
    const migrad_status status = set_up(made, options, error);
    if (status == MIGRAD_OK)
        *mission = made;
    else
        migrad_mission_destroy(made);
    return status;
}

void migrad_mission_destroy(migrad_mission *mission)
{
    if (!mission)
        return;
    migrad_belief_destroy(separate_hazards(mission));
    migrad_belief_destroy(mission->events);
    migrad_controller_destroy(mission->controller);
    migrad_roadmap_free(&mission->roadmap);
    migrad_pool_free(&mission->pool);
    free(mission->agents.at);
    free(mission->tours.cells.at);
    free(mission->next.at);
    free(mission->turns.at);
    free(mission->spaces.at);
    free(mission);
}

migrad_belief *migrad_mission_events(migrad_mission *mission)
{
    return mission ? mission->events : NULL;
}

migrad_belief *migrad_mission_hazards(migrad_mission *mission)
{
    return mission ? mission->hazards : NULL;
}

migrad_robot *migrad_mission_last_team(const migrad_mission *mission)
{
    migrad_robot *robots = calloc(mission->agents.count + 1, sizeof *robots);
    for (size_t i = 0; robots && i < mission->agents.count; i++) {
        const struct agent *agent = &mission->agents.at[i];
        robots[i].state = agent->is_lost                      ? MIGRAD_ROBOT_LOST
                          : agent->status == MIGRAD_PLAN_NONE ? MIGRAD_ROBOT_TEAMMATE
                                                              : MIGRAD_ROBOT_READY;
        memcpy(robots[i].pose.position, agent->expected, sizeof agent->expected);
    }
    return robots;
}

/* When there is no room, a failure takes the place of something else. */
static void raise_alarm(migrad_mission *mission, const double at[3], bool is_failure)
{
    if (!is_failure && mission->alarm_count >= MAX_ALARMS / 2)
        return;
    struct alarm *alarm =
        &mission->alarms[mission->alarm_count < MAX_ALARMS ? mission->alarm_count++ : 0];
    memcpy(alarm->at, at, sizeof alarm->at);
    alarm->is_failure = is_failure;
    if (is_failure)
        migrad_outlook_forget(mission, alarm->at, alarm_reach(mission));
}

/* For the observations of a belief's last update, which leave out repeated readings. */
static void raise_alarms(migrad_mission *mission, const migrad_belief *belief)
{
    for (size_t i = 0; i < belief->observations.count; i++) {
        const struct observation *observation = &belief->observations.at[i];
        if (observation->triggers)
            raise_alarm(mission, observation->pose.position,
                        belief == mission->hazards &&
                            &belief->models[observation->model] == belief->failure);
    }
}

static migrad_status take(migrad_mission *mission, const struct delivery *delivery,
                          migrad_error *error)
{
    TRY(migrad_belief_prepare(migrad_mission_events(mission), delivery, error));
    migrad_belief *hazards = separate_hazards(mission);
    const migrad_status status = hazards ? migrad_belief_take(hazards, delivery, error) : MIGRAD_OK;
    migrad_belief_finish(mission->events, delivery, status == MIGRAD_OK);
    TRY(status);
    raise_alarms(mission, mission->events);
    if (hazards)
        raise_alarms(mission, hazards);
    return MIGRAD_OK;
}

migrad_status migrad_mission_observe(migrad_mission *mission, const migrad_reading *readings,
                                     size_t count, migrad_error *error)
{
    return take(mission, &(struct delivery){readings, NULL, count, NULL}, error);
}

migrad_status migrad_mission_measure(migrad_mission *mission,
                                     const migrad_measurement *measurements, size_t count,
                                     bool *is_new, migrad_error *error)
{
    return take(mission, &(struct delivery){NULL, measurements, count, is_new}, error);
}
