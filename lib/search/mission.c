#include "search/mission.h"

#include "core/status.h"

#include <string.h>

static migrad_status create_belief(const migrad_mission *mission,
                                   const migrad_belief_options *given, const char *name,
                                   migrad_belief **belief, migrad_error *error)
{
    migrad_belief_options options;
    TRY(migrad_adopt(&options, sizeof options, given, name, error));
    if (!options.threads)
        options.threads = (uint32_t)mission->options.threads;
    const migrad_status status = migrad_belief_create(mission->space, &options, belief, error);
    return status == MIGRAD_OK ? status
                               : FAIL(error, status, "%s: %s", name, error ? error->message : "");
}

static migrad_status set_up(migrad_mission *mission, const migrad_mission_options *given,
                            migrad_error *error)
{
    migrad_mission_options *options = &mission->options;
    TRY(migrad_adopt(options, sizeof *options, given, "mission options", error));
    if (!options->events || (unsigned)options->planner > MIGRAD_GRADIENT)
        return REFUSE(error, "a mission needs a belief about events, and a known planner");
    options->threads = thread_count(options->threads);
    const migrad_controller_options control = {sizeof control, options->objective,
                                               (uint32_t)options->threads, options->step};
    TRY(migrad_controller_create(&control, &mission->controller, error));
    TRY(create_belief(mission, options->events, "events", &mission->events, error));
    if (options->hazards)
        TRY(create_belief(mission, options->hazards, "hazards", &mission->hazards, error));
    else if (mission->events->failure)
        mission->hazards = mission->events;
    options->events = options->hazards = NULL;
    return migrad_team_check(mission->events, mission->hazards, NULL, 0, error);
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
    if (mission->hazards != mission->events)
        migrad_belief_destroy(mission->hazards);
    migrad_belief_destroy(mission->events);
    migrad_controller_destroy(mission->controller);
    free(mission->next.at);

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

migrad_status migrad_mission_observe(migrad_mission *mission, const migrad_reading *readings,
                                     size_t count, migrad_error *error)
{
    TRY(migrad_belief_prepare(migrad_mission_events(mission), readings, count, error));
    migrad_status status = MIGRAD_OK;
    if (mission->hazards && mission->hazards != mission->events)
        status = migrad_belief_update(mission->hazards, readings, count, error);
    migrad_belief_finish(mission->events, status == MIGRAD_OK);
    return status;
}

migrad_status migrad_mission_plan(migrad_mission *mission, const migrad_robot *robots, size_t count,
                                  migrad_plan *plans, migrad_mission_state *state,
                                  migrad_error *error)
{
    if (!mission || (count && !plans))
        return REFUSE(error, "need a mission and room for the plans");
    TRY(migrad_team_check(mission->events, mission->hazards, robots, count, error));
    if (!RESIZE(mission->next, count))
        return NO_MEMORY(error, "the plans");
    TRY(migrad_controller_step(mission->controller, mission->events, mission->hazards, robots,
                               count, mission->next.at, NULL, error));
    bool anyone = false;
    for (size_t i = 0; i < count; i++) {
        const migrad_pose *next = &mission->next.at[i];
        plans[i] = (migrad_plan){*next,
                                 {0},
                                 next->position,
                                 1,
                                 robots[i].state == MIGRAD_ROBOT_READY ? MIGRAD_PLAN_MOVE
                                                                       : MIGRAD_PLAN_NONE};
        memcpy(plans[i].goal, next->position, sizeof plans[i].goal);
        anyone |= robots[i].state != MIGRAD_ROBOT_LOST;
    }

    if (state)
        *state = anyone ? MIGRAD_MISSION_RUNNING : MIGRAD_MISSION_TEAM_LOST;
    return MIGRAD_OK;
}
