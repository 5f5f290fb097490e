/* Where a world's robots, events and hazards start. */
#include "core/random.h"
#include "core/status.h"
#include "search/turns.h"
#include "search/world/world.h"

#include <string.h>

enum { MAX_DRAWS = 100000 };

/* Each has a random stream of its own. */
enum stream { EVENTS, HAZARDS, STRENGTHS, DECOYS };

static migrad_status check_inside(const migrad_space *space, const double at[3], const char *what,
                                  migrad_error *error)
{
    if (!isfinite(at[0] + at[1] + at[2]) || migrad_space_excess(space, at) > 0)
        return REFUSE(error, "%s at (%.10g, %.10g, %.10g) is outside the area", what, at[0], at[1],
                      at[2]);
    return MIGRAD_OK;
}

static migrad_status check_foothold(const migrad_space *space, const double at[3], const char *what,
                                    migrad_error *error)
{
    TRY(check_inside(space, at, what, error));
    if (!floor_is_open(&space->floor, space->floor.free, at))
        return REFUSE(
            error, "%s at (%.10g, %.10g) is inside a wall, or in space that the map does not know",
            what, at[0], at[1]);
    if (!space_find_foothold(space, (double[3]){at[0], at[1], at[2]}, 0))
        return REFUSE(
            error,
            "%s at (%.10g, %.10g) is outside the fence, in a keep-out, or has no room for a robot",
            what, at[0], at[1]);
    return MIGRAD_OK;
}

static double separation_of(const migrad_world *world, size_t robot)
{
    const struct vehicle *vehicle = migrad_vehicle_find(world->mission, (uint32_t)robot);
    return vehicle ? vehicle->separation : 0;
}

/* The first of `count` robots that `robot` would be too close to at a place, or else `count`. */
static size_t first_too_close(const migrad_world *world, size_t robot, const double at[3],
                              size_t count)
{
    for (size_t other = 0; world->mission->vehicles.count && other < count; other++) {
        if (other != robot && world->robots[other].state != MIGRAD_ROBOT_LOST &&
            distance(at, world->robots[other].pose.position) <
                MAX(separation_of(world, robot), separation_of(world, other)))
            return other;
    }
    return count;
}

/* On a sunflower round `centre`, from its seed `first` on: robots on one spot would have one
 * gradient, and never part. False, with the centre, if no seed is clear of the first `count`
 * robots.
 */
static bool place_near(const migrad_world *world, size_t robot, const double centre[3],
                       size_t first, size_t count, double at[3])
{
    enum { SEEDS_PER_ROBOT = 64 };
    static const double GOLDEN_ANGLE = 2.399963229728653;
    const migrad_mission *mission = world->mission;
    const double spacing = MAX(controller_stride(mission->controller, mission->events->models),
                               separation_of(world, robot) / 2);
    for (size_t seed = first; seed < first + SEEDS_PER_ROBOT * (count + 1); seed++) {
        memcpy(at, centre, 3 * sizeof *at);
        at[0] += spacing * sqrt((double)seed) * cos(GOLDEN_ANGLE * (double)seed);
        at[1] += spacing * sqrt((double)seed) * sin(GOLDEN_ANGLE * (double)seed);
        migrad_space_clamp(mission->space, at);
        if (!space_is_drivable(mission->space, centre, at))
            memcpy(at, centre, 3 * sizeof *at);
        if (first_too_close(world, robot, at, count) == count)
            return true;
    }
    memcpy(at, centre, 3 * sizeof *at);
    return false;
}

void migrad_world_replace(migrad_world *world, size_t robot)
{
    migrad_pose pose = world->homes[robot];
    place_near(world, robot, world->homes[robot].position, 0, world->options.robot_count,
               pose.position);
    world->robots[robot].pose = pose;
    struct vehicle *vehicle = migrad_vehicle_find(world->mission, (uint32_t)robot);
    if (vehicle)
        vehicle->travelled = vehicle->is_tracked = vehicle->is_returning = 0;
}

