#include "search/storage.h"

#include "search/planners/planner.h"
#include "search/tuning.h"

static bool is_place(const double at[3])
{
    return fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < 1e100;
}

static bool is_amount(double value)
{
    return value >= 0 && value < 1e100;
}

/* A build with room for fewer keeps the first. */
static void archive_alarms(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    LIST(struct alarm) alarms = {0};
    if (!archive->reading) {
        alarms.at = mission->alarms;
        alarms.count = mission->alarm_count;
    }
    ARCHIVE_FIRST_COLUMN(archive, "position", alarms, at);
    ARCHIVE_COLUMN(archive, "is_failure", alarms, is_failure);
    if (archive->reading)
        mission->alarm_count = 0;
    for (size_t i = 0; archive_is_loading(archive) && i < MIN(alarms.count, MAX_ALARMS); i++) {
        archive_require(archive, is_place(alarms.at[i].at) &&
                                     (mission->hazards || !alarms.at[i].is_failure));
        mission->alarms[mission->alarm_count++] = alarms.at[i];
    }
    if (archive->reading)
        free(alarms.at);
}

static void archive_vehicles(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    ARCHIVE_FIRST_COLUMN(archive, "id", mission->vehicles, id);
    ARCHIVE_COLUMN(archive, "step", mission->vehicles, step);
    ARCHIVE_COLUMN(archive, "endurance", mission->vehicles, endurance);
    ARCHIVE_COLUMN(archive, "separation", mission->vehicles, separation);
    ARCHIVE_COLUMN(archive, "turn", mission->vehicles, turn);
    ARCHIVE_COLUMN(archive, "base", mission->vehicles, base);
    ARCHIVE_COLUMN(archive, "last", mission->vehicles, last);
    ARCHIVE_COLUMN(archive, "travelled", mission->vehicles, travelled);
    ARCHIVE_COLUMN(archive, "has_base", mission->vehicles, has_base);
    ARCHIVE_COLUMN(archive, "is_tracked", mission->vehicles, is_tracked);
    ARCHIVE_COLUMN(archive, "is_returning", mission->vehicles, is_returning);
    ARCHIVE_COLUMN(archive, "is_checked", mission->vehicles, is_checked);
    for (size_t i = 0; archive_is_loading(archive) && i < mission->vehicles.count; i++) {
        const struct vehicle *vehicle = &mission->vehicles.at[i];
        archive_require(archive, (!i || vehicle[-1].id < vehicle->id) && is_amount(vehicle->step) &&
                                     is_amount(vehicle->endurance) && is_amount(vehicle->turn) &&
                                     is_amount(vehicle->separation) && is_place(vehicle->base) &&
                                     is_amount(vehicle->travelled) && is_place(vehicle->last));
    }
}

/* A build with room for fewer cuts a route short. */
static void stream_waypoints(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    for (size_t i = 0; i < mission->agents.count; i++) {
        struct agent *agent = &mission->agents.at[i];
        const size_t kept = MIN(agent->waypoint_count, MAX_WAYPOINTS);
        STREAM_ARRAY(archive, agent->waypoints, kept);
        if (agent->waypoint_count > kept) {
            migrad_stream_skip(archive, agent->waypoint_count - kept, sizeof *agent->waypoints);
            agent->waypoint_count = kept;
            agent->passed = MIN(agent->passed, kept);
        }
    }
}

static bool agent_is_sound(const struct agent *agent)
{
    bool is_sound = agent->passed <= agent->waypoint_count &&
                    agent->waypoint_count <= MAX_WAYPOINTS &&
                    (unsigned)agent->status <= MIGRAD_PLAN_RETURN && is_place(agent->expected) &&
                    is_place(agent->yields_from) && is_place(agent->yields_to) &&
                    agent->accepted_risk >= 0 && is_amount(agent->risk);
    for (size_t i = 0; is_sound && i < agent->waypoint_count; i++)
        is_sound = is_place(agent->waypoints[i]);
    return is_sound;
}

