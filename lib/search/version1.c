/* The planner's surveys, claims and tours are passed over, which takes the size of its roadmap. */
#include "search/version1.h"

#include "belief/version1/version1.h"
#include "search/mission.h"
#include "space/version1.h"

#pragma pack(push, 1)

struct v1_alarm {
    double at[3];
    uint64_t is_failure;
};

/* Its waypoints follow, and then its claims. */
struct v1_agent {
    uint32_t id, status, goal;
    uint16_t is_idle;
    uint8_t is_lost, is_touring;
    uint64_t due, toured, tour_end, heard, sweep_first, sweep_length, swept, looked;
    double anchor[3], expected[3];
    uint64_t passed, waypoint_count, claim_count;
};

#pragma pack(pop)

/* In bytes. An outlook is a head, and then so much for each patch and each node. */
enum { V1_WAYPOINT = 24, V1_CLAIM = 8, V1_SIGHT = 280, V1_TOURS_HEAD = 32 };
enum { V1_OUTLOOK_HEAD = 24, V1_OUTLOOK_PATCH = 24, V1_OUTLOOK_NODE = 32 };

enum { V1_MAX_FLAT_CELLS = 1 << 20, V1_MAX_SOLID_CELLS = 1 << 17, V1_MAX_PATCH = 64 };

/* The side of a cell, in ranges. */
static const double V1_BY_SENSOR = 0.67, V1_BY_HAZARD = 1.1;

struct v1_planner {
    struct archive *old;
    struct grid grid;
    size_t nodes, patches;
    LIST(struct v1_agent) agents;
};

static struct grid roadmap_grid(const migrad_mission *mission)
{
    const migrad_space *space = mission->space;
    double side =
        mission->hazards ? V1_BY_HAZARD * mission->hazards->given.failure->range : INFINITY;
    for (size_t i = 0; i < mission->events->options.sensor_count; i++)
        side = MIN(side, V1_BY_SENSOR * mission->events->given.sensors[i].range);
    if (space->floor.free || space->given.fence_count)
        side = MAX(side, 2 * space->floor.resolution);
    return migrad_v1_grid(space, space->dimensions, side,
                          space->dimensions == 3 ? V1_MAX_SOLID_CELLS : V1_MAX_FLAT_CELLS);
}

struct v1_pixel {
    uint32_t column, row;
};

static size_t cell_of(const struct floor *floor, const struct grid *grid, struct v1_pixel pixel)
{
    double at[3] = {0, 0, grid->min[2]};
    floor_centre_at(floor, pixel.column, pixel.row, at);
    return grid_cell(grid, at);
}

/* Closes the pixels that are joined, within its cell, to the first of the stack. */
static void flood(const struct floor *floor, const struct grid *grid, uint8_t *is_open,
                  struct v1_pixel *stack)
{
    const size_t cell = cell_of(floor, grid, *stack);
    is_open[stack->row * floor->width + stack->column] = false;
    for (size_t height = 1; height;) {
        const struct v1_pixel at = stack[--height];
        const struct v1_pixel beside[4] = {{at.column - 1, at.row},
                                           {at.column + 1, at.row},
                                           {at.column, at.row - 1},
                                           {at.column, at.row + 1}};
        for (const struct v1_pixel *next = beside; next < beside + 4; next++) {
            const size_t index = next->row * floor->width + next->column;
            if (next->column < floor->width && next->row < floor->height && is_open[index] &&
                cell_of(floor, grid, *next) == cell) {
                is_open[index] = false;
                stack[height++] = *next;
            }
        }
    }
}

/* Counts the separate pieces of floor in each cell of the ground. */
static bool count_pieces(const struct floor *floor, const uint8_t *drivable,
                         const struct grid *grid, uint32_t *pieces, struct pool *pool)
{
    uint8_t *is_open = migrad_pool_copy(pool, drivable, floor->height, floor->width);
    struct v1_pixel *stack;
    if (!TAKE(pool, stack, floor->width * floor->height))
        return false;
    for (uint32_t row = 0; row < floor->height; row++) {
        for (uint32_t column = 0; column < floor->width; column++) {
            if (!is_open[row * floor->width + column])
                continue;
            *stack = (struct v1_pixel){column, row};
            pieces[cell_of(floor, grid, *stack)]++;
            flood(floor, grid, is_open, stack);
        }
    }
    return true;
}

/* A cell had a node for each piece of floor, and a block of cells as many patches as its nodes
 * needed. One more patch ended the list. False if memory runs out. */
static bool count_nodes(struct v1_planner *planner, const migrad_space *space)
{
    const struct grid *grid = &planner->grid;
    const size_t side = grid->dimensions == 3 ? 4 : 6, ground = grid->cells[0] * grid->cells[1];
    struct pool pool = {0};
    const uint8_t *drivable = migrad_v1_drivable(&space->floor, &space->given, &pool);
    uint32_t *pieces, *blocks; // the nodes of a block are at the index of its first cell
    TAKE(&pool, pieces, ground);
    const bool has_room = TAKE(&pool, blocks, grid->count) &&
                          (!drivable || count_pieces(&space->floor, drivable, grid, pieces, &pool));
    const struct window all = {{0}, {grid->cells[0] - 1, grid->cells[1] - 1, grid->cells[2] - 1}};
    if (has_room) {
        EACH_CELL(cell, grid, all)
            blocks[grid_index(grid, x - x % side, y - y % side, z - z % side)] +=
                drivable ? pieces[cell % ground] : 1;
    }
    planner->patches = 1;
    for (size_t cell = 0; has_room && cell < grid->count; cell++) {
        planner->nodes += blocks[cell];
        planner->patches += divide_up(blocks[cell], V1_MAX_PATCH);
    }
    migrad_pool_free(&pool);
    return has_room;
}