/* A lattice with even gaps for any count: steady steps along x, irrational ones across. */
static void place_apart(const migrad_world *world, size_t robot, double at[3])
{
    const migrad_space *space = world->mission->space;
    const double strides[3] = {1 / (double)world->options.robot_count, 0.6180339887498949,
                               0.4142135623730951};
    for (int axis = 0; axis < 3; axis++) {
        const double share = fmod((axis ? 0.5 : strides[0] / 2) + (double)robot * strides[axis], 1);
        at[axis] = space->min[axis] + share * (space->max[axis] - space->min[axis]);
    }
    // on a floor plan, even gaps among the nodes of its largest region
    const struct roadmap *roadmap = &world->mission->chart->roadmap;
    size_t left = space_has_obstacles(space)
                      ? 1 + (size_t)(((double)robot + 0.5) * strides[0] * roadmap->largest_size)
                      : 0;
    for (const struct node *node = roadmap->nodes.at; left; node++) {
        left -= node->region == roadmap->largest_region;
        memcpy(at, node->at, sizeof node->at);
    }
}

static void place_freely(const migrad_world *world, size_t robot, double at[3])
{
    const double *base = world->options.base;
    double centre[3];
    if (!base)
        place_apart(world, robot, centre);
    place_near(world, robot, base ? base : centre, base ? robot : 0, robot, at);
}

static migrad_status check_separation(const migrad_world *world, size_t robot, migrad_error *error)
{
    const double *at = world->robots[robot].pose.position;
    const size_t other = first_too_close(world, robot, at, robot);
    if (other == robot)
        return MIGRAD_OK;
    const double separation = MAX(separation_of(world, robot), separation_of(world, other));
    if (!world->options.starts)
        return REFUSE(error, "there is no room to start %zu robots with a separation of %g",
                      robot + 1, separation);
    return REFUSE(error, "robots %zu and %zu start %g apart, within their separation of %g", other,
                  robot, distance(at, world->robots[other].pose.position), separation);
}

static migrad_status place_robots(migrad_world *world, migrad_error *error)
{
    const migrad_world_options *options = &world->options;
    const migrad_space *space = world->mission->space;
    if (options->base)
        TRY(FIELD("base", check_foothold(space, options->base, "the base", error)));
    for (size_t i = 0; i < options->robot_count; i++) {
        migrad_robot *robot = &world->robots[i];
        robot->id = (uint32_t)i;
        robot->sensor = world->mission->events->options.sensor_count > 1 ? i : 0;
        if (options->starts)
            robot->pose = options->starts[i];
        else
            place_freely(world, i, robot->pose.position);
        robot->pose.position_error = options->position_error;
        TRY(FIELD("starts", migrad_pose_check(&robot->pose, error)));
        TRY(FIELD("starts", check_foothold(space, robot->pose.position, "a robot's start", error)));
        TRY(FIELD("starts", check_separation(world, i, error)));
        world->homes[i] = robot->pose;
        if (options->base)
            memcpy(world->homes[i].position, options->base, sizeof robot->pose.position);
    }
    return MIGRAD_OK;
}

static bool is_clear(const migrad_world *world, const double at[3], double clearance)
{
    for (size_t i = 0; clearance > 0 && i < world->options.robot_count; i++) {
        if (MIN(distance(at, world->robots[i].pose.position),
                distance(at, world->homes[i].position)) < clearance)
            return false;
    }
    return true;
}

static migrad_status draw(migrad_world *world, const migrad_belief *belief, double clearance,
                          struct random *random, struct points *points, migrad_error *error)
{
    const double *sums = migrad_prior_sums(&belief->prior, &world->pool);
    if (world->pool.failed)
        return NO_MEMORY(error, "the world");
    for (size_t point = 0, draws = 0; point < points->count; draws++) {
        if (draws > MAX_DRAWS || belief->prior.total == 0)
            return REFUSE(error,
                          "the prior and a clearance of %g leave no place for the true points",
                          clearance);
        double *at = points->at + 3 * point;
        const size_t cell = migrad_prior_draw(&belief->prior, sums, random, at);
        if (belief->options.centres)
            memcpy(at, belief->options.centres + 3 * cell, 3 * sizeof *at);
        if (is_clear(world, at, clearance)) {
            point++;
            draws = 0;
        }
    }
    return MIGRAD_OK;
}

