/* The simulated world: it answers the robots with the true μ and α. */
#include "search/world/world.h"

#include "core/status.h"
#include "likelihood/draw.h"
#include "search/stopping.h"

enum { MAX_TRUE_POINTS = 1 << 20, MAX_STEP_SIGHTINGS = 1 << 18 };

static migrad_status check_options(const migrad_world_options *options, size_t sensors,
                                   migrad_error *error)
{
    if (options->robot_count > MAX_ROBOTS)
        return FIELD("robot_count",
                     FAIL(error, MIGRAD_ERR_LIMIT, "a world has at most %d robots", MAX_ROBOTS));
    if (MAX(options->event_count, options->hazard_count) > MAX_TRUE_POINTS)
        return FIELD(options->event_count > MAX_TRUE_POINTS ? "event_count" : "hazard_count",
                     FAIL(error, MIGRAD_ERR_LIMIT, "a world has at most %d true events or hazards",
                          MAX_TRUE_POINTS));
    if (options->decoy_count > MAX_TRUE_POINTS - options->event_count)
        return FIELD("decoy_count",
                     FAIL(error, MIGRAD_ERR_LIMIT, "a world has at most %d events and decoys",
                          MAX_TRUE_POINTS));
    if (!options->robot_count || (sensors > 1 && sensors != options->robot_count))
        return FIELD(
            "robot_count",
            REFUSE(error,
                   "a world needs robots, and one sensor for all or one for each: it has %zu "
                   "robots and %zu sensors",
                   (size_t)options->robot_count, sensors));
    return FIELD("clearance", migrad_check_amount(options->clearance, "the clearance", error));
}

static migrad_status set_up_sensors(migrad_world *world, migrad_error *error)
{
    const migrad_belief *events = world->mission->events;
    const migrad_model *sensors =
        world->options.sensors ? world->options.sensors : events->options.sensors;
    for (size_t i = 0; i < events->options.sensor_count; i++) {
        TRY(migrad_likelihood_init(&world->sensors[i], NTH(sensors, i), events->space,
                                   events->options.isa, error));
        if (world->sensors[i].model.reports != events->models[i].model.reports)
            return REFUSE(error,
                          "true sensor %zu must report what the belief's does: yes or no, "
                          "sightings or counts",
                          i);
    }
    return MIGRAD_OK;
}

/* Room for ten deviations above the mean, were every robot to see every event at its best. */
static migrad_status make_room_for_sightings(migrad_world *world, migrad_error *error)
{
    double strength = 0, mean = 0;
    for (size_t i = 0; i < world->sensed.count; i++)
        strength += world->sensed.strengths[i];
    for (size_t i = 0; i < world->options.robot_count; i++) {
        const migrad_model *model = &world->sensors[world->robots[i].sensor].model;
        if (model->reports == MIGRAD_SIGHTINGS)
            mean += model->leak + strength;
    }
    world->sighting_room = (size_t)fmin(square(sqrt(mean) + 5), MAX_STEP_SIGHTINGS);
    return TAKE(&world->pool, world->sightings, world->sighting_room)
               ? MIGRAD_OK
               : NO_MEMORY(error, "the world");
}

/* Of what its own options leave open: whether robots are replaced, and where their bases are. */
static void inform_mission(const migrad_world *world)
{
    migrad_mission *mission = world->mission;
    if (mission->options.replaced == MIGRAD_UNKNOWN)
        mission->is_replaced = !world->options.no_replacement;
    migrad_mission_price_loss(mission, false);
    for (size_t i = 0; i < mission->vehicles.count; i++) {
        struct vehicle *vehicle = &mission->vehicles.at[i];
        if (vehicle->has_base || vehicle->id >= world->options.robot_count)
            continue;
        memcpy(vehicle->base, world->homes[vehicle->id].position, sizeof vehicle->base);
        vehicle->has_base = true;
    }
}