static void archive_robots(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    if (archive->reading) {
        const size_t count = migrad_archive_length(archive, "id", sizeof(uint32_t)),
                     bytes = count * mission->planner->state_size;
        if (archive_require(archive, count <= MAX_ROBOTS) &&
            archive_has_room(archive, RESERVE(mission->planner_states, bytes + 1)))
            memset(mission->planner_states.at, 0, bytes);
    }
    ARCHIVE_FIRST_COLUMN(archive, "id", mission->agents, id);
    ARCHIVE_COLUMN(archive, "status", mission->agents, status);
    ARCHIVE_COLUMN(archive, "is_lost", mission->agents, is_lost);
    ARCHIVE_COLUMN(archive, "is_idle", mission->agents, is_idle);
    ARCHIVE_COLUMN(archive, "is_spent", mission->agents, is_spent);
    ARCHIVE_COLUMN(archive, "expected", mission->agents, expected);
    ARCHIVE_COLUMN(archive, "waypoint_count", mission->agents, waypoint_count);
    ARCHIVE_COLUMN(archive, "passed", mission->agents, passed);
    migrad_archive_stream(archive, "waypoints", stream_waypoints, mission);
    ARCHIVE_COLUMN(archive, "due", mission->agents, due);
    ARCHIVE_COLUMN(archive, "heard", mission->agents, heard);
    ARCHIVE_COLUMN(archive, "looked", mission->agents, looked);
    ARCHIVE_COLUMN(archive, "risk", mission->agents, risk);
    ARCHIVE_COLUMN(archive, "accepted_risk", mission->agents, accepted_risk);
    ARCHIVE_COLUMN(archive, "stalled", mission->agents, stalled);
    ARCHIVE_COLUMN(archive, "yields_until", mission->agents, yields_until);
    ARCHIVE_COLUMN(archive, "home_distance", mission->agents, home_distance);
    ARCHIVE_COLUMN(archive, "yields_from", mission->agents, yields_from);
    ARCHIVE_COLUMN(archive, "yields_by", mission->agents, yields_by);
    ARCHIVE_COLUMN(archive, "yields_to", mission->agents, yields_to);
    if (mission->planner->archive && mission->agents.count)
        mission->planner->archive(mission, archive);
    for (size_t i = 0; archive_is_loading(archive) && i < mission->agents.count; i++) {
        archive_require(archive, agent_is_sound(&mission->agents.at[i]));
        mission->agents.at[i].goal = NO_NODE;
    }
}

/* Changes with the numbering of the nodes, and with the structs that the cache holds. */
static uint64_t chart_stamp(const migrad_mission *mission)
{
    enum { REVISION = 2 }; // raise it when the cache's order or meaning changes
    const struct chart *chart = mission->chart;
    const uint64_t sizes[] = {REVISION,
                              MAX_CLAIMS,
                              sizeof(struct node_value),
                              sizeof(struct footprint),
                              mission->planner->state_size,
                              chart->roadmap.grid.cells[0],
                              chart->roadmap.nodes.count,
                              chart->roadmap.edges.count,
                              chart->roadmap.patches.count,
                              chart->tiles.grid.cells[0],
                              chart->tiles.nodes.count,
                              chart->tiles.edges.count};
    return migrad_checksum(0, sizes, sizeof sizes);
}

static void stream_claims(const struct chart *chart, struct agent *agent, struct archive *archive)
{
    const size_t nodes = chart->roadmap.nodes.count;
    STREAM(archive, agent->goal);
    STREAM(archive, agent->claim_count);
    if (archive_require(archive, agent->claim_count <= MAX_CLAIMS &&
                                     (agent->goal < nodes || agent->goal == NO_NODE)))
        STREAM_ARRAY(archive, agent->claims, agent->claim_count);
    for (size_t i = 0; archive_is_loading(archive) && i < agent->claim_count; i++) {
        if (archive_require(archive, agent->claims[i].node < nodes))
            chart->claimed[agent->claims[i].node] += agent->claims[i].weight;
    }
}

static void stream_values(struct node_value *values, size_t count, struct archive *archive)
{
    STREAM_ARRAY(archive, values, count);
    for (const struct node_value *value = values; archive_is_loading(archive) && count--; value++)
        archive_require(archive, value->known >= 0 && value->unknown >= 0 &&
                                     fabsf(value->finding) + fabsf(value->placing) + value->known +
                                             value->unknown <
                                         1e6);
}

static void stream_field(const migrad_mission *mission, struct value_field *field,
                         struct archive *archive)
{
    const struct chart *chart = mission->chart;
    const struct footprint *footprint = &field->footprint;
    STREAM(archive, field->footprint);
    STREAM(archive, field->best);
    archive_require(archive, footprint->sensor < mission->events->options.sensor_count &&
                                 fabs(footprint->z) < 1e100 && is_amount(footprint->stride) &&
                                 is_amount(1 / footprint->radius) && is_amount(footprint->radius) &&
                                 is_amount(1 / footprint->swath) && is_amount(footprint->swath) &&
                                 is_amount(footprint->area) && footprint->left >= 0 &&
                                 footprint->left <= 1 && field->best >= 0 && field->best < 1e6);
    STREAM_ARRAY(archive, field->patches, chart->roadmap.patches.count);
    STREAM_ARRAY(archive, field->barren, chart->roadmap.nodes.count);
    STREAM_ARRAY(archive, field->tile_stamps, chart->tiles.nodes.count);
    stream_values(field->nodes, chart->roadmap.nodes.count, archive);
    stream_values(field->tiles, chart->tiles.nodes.count, archive);
}

