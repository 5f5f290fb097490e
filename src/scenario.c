#include "scenario.h"

#include "blame.h"
#include "images.h"
#include "scenario_beliefs.h"
#include "scenario_models.h"
#include "signoff.h"

#include <errno.h>
#include <float.h>
#include <unistd.h>

const char *const OBJECTIVES[] = {"readings_and_failures", "readings", NULL};
const char *const PLANNERS[] = {"lookahead", "gradient", "sweep", NULL};

enum { DEFAULT_STEPS = 1000, MAX_LIMITED = 1 << 14 };

static migrad_zone read_polygon(struct setting polygon)
{
    const size_t count = list_length(polygon);
    double *corners = keep(count + 1, 2 * sizeof *corners);
    for (size_t i = 0; i < count; i++)
        as_point(item(polygon, i), corners + 2 * i);
    return (migrad_zone){sizeof(migrad_zone), corners, count};
}

static void read_fence(struct setting fence, migrad_space_options *options)
{
    const migrad_zone polygon = read_polygon(fence);
    options->fence = polygon.corners;
    options->fence_count = polygon.corner_count;
}

static void read_keep_out(struct setting polygons, migrad_space_options *options)
{
    options->keep_out_count = list_length(polygons);
    migrad_zone *zones = keep(options->keep_out_count + 1, sizeof *zones);
    for (size_t i = 0; i < options->keep_out_count; i++) {
        const struct setting polygon = item(polygons, i);
        if (!is_list(polygon) || list_length(polygon) < 3 || !is_list(item(polygon, 0)))
            reject(polygon, "keep_out is a list of polygons, each a list of at least 3 corners, "
                            "such as [[[0, 0], [1, 0], [0, 1]]]");
        zones[i] = read_polygon(polygon);
    }
    options->keep_out = zones;
}

static void read_space(struct scenario *scenario)
{
    const struct setting root = scenario->root, map = get(root, "map"), area = get(root, "area");
    if (!map.node && !area.node)
        reject(root, "the file needs `area` or `map`");
    if (map.node && is_image(as_path(map)))
        reject(map, "map is the YAML file that describes the image, not the image");
    migrad_space_options *options = &scenario->place;
    options->size = sizeof *options;
    ALLOW(area, "min", "max");
    if (area.node &&
        as_point(need(area, "min"), options->min) != as_point(need(area, "max"), options->max))
        reject(area, "min and max need the same number of coordinates");
    if (map.node && access(as_path(map), R_OK))
        reject(map, "cannot read the map %s: %s", as_path(map), strerror(errno));
    if (map.node)
        scenario->map = read_ros_map(as_path(map), options);
    read_fence(get(root, "fence"), options);
    read_keep_out(get(root, "keep_out"), options);
    options->robot_radius = as_between(get(get(root, "team"), "radius"), 0, INFINITY, 0);
    migrad_error error;
    if (migrad_space_create(options, &scenario->space, &error) != MIGRAD_OK)
        reject_option(root, SPACE_KEYS, area.node ? "area" : "map", &error);
    migrad_space_bounds(scenario->space, scenario->min, scenario->max);
    scenario->dimensions = scenario->area_dimensions = scenario->min[2] < scenario->max[2] ? 3 : 2;
}

/* A position with no z is on the ground. */
static size_t read_position(const struct scenario *scenario, struct setting setting,
                            double position[3])
{
    position[2] = scenario->min[2];
    return as_point(setting, position);
}

static void read_robot_position(struct scenario *scenario, struct setting setting,
                                double position[3])
{
    if (read_position(scenario, setting, position) == 3)
        scenario->dimensions = 3;
}

static void read_starts(struct scenario *scenario, struct setting team)
{
    const struct setting start = get(team, "start"), headings = get(team, "headings");
    const size_t count = list_length(start);
    if (headings.node && list_length(headings) != count)
        reject(headings, "there are %zu headings for %zu starts", list_length(headings), count);
    migrad_pose *poses = keep(count, sizeof *poses);
    for (size_t i = 0; i < count; i++) {
        read_robot_position(scenario, item(start, i), poses[i].position);
        poses[i].heading = headings.node ? as_number(item(headings, i), 0) : 0;
    }
    scenario->world.starts = start.node ? poses : NULL;
    scenario->world.robot_count = as_count(get(team, "robots"), (uint32_t)count);
    if (start.node && scenario->world.robot_count != count)
        reject(get(team, "robots"), "robots is %zu, but there are %zu starts",
               (size_t)scenario->world.robot_count, count);
}

