/* The check of a mission: its beliefs', and what its team can sense and reach. */
#include "belief/checks/checks.h"

#include "core/status.h"
#include "search/mission.h"

/* Points drawn from the prior, which give a share to within about a hundredth. */
enum { SAMPLES = 2048 };

/* Real maps have a few percent of their free pixels in pockets behind walls and furniture. */
static const double LEAST_UNREACHABLE = 0.05;

/* A place is sensed if a point there has this share of the sensor's peak response. */
static const double SENSED = 0.05;

/* What some robots can do: go anywhere in a region of the roadmap, with a sensor, at a height. */
struct territory {
    const struct likelihood *sensor;
    uint32_t region;
    double height;
};

struct access {
    const migrad_mission *mission;
    struct territory *territories;
    size_t count, seeing; // the latter are the robots that are neither lost nor blind
};

/* Over a flat area a robot keeps its height. In a volume it can come down to where it senses. */
static migrad_pose best_pose(const migrad_mission *mission, const migrad_robot *robot)
{
    migrad_pose pose = robot->pose;
    migrad_space_clamp(mission->space, pose.position);
    pose.position[2] = mission->space->dimensions == 3
                           ? mission->space->min[2] + mission->chart->roadmap.side / 2
                           : robot->pose.position[2];
    return pose;
}

static migrad_status enlist(struct access *team, const migrad_robot *robot,
                            struct warnings *warnings, migrad_error *error)
{
    const migrad_mission *mission = team->mission;
    const migrad_pose pose = best_pose(mission, robot);
    bool is_blind;
    TRY(migrad_sensor_is_blind(mission->events, robot->sensor, &pose, &is_blind, error));
    if (is_blind) {
        migrad_warn_of_blindness(warnings, mission->events, robot->sensor, &pose);
        return MIGRAD_OK;
    }
    team->seeing++;
    double foothold[3];
    memcpy(foothold, pose.position, sizeof foothold);
    const uint32_t node =
        space_find_foothold(mission->space, foothold, mission->chart->roadmap.side)
            ? migrad_roadmap_locate(&mission->chart->roadmap, foothold)
            : NO_NODE;
    if (node == NO_NODE)
        return MIGRAD_OK;
    const struct territory own = {&mission->events->models[robot->sensor],
                                  mission->chart->roadmap.nodes.at[node].region, pose.position[2]};
    for (const struct territory *other = team->territories; other < team->territories + team->count;
         other++) {
        if (other->sensor == own.sensor && other->region == own.region &&
            other->height == own.height)
            return MIGRAD_OK;
    }
    team->territories[team->count++] = own;
    return MIGRAD_OK;
}

static migrad_status can_sense(const struct roadmap *roadmap, const struct territory *territory,
                               const double point[3], bool *is_sensed, migrad_error *error)
{
    const uint32_t own = migrad_roadmap_locate(roadmap, point);
    *is_sensed = own != NO_NODE && roadmap->nodes.at[own].region == territory->region;
    const struct likelihood *sensor = territory->sensor;
    const double floor = sensor->model.floor, least = SENSED * (likelihood_peak(sensor) - floor);
    const struct window window =
        grid_window(&roadmap->grid, point, point, migrad_likelihood_reach(sensor, SENSED, 0));
    EACH_CELL(cell, &roadmap->grid, window) {
        for (uint32_t i = roadmap->cell_nodes[cell];
             !*is_sensed && i < roadmap->nodes.count && roadmap->nodes.at[i].cell == cell; i++) {
            const double *at = roadmap->nodes.at[i].at;
            if (roadmap->nodes.at[i].region != territory->region)
                continue;
            const migrad_pose pose = {
                {at[0], at[1], roadmap->space->dimensions == 3 ? at[2] : territory->height},
                atan2(point[1] - at[1], point[0] - at[0])};
            double response;
            TRY(migrad_likelihood_evaluate(sensor, &pose, point, 1, &response, NULL, NULL, error));
            *is_sensed = response - floor > least;
        }
    }
    return MIGRAD_OK;
}

/* Ground that was searched before it was cut off counts only for what was left there. */
static migrad_status check_reach(const struct access *team, struct pool *pool,
                                 struct warnings *warnings, migrad_error *error)
{
    const migrad_belief *events = team->mission->events;
    const migrad_space *space = team->mission->space;
    const double *sums = migrad_prior_sums(&events->prior, pool),
                 *centres = events->options.centres;
    double(*places)[3], *coverage, share = 0;
    TAKE(pool, places, SAMPLES);
    TAKE(pool, coverage, events->prior.grid.count);
    if (pool->failed)
        return NO_MEMORY(error, "the checks");
    if (!events->options.refine_count) // else its cells are not the prior's
        TRY(events->filter->coverage(events, coverage, error));
    struct random random = random_stream(0, RANDOM_PRIOR, 0, 0);
    size_t count = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const size_t cell = migrad_prior_draw(&events->prior, sums, &random, places[count]);
        if (centres)
            memcpy(places[count], centres + 3 * cell, sizeof *places);
        bool is_sensed = false;
        for (size_t j = 0; j < team->count && !is_sensed; j++)
            TRY(can_sense(&team->mission->chart->roadmap, &team->territories[j], places[count],
                          &is_sensed, error));
        share += !is_sensed * (1 - coverage[cell]) / SAMPLES;
        count += !is_sensed && coverage[cell] < 0.5;
    }
    if (share < LEAST_UNREACHABLE || !count)
        return MIGRAD_OK;
    const double *at = migrad_densest_place(places, count, distance(space->min, space->max) / 4);
    migrad_warn(warnings,
                warning_at((migrad_warning){.kind = MIGRAD_WARNING_UNREACHABLE,
                                            .has = MIGRAD_WARNING_HAS_SHARE,
                                            .share = share},
                           at),
                "%.0f%% of the prior cannot be reached or sensed from where the robots are, such "
                "as round (%.6g, %.6g); check the map's walls and unknown pixels, the fence, the "
                "keep-outs and "
                "the robots' radius, or start a robot there",
                100 * share, at[0], at[1]);
    return MIGRAD_OK;
}

static migrad_status check(const migrad_mission *mission, const migrad_robot *robots, size_t count,
                           struct pool *pool, struct warnings *warnings, migrad_error *error)
{
    if (!mission)
        return REFUSE(error, "need a mission");
    TRY(migrad_team_check(mission->events, mission->hazards, robots, count, error));
    TRY(migrad_check_belief(mission->events, warnings, error));
    if (separate_hazards(mission))
        TRY(migrad_check_belief(mission->hazards, warnings, error));
    warnings->about = MIGRAD_WARNING_ABOUT_EVENTS;
    struct access team = {mission};
    if (!TAKE(pool, team.territories, count))
        return NO_MEMORY(error, "the checks");
    for (size_t i = 0; i < count; i++) {
        if (robots[i].state != MIGRAD_ROBOT_LOST)
            TRY(enlist(&team, &robots[i], warnings, error));
    }
    return team.seeing && space_has_obstacles(mission->space) && mission->events->prior.total > 0
               ? check_reach(&team, pool, warnings, error)
               : MIGRAD_OK;
}

migrad_status migrad_mission_check(const migrad_mission *mission, const migrad_robot *robots,
                                   size_t robot_count, migrad_warning *warnings, size_t room,
                                   size_t *count, migrad_error *error)
{
    struct pool pool = {0};
    struct warnings found = {0};
    const migrad_status status = check(mission, robots, robot_count, &pool, &found, error);
    migrad_pool_free(&pool);
    return migrad_warnings_deliver(&found, status, warnings, room, count, error);
}