static migrad_status place_points(migrad_world *world, enum stream kind, const double *given,
                                  struct points *points, migrad_error *error)
{
    static const char *const NAMES[] = {
        [EVENTS] = "a true event", [HAZARDS] = "a true hazard", [DECOYS] = "a decoy"};
    const migrad_world_options *options = &world->options;
    const migrad_belief *belief =
        kind == HAZARDS ? world->mission->hazards : world->mission->events;
    if (!points->count)
        return MIGRAD_OK;
    if (!belief)
        return REFUSE(error, "the world has hazards, but the mission has no failure model");
    if (!given) {
        struct random random = random_stream(options->seed, RANDOM_TRUTH, kind, 0);
        return draw(world, belief, belief->failure ? options->clearance : 0, &random, points,
                    error);
    }
    memcpy(points->at, given, 3 * points->count * sizeof *given);
    for (size_t i = 0; i < points->count; i++)
        TRY(check_inside(belief->space, given + 3 * i, NAMES[kind], error));
    return MIGRAD_OK;
}

static migrad_status give_strengths(migrad_world *world, migrad_error *error)
{
    const migrad_belief *belief = world->mission->events;
    const double *given = world->options.strengths;
    struct random random = random_stream(world->options.seed, RANDOM_TRUTH, STRENGTHS, 0);
    for (size_t i = 0; i < world->sensed.count; i++) {
        double *strength = &world->sensed.strengths[i];
        if (given && i < world->events.count)
            *strength = given[i];
        else if (belief->options.strength[1] > 0)
            *strength =
                exp(belief->strength.centre + belief->strength.spread * random_normal(&random));
        else
            *strength = 1;
        if (!(*strength > 0 && isfinite(*strength)))
            return REFUSE(error,
                          "true event %zu has the strength %g; it must be positive and finite", i,
                          *strength);
    }
    return MIGRAD_OK;
}

static migrad_status sort_points(migrad_world *world, struct points *points, migrad_error *error)
{
    struct ranked *order;
    TAKE(&world->pool, order, points->count);
    TAKE(&world->pool, points->by_x, 3 * points->count);
    if (points->strengths)
        TAKE(&world->pool, points->strengths_by_x, points->count);
    if (world->pool.failed)
        return NO_MEMORY(error, "the world");
    for (size_t i = 0; i < points->count; i++)
        order[i] = (struct ranked){-points->at[3 * i], i};
    sort_descending(order, points->count);
    for (size_t i = 0; i < points->count; i++) {
        memcpy(points->by_x + 3 * i, points->at + 3 * order[i].item, 3 * sizeof *points->at);
        if (points->strengths)
            points->strengths_by_x[i] = points->strengths[order[i].item];
    }
    return MIGRAD_OK;
}

migrad_status migrad_world_populate(migrad_world *world, migrad_error *error)
{
    TRY(place_robots(world, error));
    const migrad_world_options *options = &world->options;
    struct points decoys = {world->sensed.at + 3 * world->events.count, NULL, options->decoy_count};
    TRY(FIELD("events", place_points(world, EVENTS, options->events, &world->events, error)));
    TRY(FIELD("decoys", place_points(world, DECOYS, options->decoys, &decoys, error)));
    TRY(FIELD("strengths", give_strengths(world, error)));
    TRY(sort_points(world, &world->sensed, error));
    if (world->mission->hazards == world->mission->events)
        world->hazards = (struct points){world->events.at, NULL, world->events.count};
    else
        TRY(FIELD("hazards",
                  place_points(world, HAZARDS, options->hazards, &world->hazards, error)));
    return sort_points(world, &world->hazards, error);
}