/* A limit is one number for the team, or a list with one for each robot. */
static struct setting limit_of(const struct scenario *scenario, struct setting limit, size_t robot)
{
    if (is_list(limit) && list_length(limit) != scenario->world.robot_count)
        reject(limit, "a list needs one entry for each robot: it has %zu for %zu",
               list_length(limit), (size_t)scenario->world.robot_count);
    return is_list(limit) && list_length(limit) ? item(limit, robot) : limit;
}

static void read_limits(struct scenario *scenario, struct setting team)
{
    const struct setting step = get(team, "step"), endurance = get(team, "endurance"),
                         separation = get(team, "separation"), turn = get(team, "turn");
    scenario->mission.step = as_positive(limit_of(scenario, step, 0), 0);
    if (!is_list(step) && !endurance.node && !separation.node && !turn.node)
        return;
    if (scenario->world.robot_count > MAX_LIMITED)
        reject(team, "a team with limits has at most %d robots", MAX_LIMITED);
    scenario->limits = keep(scenario->world.robot_count, sizeof *scenario->limits);
    for (size_t i = 0; i < scenario->world.robot_count; i++)
        scenario->limits[i] = (migrad_limits){
            .size = sizeof(migrad_limits),
            .step = as_positive(limit_of(scenario, step, i), 0),
            .endurance = as_positive(limit_of(scenario, endurance, i), 0),
            .base = scenario->world.base,
            .separation = as_between(limit_of(scenario, separation, i), 0, INFINITY, 0),
            .turn = as_positive(limit_of(scenario, turn, i), 0)};
    for (size_t i = 0; i < scenario->world.robot_count; i++) {
        if (scenario->limits[i].turn > 2 * M_PI)
            reject(turn, "turn is in radians, but %g is more than a full turn",
                   scenario->limits[i].turn);
    }
}

static const double *read_optional_amount(struct setting setting)
{
    double *amount = setting.node ? keep(1, sizeof *amount) : NULL;
    if (amount)
        *amount = as_between(setting, 0, INFINITY, 0);
    return amount;
}

static void read_team(struct scenario *scenario)
{
    const struct setting team = get(scenario->root, "team"), names = get(team, "names");
    ALLOW(team, "start", "headings", "robots", "names", "base", "step", "radius", "position_error",
          "max_risk", "replace", "endurance", "separation", "turn", "loss_price", "risk_budget");
    read_starts(scenario, team);
    if (get(team, "base").node) {
        double *base = keep(3, sizeof *base);
        read_robot_position(scenario, get(team, "base"), base);
        scenario->world.base = base;
    }
    scenario->names = keep(list_length(names) + 1, sizeof *scenario->names);
    for (size_t i = 0; i < list_length(names); i++)
        scenario->names[i] = as_text(item(names, i));
    read_limits(scenario, team);
    scenario->world.position_error = as_between(get(team, "position_error"), 0, INFINITY, 0);
    // to the library, 0 is no cap
    scenario->mission.max_risk =
        get(team, "max_risk").node ? fmax(as_between(get(team, "max_risk"), 0, 1, 0), 1e-30) : 0;
    scenario->world.no_replacement = !as_flag(get(team, "replace"), true);
    scenario->mission.replaced = scenario->world.no_replacement ? MIGRAD_NO : MIGRAD_YES;
    scenario->mission.loss_price = read_optional_amount(get(team, "loss_price"));
    scenario->mission.risk_budget = read_optional_amount(get(team, "risk_budget"));
}

static const double *read_true_points(const struct scenario *scenario, struct setting setting,
                                      uint64_t *count)
{
    *count = is_list(setting) ? list_length(setting) : as_count(setting, 0);
    double *points = is_list(setting) ? keep(*count, 3 * sizeof *points) : NULL;
    for (size_t i = 0; points && i < *count; i++)
        read_position(scenario, item(setting, i), points + 3 * i);
    return points;
}

static const double *read_true_strengths(struct setting strengths,
                                         const migrad_world_options *world)
{
    if (!strengths.node)
        return NULL;
    if (!world->events)
        reject(strengths, "strengths needs the true events as a list of positions");
    if (list_length(strengths) != world->event_count)
        reject(strengths, "strengths needs one entry for each true event: it has %zu for %zu",
               list_length(strengths), (size_t)world->event_count);
    double *values = keep(world->event_count, sizeof *values);
    for (size_t i = 0; i < world->event_count; i++)
        values[i] = as_positive(item(strengths, i), 0);
    return values;
}