static void convert_alarms(void *old, struct archive *archive)
{
    LIST(struct v1_alarm) alarms = {0};
    V1_LIST(old, alarms);
    ARCHIVE_COLUMN(archive, "position", alarms, at);
    ARCHIVE_COLUMN(archive, "is_failure", alarms, is_failure);
}

static void skip_outlooks(const struct v1_planner *planner, bool has_walls)
{
    struct archive *old = planner->old;
    for (size_t left = v1_count(old); left && old->status == MIGRAD_OK; left--) {
        migrad_stream_skip(old, 1, V1_OUTLOOK_HEAD);
        migrad_stream_skip(old, planner->patches, V1_OUTLOOK_PATCH);
        migrad_stream_skip(old, planner->nodes, V1_OUTLOOK_NODE);
        for (size_t node = 0; has_walls && node < planner->nodes; node++) {
            double unit = 0; // unless its sight was traced
            STREAM(old, unit);
            migrad_stream_skip(old, unit != 0, V1_SIGHT);
        }
    }
}

/* Reads the agents, and writes only their waypoints. */
static void convert_waypoints(void *object, struct archive *archive)
{
    struct v1_planner *planner = object;
    struct archive *old = planner->old;
    for (size_t left = v1_count(old); left && old->status == MIGRAD_OK; left--) {
        struct v1_agent agent = {0};
        STREAM(old, agent);
        const void *waypoints = migrad_stream_skip(old, agent.waypoint_count, V1_WAYPOINT);
        migrad_stream_skip(old, agent.claim_count, V1_CLAIM);
        if (waypoints && archive_has_room(archive, APPEND(planner->agents, agent)))
            migrad_stream_bytes(archive, (void *)waypoints, agent.waypoint_count * V1_WAYPOINT);
    }
}

static void convert_robots(void *object, struct archive *archive)
{
    struct v1_planner *planner = object;
    migrad_archive_stream(archive, "waypoints", convert_waypoints, planner);
    ARCHIVE_COLUMN(archive, "id", planner->agents, id);
    ARCHIVE_COLUMN(archive, "status", planner->agents, status);
    ARCHIVE_COLUMN(archive, "is_lost", planner->agents, is_lost);
    ARCHIVE_COLUMN(archive, "is_idle", planner->agents, is_idle);
    ARCHIVE_COLUMN(archive, "expected", planner->agents, expected);
    ARCHIVE_COLUMN(archive, "waypoint_count", planner->agents, waypoint_count);
    ARCHIVE_COLUMN(archive, "passed", planner->agents, passed);
    ARCHIVE_COLUMN(archive, "due", planner->agents, due);
    ARCHIVE_COLUMN(archive, "heard", planner->agents, heard);
    ARCHIVE_COLUMN(archive, "looked", planner->agents, looked);
    ARCHIVE_COLUMN(archive, "anchor", planner->agents, anchor);
    ARCHIVE_COLUMN(archive, "sweep_first", planner->agents, sweep_first);
    ARCHIVE_COLUMN(archive, "sweep_length", planner->agents, sweep_length);
    ARCHIVE_COLUMN(archive, "swept", planner->agents, swept);
    free(planner->agents.at);
}

static void convert_mission(void *object, struct archive *archive)
{
    const struct conversion *conversion = object;
    const migrad_mission *mission = conversion->object;
    struct archive *old = conversion->old;
    struct v1_planner planner = {old, roadmap_grid(mission)};
    if (!archive_has_room(archive, count_nodes(&planner, mission->space)))
        return;
    migrad_archive_section(archive, "events", SECTION_REQUIRED, migrad_v1_convert_belief,
                           &(struct conversion){mission->events, old});
    if (separate_hazards(mission))
        migrad_archive_section(archive, "hazards", SECTION_REQUIRED, migrad_v1_convert_belief,
                               &(struct conversion){mission->hazards, old});
    migrad_v1_copy(old, archive, "step", 1, sizeof(uint64_t));
    migrad_stream_skip(old, 1, sizeof(uint64_t)); // the step of the last wide search
    migrad_archive_section(archive, "alarms", SECTION_OPTIONAL, convert_alarms, old);
    migrad_stream_skip(old, planner.nodes, sizeof(float)); // how often each was crossed
    migrad_stream_skip(old, 1, V1_TOURS_HEAD);
    migrad_stream_skip(old, v1_count(old), sizeof(int32_t));
    skip_outlooks(&planner, mission->space->floor.free);
    migrad_archive_section(archive, "robots", SECTION_OPTIONAL, convert_robots, &planner);
}

static uint64_t fingerprint(const void *object)
{
    const migrad_mission *mission = object;
    const migrad_mission_options *options = &mission->options;
    const uint64_t beliefs[2] = {migrad_v1_fingerprint(mission->events),
                                 mission->hazards ? migrad_v1_fingerprint(mission->hazards) : 0};
    const double numbers[] = {options->planner, options->objective, options->step,
                              options->max_risk, (double)options->duration};
    return migrad_checksum_numbers(migrad_checksum(0, beliefs, sizeof beliefs), numbers,
                                   sizeof numbers / sizeof *numbers);
}

const struct version_1 migrad_mission_version_1 = {fingerprint, convert_mission};
