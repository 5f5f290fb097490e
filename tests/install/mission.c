/* A user's program, which is both C11 and C++17: it runs a mission to its end. */
#include <migrad/migrad.h>
#include <string.h>

#define BLANK(type, name) \
    type name; \
    memset(&(name), 0, sizeof(name)); \
    (name).size = sizeof(name)

int main(void)
{
    const double event[3] = {6, 3, 0};
    BLANK(migrad_space_options, area);
    area.max[0] = area.max[1] = 10;
    BLANK(migrad_model, sensor);
    sensor.range = 2;
    sensor.steepness = 3;
    sensor.miss = sensor.leak = 0.02;
    BLANK(migrad_belief_options, events);
    events.sensors = &sensor;
    BLANK(migrad_mission_options, task);
    task.events = &events;
    task.step = 0.5;
    BLANK(migrad_world_options, truth);
    truth.events = event;
    truth.event_count = 1;
    truth.robot_count = 2;

    migrad_error error;
    migrad_space *space = NULL;
    migrad_mission *mission = NULL;
    migrad_world *world = NULL;
    bool failed = migrad_space_create(&area, &space, &error) ||
                  migrad_mission_create(space, &task, &mission, &error) ||
                  migrad_world_create(mission, &truth, &world, &error);
    migrad_mission_state state = MIGRAD_MISSION_RUNNING;
    for (int step = 0; !failed && state == MIGRAD_MISSION_RUNNING && step < 2000; step++)
        failed = migrad_world_step(world, &state, &error);
    const migrad_detection *found = NULL;
    size_t count = 0;
    if (failed || migrad_belief_detect(migrad_mission_events(mission), &found, &count, &error))
        fprintf(stderr, "%s\n", error.message);
    const bool is_found = count && found->position[0] > 5 && found->position[0] < 7;
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    migrad_space_destroy(space);
    return !is_found || state != MIGRAD_MISSION_DONE;
}