static double default_match(const migrad_belief_options *events)
{
    if (events->tolerance > 0)
        return events->tolerance;
    double shortest = INFINITY;
    for (size_t i = 0; i < events->sensor_count; i++) {
        if (events->sensors[i].shape != MIGRAD_INVERSE_SQUARE) // whose core is not a reach
            shortest = fmin(shortest, events->sensors[i].range);
    }
    return isfinite(shortest) ? shortest / 2 : 0;
}

static void read_truth(struct scenario *scenario)
{
    const struct setting truth = get(scenario->root, "truth");
    ALLOW(truth, "events", "strengths", "hazards", "clearance", "sensor", "match", "decoys",
          "operator");
    migrad_world_options *world = &scenario->world;
    world->events = read_true_points(scenario, get(truth, "events"), &world->event_count);
    world->strengths = read_true_strengths(get(truth, "strengths"), world);
    world->hazards = read_true_points(scenario, get(truth, "hazards"), &world->hazard_count);
    world->decoys = read_true_points(scenario, get(truth, "decoys"), &world->decoy_count);
    world->has_operator = as_flag(get(truth, "operator"), false);
    world->clearance = as_between(get(truth, "clearance"), 0, INFINITY, 0);
    world->sensors = read_true_sensors(scenario, get(truth, "sensor"));
    scenario->match = as_positive(get(truth, "match"), default_match(&scenario->events));
}

void read_scenario(struct scenario *scenario, const struct command_line *line)
{
    const struct setting root = open_settings(line->files[0]);
    ALLOW(root, "area", "map", "fence", "keep_out", "events", "hazards", "sensor", "sensors",
          "failure", "team", "objective", "planner", "truth", "steps", "stop_early", "log",
          "done_below", "zones", "origin");
    *scenario = (struct scenario){
        .root = root,
        .events = {.size = sizeof scenario->events, .isa = line->isa},
        .hazards = {.size = sizeof scenario->hazards, .isa = line->isa},
        .mission = {.size = sizeof scenario->mission,
                    .planner = (migrad_planner)as_choice(get(root, "planner"), PLANNERS, 0),
                    .objective = (migrad_objective)as_choice(get(root, "objective"), OBJECTIVES, 0),
                    .threads = line->threads},
        .world = {.size = sizeof scenario->world},
        .steps = as_count(get(root, "steps"), DEFAULT_STEPS),
        .stop_early = as_flag(get(root, "stop_early"), true),
    };
    if (get(root, "done_below").node) // to the library, 0 is the default
        scenario->mission.done_below = fmax(as_between(get(root, "done_below"), 0, 1, 0), DBL_MIN);
    read_space(scenario);
    read_team(scenario);
    read_beliefs(scenario);
    read_truth(scenario);
    check_zones(scenario);
}

void close_scenario(struct scenario *scenario)
{
    migrad_space_destroy(scenario->space);
    close_settings(scenario->root);
}

migrad_mission *start_mission(const struct scenario *scenario, uint64_t seed, uint64_t threads)
{
    migrad_belief_options events = scenario->events, hazards = scenario->hazards;
    migrad_mission_options options = scenario->mission;
    events.seed = 2 * seed;
    hazards.seed = 2 * seed + 1;
    options.events = &events;
    options.hazards = options.hazards ? &hazards : NULL;
    options.threads = threads;
    options.duration = scenario->steps;
    migrad_mission *mission;
    migrad_error error;
    if (migrad_mission_create(scenario->space, &options, &mission, &error) != MIGRAD_OK)
        reject_option(scenario->root, MISSION_KEYS, "events", &error);
    for (uint32_t i = 0; scenario->limits && i < scenario->world.robot_count; i++) {
        if (migrad_mission_limit(mission, i, &scenario->limits[i], &error) != MIGRAD_OK)
            reject_option(get(scenario->root, "team"), (struct option_key[]){{0}}, "step", &error);
    }
    return mission;
}

migrad_world *start_world(const struct scenario *scenario, migrad_mission *mission, uint64_t seed)
{
    migrad_world_options options = scenario->world;
    options.seed = seed;
    migrad_world *world;
    migrad_error error;
    if (migrad_world_create(mission, &options, &world, &error) != MIGRAD_OK)
        reject_option(scenario->root, WORLD_KEYS, "team", &error);
    return world;
}

bool is_directional(const struct scenario *scenario, size_t sensor)
{
    const double angle = scenario->sensors[sensor].field_of_view;
    return angle > 0 && angle < 2 * M_PI && scenario->sensors[sensor].looks == MIGRAD_AHEAD;
}

bool team_reports(const struct scenario *scenario, migrad_report kind)
{
    for (size_t i = 0; i < scenario->events.sensor_count; i++) {
        if (scenario->sensors[i].reports == kind)
            return true;
    }
    return false;
}
