/* A robot's control loop: sense, update the belief, and step up the gradient of information. */
#include <math.h>
#include <migrad/migrad.h>
#include <stdlib.h>

static migrad_error error;

static void check(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* Stands in for the hardware: something is at (5, 7). */
static migrad_answer read_sensor(migrad_pose pose)
{
    const double distance = hypot(pose.position[0] - 5, pose.position[1] - 7);
    return drand48() < 0.95 / (1 + exp(distance - 2)) ? MIGRAD_YES : MIGRAD_NO;
}

int main(void)
{
    const migrad_space_options area = {.size = sizeof area, .max = {8, 8}};
    const migrad_model sensor = {.size = sizeof sensor, .range = 2, .miss = 0.05, .leak = 0.01};
    const migrad_belief_options prior = {.size = sizeof prior,
                                         .sensors = &sensor,
                                         .kind = MIGRAD_EXACT,
                                         .cells = {4, 4},
                                         .expected = 1,
                                         .max_count = 2};
    migrad_space *space;
    migrad_belief *events;
    migrad_controller *controller;
    check(migrad_space_create(&area, &space, &error));
    check(migrad_belief_create(space, &prior, &events, &error));
    check(migrad_controller_create(NULL, &controller, &error));

    migrad_robot robot = {.pose.position = {1, 1}};
    for (int step = 0; step < 500; step++) {
        const migrad_reading reading = {.pose = robot.pose, .detected = read_sensor(robot.pose)};
        migrad_pose next;
        check(migrad_belief_update(events, &reading, 1, &error));
        check(migrad_controller_step(controller, events, NULL, &robot, 1, &next, NULL, &error));
        robot.pose = next; // drive there
    }

    const migrad_detection *found;
    size_t count;
    check(migrad_belief_detect(events, &found, &count, &error));
    for (size_t i = 0; i < count; i++)
        printf("(%g, %g) with probability %.3f\n", found[i].position[0], found[i].position[1],
               found[i].probability);
    migrad_controller_destroy(controller);
    migrad_belief_destroy(events);
    migrad_space_destroy(space);
    return count == 0;
}