static void stream_fields(migrad_mission *mission, struct archive *archive)
{
    struct chart *chart = mission->chart;
    size_t count = 0;
    for (size_t i = 0; i < chart->fields.count; i++)
        count += chart->fields.at[i]->used != 0;
    STREAM(archive, count);
    archive_require(archive, count <= mission->agents.count);
    for (size_t i = 0; count && archive->status == MIGRAD_OK; i++) {
        if (archive->reading) {
            if (!archive_has_room(archive,
                                  i < chart->fields.count || migrad_chart_add_field(chart)))
                return;
            chart->fields.at[i]->used = mission->step;
        }
        if (chart->fields.at[i]->used) {
            stream_field(mission, chart->fields.at[i], archive);
            count--;
        }
    }
}

/* All that is numbered by the chart's nodes. Without it the planner surveys afresh, which is as
 * good, but does not give the same bits: a stale survey steers too. */
static void stream_chart(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    const struct chart *chart = mission->chart;
    const size_t nodes = chart->roadmap.nodes.count;
    STREAM(archive, mission->last_wide_search);
    STREAM(archive, mission->must_rethink);
    STREAM_ARRAY(archive, chart->passes, chart->tiles.nodes.count);
    STREAM_ARRAY(archive, chart->lingered, nodes);
    for (size_t node = 0; archive_is_loading(archive) && node < nodes; node++)
        archive_require(archive, chart->lingered[node] >= 0 && chart->lingered[node] < 1e9);
    for (size_t i = 0; i < mission->agents.count; i++)
        stream_claims(chart, &mission->agents.at[i], archive);
    stream_fields(mission, archive);
    if (mission->planner->cache)
        mission->planner->cache(mission, archive);
}

/* Leaves a mission that is being read with an empty chart of the stored spacing. */
static void archive_spacing(migrad_mission *mission, struct archive *archive)
{
    struct spacing spacing = mission->chart->spacing;
    ARCHIVE_FIELD(archive, "spacing", spacing);
    ARCHIVE_FIELD(archive, "is_charted", mission->is_charted);
    if (!archive->reading ||
        !archive_require(archive, spacing.nodes > 1e-100 && spacing.tiles > 1e-100 &&
                                      spacing.sight > 1e-100 &&
                                      is_amount(spacing.nodes + spacing.tiles + spacing.sight)))
        return;
    const struct spacing had = mission->chart->spacing;
    if (spacing.nodes != had.nodes || spacing.tiles != had.tiles || spacing.sight != had.sight) {
        struct chart *chart = make_chart(mission, spacing);
        if (archive_has_room(archive, chart))
            SWAP(mission->chart, chart);
        migrad_chart_destroy(chart);
    }
    migrad_chart_clear(mission->chart);
    mission->must_rethink = true;
}

void migrad_plans_archive(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    ARCHIVE_FIELD(archive, "step", mission->step);
    ARCHIVE_FIELD(archive, "is_replaced", mission->is_replaced);
    if (!mission->has_price)
        ARCHIVE_FIELD(archive, "loss_price", mission->loss_price);
    ARCHIVE_FIELD(archive, "risk_taken", mission->risk_taken);
    archive_require(archive, mission->step < UINT64_MAX / 2 && is_amount(mission->loss_price) &&
                                 is_amount(mission->risk_taken));
    migrad_archive_section(archive, "alarms", SECTION_OPTIONAL, archive_alarms, mission);
    if (archive->reading || mission->vehicles.count)
        migrad_archive_section(archive, "vehicles", SECTION_REQUIRED, archive_vehicles, mission);
    migrad_archive_section(archive, "robots", SECTION_OPTIONAL, archive_robots, mission);
    archive_spacing(mission, archive);
    migrad_archive_cache(archive, "planner", chart_stamp(mission), stream_chart, mission);
}

bool migrad_plans_keep(migrad_mission *mission)
{
    mission->undo.written.count = 0;
    mission->undo.status = MIGRAD_OK;
    migrad_archive_whole(&mission->undo, migrad_plans_archive, mission);
    return mission->undo.status == MIGRAD_OK;
}

/* If memory runs out as well, the planner is left to think afresh. */
void migrad_plans_undo(migrad_mission *mission)
{
    if (migrad_archive_read_back(&mission->undo, migrad_plans_archive, mission).status == MIGRAD_OK)
        return;
    migrad_chart_clear(mission->chart);
    mission->agents.count = 0;
    mission->must_rethink = true;
}