static migrad_status set_up(migrad_world *world, const migrad_world_options *given,
                            migrad_error *error)
{
    const migrad_world_options *options = &world->options;
    const migrad_belief *events = world->mission->events;
    TRY(migrad_adopt(&world->options, sizeof world->options, given, "world options", error));
    TRY(check_options(options, events->options.sensor_count, error));
    world->events.count = options->event_count;
    world->hazards.count = options->hazard_count;
    const size_t sensed = options->event_count + options->decoy_count;
    TAKE(&world->pool, world->events.at, 3 * sensed);
    TAKE(&world->pool, world->events.strengths, sensed);
    TAKE(&world->pool, world->is_confirmed, options->event_count);
    world->sensed = (struct points){world->events.at, world->events.strengths, sensed};
    TAKE(&world->pool, world->hazards.at, 3 * options->hazard_count);
    TAKE(&world->pool, world->responses, MAX(sensed, options->hazard_count));
    TAKE(&world->pool, world->sensors, events->options.sensor_count);
    TAKE(&world->pool, world->robots, options->robot_count);
    TAKE(&world->pool, world->homes, options->robot_count);
    TAKE(&world->pool, world->readings, options->robot_count);
    TAKE(&world->pool, world->measurements, options->robot_count);
    TAKE(&world->pool, world->sent, options->robot_count);
    TAKE(&world->pool, world->plans, options->robot_count);
    if (world->pool.failed)
        return NO_MEMORY(error, "the world");
    for (size_t i = 0; i < options->robot_count; i++)
        world->measurements[i].size = sizeof *world->measurements;
    TRY(FIELD("sensors", set_up_sensors(world, error)));
    TRY(migrad_world_populate(world, error));
    TRY(make_room_for_sightings(world, error));
    inform_mission(world);
    return MIGRAD_OK;
}

migrad_status migrad_world_create(migrad_mission *mission, const migrad_world_options *options,
                                  migrad_world **world, migrad_error *error)
{
    if (!mission || !options || !world)
        return REFUSE(error, "need a mission, options and a place for the world");
    migrad_world *made = calloc(1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "the world");
    made->mission = mission;
    const migrad_status status = set_up(made, options, error);
    if (status == MIGRAD_OK)
        *world = made;
    else
        migrad_world_destroy(made);
    return status;
}

void migrad_world_destroy(migrad_world *world)
{
    if (world)
        migrad_pool_free(&world->pool);
    free(world);
}

static size_t count_before(struct points points, double x)
{
    size_t count = 0;
    for (size_t step = MAX_TRUE_POINTS; step; step /= 2)
        count += count + step <= points.count && points.by_x[3 * (count + step - 1)] < x ? step : 0;
    return count;
}

/* A point whose response is below the rounding of 1 − k is left out. */
static migrad_status set_scene(migrad_world *world, const struct likelihood *model,
                               const migrad_pose *pose, struct points points, struct scene *scene,
                               migrad_error *error)
{
    const double reach =
        model->model.floor > 0 ? INFINITY : 1.001 * migrad_likelihood_reach(model, 1e-17, 0);
    const size_t first = count_before(points, pose->position[0] - reach),
                 count = count_before(points, pose->position[0] + reach) - first;
    *scene = (struct scene){model,
                            pose,
                            points.by_x + 3 * first,
                            world->responses,
                            points.strengths ? points.strengths_by_x + first : NULL,
                            count};
    return migrad_likelihood_evaluate(model, pose, scene->points, count, world->responses, NULL,
                                      NULL, error);
}

static migrad_status report(migrad_world *world, const struct scene *scene, struct random *random,
                            migrad_measurement *measurement, migrad_error *error)
{
    bool detected;
    if (scene->model->model.reports == MIGRAD_SIGHTINGS) {
        migrad_sighting *frame = world->sightings + world->sighting_count;
        size_t count;
        if (!migrad_draw_frame(scene, random, frame, world->sighting_room - world->sighting_count,
                               &count))
            return FAIL(error, MIGRAD_ERR_LIMIT, "a world has at most %zu sightings in a step",
                        world->sighting_room);
        world->sighting_count += count;
        measurement->sightings = frame;
        measurement->sighting_count = count;
        detected = count > 0;
    } else if (scene->model->model.reports == MIGRAD_COUNTS) {
        measurement->counts = migrad_draw_counts(scene, random);
        measurement->duration = 1;
        detected = measurement->counts > 0;
    } else {
        detected = migrad_draw_trigger(scene, random);
    }
    measurement->reading.detected = detected ? MIGRAD_YES : MIGRAD_NO;
    return MIGRAD_OK;
}

