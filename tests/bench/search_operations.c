/* search_operations SCALE: times the search API, where 10 is the usual size. */
#include "rows.h"

#include <string.h>

static const migrad_model SENSOR = {sizeof SENSOR, .range = 3, .steepness = 1.5, .miss = 0.1,
                                    .leak = 0.02};
static const migrad_model FAILURE = {sizeof FAILURE, MIGRAD_GAUSSIAN, .range = 1.5, .miss = 0.5};
static struct costs costs;
static double scale;

static migrad_reading any_reading(double side)
{
    return (migrad_reading){.pose = {{side * drand48(), side * drand48()}},
                            .detected = drand48() < 0.2 ? MIGRAD_YES : MIGRAD_NO,
                            .failed = MIGRAD_NO};
}

static migrad_belief_summary summary_of(const migrad_belief *belief)
{
    migrad_belief_summary summary = {sizeof summary};
    must(migrad_belief_summarise(belief, &summary, &error));
    return summary;
}

static void time_checkpoint(const char *save, const char *restore, migrad_belief *belief)
{
    migrad_checkpoint saved = {0};
    double seconds;
    TIME(seconds, 3, free(saved.bytes); must(migrad_belief_save(belief, &saved, &error)));
    print_row(save, seconds, (double)saved.length, "bytes, a multiplication each", costs.multiply);
    TIME(seconds, 3, must(migrad_belief_restore(belief, &saved, &error)));
    print_row(restore, seconds, (double)saved.length, "bytes, a multiplication each",
              costs.multiply);
    free(saved.bytes);
}

static void time_exact(const migrad_space *space, const char *name, const migrad_model *sensor,
                       const migrad_model *failure)
{
    const uint32_t side = (uint32_t)pow(6 * 6500 * scale, 1. / 6);
    const migrad_belief_options options = {sizeof options,        sensor,
                                           .failure = failure,    .kind = MIGRAD_EXACT,
                                           .cells = {side, side}, .max_count = 3};
    migrad_belief *belief;
    double seconds;
    must(migrad_belief_create(space, &options, &belief, &error));
    const double maps = (double)summary_of(belief).hypotheses;
    TIME(seconds, 21, const migrad_reading reading = any_reading(20);
         must(migrad_belief_update(belief, &reading, 1, &error)));
    print_row(name, seconds, maps, "maps, an exponential each", costs.exponential);
    if (!failure) {
        const migrad_robot robots[3] = {
            {0, .pose = {{4, 5}}}, {1, .pose = {{9, 9}}}, {2, .pose = {{7, 3}}}};
        double gradient[12], hessian[144];
        migrad_information information = {sizeof information, gradient, hessian};
        migrad_controller *controller;
        must(migrad_controller_create(NULL, &controller, &error));
        TIME(seconds, 3,
             must(migrad_controller_evaluate(controller, belief, NULL, robots, 3, &information,
                                             &error)));
        print_row("Hessian, 3 robots", seconds, 8 * maps, "outcomes, an exponential each",
                  costs.exponential);
        migrad_controller_destroy(controller);
        time_checkpoint("Save, exact", "Restore, exact", belief);
    }
    migrad_belief_destroy(belief);
}

static void time_refinement(const migrad_space *space)
{
    const uint32_t side = (uint32_t)(5 * sqrt(scale));
    const migrad_belief_options options = {sizeof options,
                                           &SENSOR,
                                           .kind = MIGRAD_EXACT,
                                           .cells = {3, 3},
                                           .refine = (const uint32_t[]){side, side, 0},
                                           .refine_count = 1};
    migrad_belief *belief;
    must(migrad_belief_create(space, &options, &belief, &error));
    double seconds = 0;
    while (summary_of(belief).cells[0] != side) {
        migrad_reading reading = any_reading(20);
        const double *at = reading.pose.position;
        reading.detected = hypot(at[0] - 10, at[1] - 10) < 3 ? MIGRAD_YES : MIGRAD_NO;
        TIME(seconds, 1, must(migrad_belief_update(belief, &reading, 1, &error)));
    }
    const migrad_belief_summary after = summary_of(belief);
    print_row("Refinement", seconds,
              (double)(after.readings * (after.cell_count + after.hypotheses)),
              "readings x (cells + maps), an exponential each", costs.exponential);
    migrad_belief_destroy(belief);
}