/* A robot that is wrong about where it is, is as wrong about the locations of what it sees. */
static void misplace(migrad_world *world, struct random *random, migrad_measurement *measurement)
{
    migrad_pose *pose = &measurement->reading.pose;
    migrad_sighting *frame = world->sightings + world->sighting_count - measurement->sighting_count;
    for (int axis = 0; pose->position_error > 0 && axis < world->mission->space->dimensions;
         axis++) {
        const double deviations = random_normal(random);
        pose->position[axis] += pose->position_error * deviations;
        for (size_t i = 0; i < measurement->sighting_count; i++) {
            if (frame[i].has & MIGRAD_HAS_LOCATION)
                frame[i].location[axis] += pose->position_error * deviations;
        }
    }
}

static migrad_status sense(migrad_world *world, const migrad_robot *robot,
                           migrad_measurement *measurement, migrad_error *error)
{
    const migrad_belief *hazards = world->mission->hazards;
    struct random random =
        random_stream(world->options.seed, RANDOM_SENSING, robot->id, world->steps);
    *measurement = (migrad_measurement){sizeof *measurement,
                                        {.robot = robot->id,
                                         .sequence = world->steps + 1,
                                         .pose = robot->pose,
                                         .time = (double)world->steps,
                                         .sensor = robot->sensor}};
    if (robot->state == MIGRAD_ROBOT_LOST)
        return MIGRAD_OK;
    migrad_pose truly = robot->pose;
    truly.position_error = 0;
    migrad_reading *reading = &measurement->reading;
    reading->failed = reading->detected = MIGRAD_NO;
    struct scene scene;
    if (hazards) {
        TRY(set_scene(world, hazards->failure, &truly, world->hazards, &scene, error));
        reading->failed = migrad_draw_trigger(&scene, &random) ? MIGRAD_YES : MIGRAD_NO;
    }
    if (reading->failed == MIGRAD_NO) {
        TRY(set_scene(world, &world->sensors[robot->sensor], &truly, world->sensed, &scene, error));
        TRY(report(world, &scene, &random, measurement, error));
    }
    misplace(world, &random, measurement);
    return MIGRAD_OK;
}

migrad_status migrad_world_step(migrad_world *world, migrad_mission_state *state,
                                migrad_error *error)
{
    if (!world)
        return REFUSE(error, "need a world");
    const size_t count = world->options.robot_count;
    size_t sent = 0;
    world->sighting_count = world->verdict_count = 0;
    for (size_t i = 0; i < world->mission->events->options.sensor_count; i++)
        likelihood_set_space(&world->sensors[i], world->mission->space); // it may be a new one
    for (size_t i = 0; i < count; i++) {
        TRY(sense(world, &world->robots[i], &world->measurements[i], error));
        world->readings[i] = world->measurements[i].reading;
        if (world->robots[i].state != MIGRAD_ROBOT_LOST)
            world->sent[sent++] = world->measurements[i];
    }
    TRY(migrad_mission_measure(world->mission, world->sent, sent, NULL, error));
    if (world->options.has_operator)
        TRY(migrad_operator_judge(world, error));
    world->steps++;
    for (size_t i = 0; i < count; i++) {
        if (world->readings[i].failed != MIGRAD_YES)
            continue;
        world->lost++;
        if (world->options.no_replacement)
            world->robots[i].state = MIGRAD_ROBOT_LOST;
        else
            migrad_world_replace(world, i);
    }
    TRY(migrad_mission_plan(world->mission, world->robots, count, world->plans, state, error));
    for (size_t i = 0; i < count; i++)
        world->robots[i].pose = world->plans[i].next;
    return MIGRAD_OK;
}

migrad_status migrad_world_look(const migrad_world *world, migrad_world_view *view,
                                migrad_error *error)
{
    if (!world || !view)
        return REFUSE(error, "need a world and a view");
    migrad_world_view ours;
    TRY(migrad_adopt(&ours, sizeof ours, view, "world view", error));
    ours = (migrad_world_view){.size = sizeof ours,
                               .events = world->events.at,
                               .event_count = world->events.count,
                               .hazards = world->hazards.at,
                               .hazard_count = world->hazards.count,
                               .robots = world->robots,
                               .readings = world->readings,
                               .robot_count = world->options.robot_count,
                               .steps = world->steps,
                               .lost = world->lost,
                               .strengths = world->events.strengths,
                               .measurements = world->measurements,
                               .decoys = world->sensed.at + 3 * world->events.count,
                               .decoy_count = world->sensed.count - world->events.count,
                               .verdicts = world->verdicts,
                               .verdict_count = world->verdict_count};
    migrad_deliver(view, &ours, sizeof ours);
    return MIGRAD_OK;
}