static void cone(const migrad_pose *pose, const double *points, size_t count, double *shape,
                 double *gradient, double *hessian, void *user_data)
{
    (void)gradient, (void)hessian, (void)user_data;
    for (size_t i = 0; i < count; i++) {
        const double east = points[3 * i] - pose->position[0],
                     north = points[3 * i + 1] - pose->position[1];
        shape[i] = fmax(0, 1 - sqrt(east * east + north * north) / 6);
    }
}

enum twist { PLAIN, GRADIENT, SWEEP, VOLUME, LINKED, CUSTOM, WALLS, TWISTS };

enum { STEPS = 100, SAMPLES = 128, MOVES = 16 };
static const char *const MOVES_FLOOR = "robots x samples x 16 nearby readings, an exponential each";

/* A step's readings at a time, from a mission's log. */
static void time_update(const char *name, const migrad_space *space,
                        const migrad_belief_options *options, const migrad_reading *log)
{
    const size_t robots = (size_t)scale;
    migrad_belief *belief;
    double seconds;
    must(migrad_belief_create(space, options, &belief, &error));
    TIME(seconds, 1,
         for (size_t step = 0; step < STEPS; step++)
             must(migrad_belief_update(belief, log + step * robots, robots, &error)));
    print_row(name, seconds / STEPS, scale * SAMPLES * MOVES, MOVES_FLOOR, costs.exponential);
    migrad_belief_destroy(belief);
}

static void time_queries(migrad_belief *events)
{
    const migrad_belief_summary summary = summary_of(events);
    double seconds, *marginals = calloc(summary.cell_count, sizeof *marginals);
    const migrad_detection *found;
    size_t count;
    TIME(seconds, 3, must(migrad_belief_marginals(events, marginals, summary.cell_count, &error)));
    print_row("Marginals", seconds, 4. * (double)summary.cell_count,
              "cells x 4 places in each, an exponential each", costs.exponential);
    TIME(seconds, 3, must(migrad_belief_detect(events, &found, &count, &error)));
    print_row("Detections", seconds, summary.expected * SAMPLES * 4,
              "points x samples x 4 shifts, an exponential each", costs.exponential);
    free(marginals);
}

static void time_sampled(migrad_mission *mission, double side, const migrad_robot *robot)
{
    migrad_belief *events = migrad_mission_events(mission);
    const uint32_t cells[3] = {(uint32_t)side, (uint32_t)side};
    double seconds, *field = calloc((size_t)cells[0] * cells[1], sizeof *field);
    migrad_controller *controller;
    must(migrad_controller_create(NULL, &controller, &error));
    TIME(
        seconds, 3,
        must(migrad_controller_field(controller, events, NULL, robot, cells, field, NULL, &error)));
    print_row("Information field", seconds, 128. * cells[0] * cells[1],
              "cells x samples, an exponential each", costs.exponential);
    double *gradient = calloc((size_t)scale, MIGRAD_AXES * sizeof *gradient);
    migrad_information information = {sizeof information, gradient};
    TIME(seconds, 5,
         must(migrad_controller_evaluate(controller, events, NULL, robot, (size_t)scale,
                                         &information, &error)));
    print_row("Gradient, sampled", seconds, scale * SAMPLES * MOVES, MOVES_FLOOR,
              costs.exponential);
    free(gradient);
    time_queries(events);
    time_checkpoint("Save, sampled", "Restore, sampled", events);
    migrad_controller_destroy(controller);
    free(field);
}

/* The whole step of a team that has 400 square units, and two events, for each robot. */
static void time_steps(enum twist twist)
{
    static const char *const NAMES[] = {
        "Step, look-ahead",     "Step, gradient",      "Step, sweep", "Step, 3 dimensions",
        "Step, linked hazards", "Step, custom sensor", "Step, walls"};
    const double side = floor(20 * sqrt(scale));
    const uint32_t pixels = (uint32_t)(5 * side);
    int8_t *map = calloc(pixels, pixels);
    for (uint32_t i = 0; map && i < pixels * pixels; i++)
        map[i] = i % pixels % 60 == 59 && i / pixels % 60 > 15 ? 100 : 0;
    const migrad_space_options area = {sizeof area,
                                       .max = {side, side, twist == VOLUME ? 10 : 0},
                                       .occupancy = twist == WALLS ? map : NULL,
                                       .width = pixels,
                                       .height = pixels,
                                       .resolution = 0.2};
    const migrad_model custom = {sizeof custom, MIGRAD_CUSTOM, .range = 6,
                                 .miss = 0.1,   .leak = 0.02,  .callback = cone};
    const migrad_belief_options events = {sizeof events, twist == CUSTOM ? &custom : &SENSOR,
                                          .failure = twist == LINKED ? &FAILURE : NULL,
                                          .expected = 2 * scale};
    const migrad_belief_options hazards = {sizeof hazards, .failure = &FAILURE,
                                           .expected = scale / 4};
    const migrad_mission_options task = {sizeof task, &events, twist == LINKED ? NULL : &hazards,
                                         twist <= SWEEP ? (migrad_planner)twist : MIGRAD_LOOKAHEAD,
                                         .step = 0.5};
    const migrad_world_options truth = {sizeof truth, .event_count = (uint64_t)(2 * scale),
                                        .hazard_count = (uint64_t)(scale / 4),
                                        .robot_count = (uint64_t)scale};
    migrad_world_view view = {sizeof view};
    migrad_space *space;
    migrad_mission *mission;
    migrad_world *world;
    double seconds;
    must(migrad_space_create(&area, &space, &error));
    must(migrad_mission_create(space, &task, &mission, &error));
    must(migrad_world_create(mission, &truth, &world, &error));
    must(migrad_world_look(world, &view, &error));
    migrad_reading *log = calloc(STEPS * view.robot_count, sizeof *log);
    TIME(
        seconds, 1, for (size_t step = 0; log && step < STEPS; step++) {
            must(migrad_world_step(world, NULL, &error));
            memcpy(log + step * view.robot_count, view.readings, view.robot_count * sizeof *log);
        });
    print_row(NAMES[twist], seconds / STEPS, scale * SAMPLES * MOVES, MOVES_FLOOR,
              costs.exponential);
    if (twist == PLAIN) {
        time_update("Sampled update, events", space, &events, log);
        time_update("Sampled update, hazards", space, &hazards, log);
        time_sampled(mission, side, view.robots);
    } else if (twist == LINKED) {
        time_update("Sampled update, linked", space, &events, log);
    }
    free(log);
    migrad_world_destroy(world);
    migrad_mission_destroy(mission);
    migrad_space_destroy(space);
    free(map);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    scale = strtod(argv[1], NULL);
    costs = measure_costs();
    migrad_space *space;
    must(migrad_space_create(&(migrad_space_options){sizeof(migrad_space_options), .max = {20, 20}},
                             &space, &error));
    time_exact(space, "Exact update, events", &SENSOR, NULL);
    time_exact(space, "Exact update, hazards", NULL, &FAILURE);
    time_exact(space, "Exact update, linked", &SENSOR, &FAILURE);
    time_refinement(space);
    migrad_space_destroy(space);
    for (enum twist twist = PLAIN; twist < TWISTS; twist++)
        time_steps(twist);
}
