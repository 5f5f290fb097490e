/* Checkpoints of a mission. The planner's surveys are in them, since a stale one steers too. */
#include "core/status.h"
#include "search/mission.h"

_Static_assert(offsetof(struct agent, waypoints) == 152 && sizeof(struct worth) == 24 &&
                   sizeof(struct sight) == 280 && sizeof(struct alarm) == 32,
               "the checkpoint format has changed");

static bool is_place(const double at[3])
{
    return fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < 1e100;
}

static void archive_agent(migrad_mission *mission, struct agent *agent, struct archive *archive)
{
    const size_t nodes = mission->roadmap.nodes.count;
    migrad_archive_bytes(archive, agent, offsetof(struct agent, waypoints));
    if (!migrad_archive_require(
            archive,
            agent->passed <= agent->waypoint_count && agent->waypoint_count <= MAX_WAYPOINTS &&
                agent->claim_count <= MAX_CLAIMS && agent->status <= MIGRAD_PLAN_STRANDED &&
                agent->tour_end <= mission->tours.cells.count && agent->toured <= agent->tour_end &&
                agent->sweep_first <= 2 * mission->roadmap.grid.count &&
                agent->sweep_length <= 2 * mission->roadmap.grid.count &&
                (agent->sweep_length || mission->options.planner != MIGRAD_SWEEP)))
        return;
    migrad_archive_bytes(archive, agent->waypoints,
                         agent->waypoint_count * sizeof *agent->waypoints);
    migrad_archive_bytes(archive, agent->claims, agent->claim_count * sizeof *agent->claims);
    for (size_t i = 0; archive->status == MIGRAD_OK && i < agent->waypoint_count; i++)
        migrad_archive_require(archive, is_place(agent->waypoints[i]));
    for (size_t i = 0; archive->reading && archive->status == MIGRAD_OK && i < agent->claim_count;
         i++) {
        if (migrad_archive_require(archive, agent->claims[i].node < nodes))
            mission->claimed[agent->claims[i].node] += agent->claims[i].weight;
    }
}

static void archive_outlook(migrad_mission *mission, struct outlook *outlook,
                            struct archive *archive)
{
    const size_t nodes = mission->roadmap.nodes.count;
    if (!outlook->nodes && !migrad_outlook_take(mission, outlook))
        archive->status = MIGRAD_ERR_MEMORY;
    ARCHIVE(archive, outlook->sensor);
    ARCHIVE(archive, outlook->height);
    ARCHIVE(archive, outlook->best_gain);
    migrad_archive_require(archive, outlook->sensor < mission->events->options.sensor_count &&
                                        fabs(outlook->height) < 1e100 && outlook->best_gain >= 0 &&
                                        outlook->best_gain < 1e6);
    migrad_archive_bytes(archive, outlook->patches,
                         mission->roadmap.patches.count * sizeof *outlook->patches);
    migrad_archive_bytes(archive, outlook->nodes, nodes * sizeof *outlook->nodes);
    migrad_archive_bytes(archive, outlook->barren, nodes * sizeof *outlook->barren);
    for (size_t node = 0; archive->status == MIGRAD_OK && node < nodes; node++) {
        const struct worth *worth = &outlook->nodes[node];
        migrad_archive_require(archive, fabsf(worth->gain) < 1e6 && worth->exposure >= 0 &&
                                            worth->known >= 0 &&
                                            worth->exposure + worth->known < 4);
        if (outlook->sights) {
            struct sight *sight = &outlook->sights[node];
            ARCHIVE(archive, sight->unit);
            migrad_archive_bytes(archive, sight, sight->unit != 0 ? sizeof *sight : 0);
            migrad_archive_require(
                archive,
                sight->unit == 0 ||
                    (sight->unit > 1e-6 * mission->space->floor.resolution &&
                     migrad_space_excess(mission->space, (double[3]){sight->from[0], sight->from[1],
                                                                     mission->space->min[2]}) <
                         mission->roadmap.side));
        }
    }
}

static void archive_planner(migrad_mission *mission, struct archive *archive)
{
    struct tours *tours = &mission->tours;
    ARCHIVE(archive, mission->step);
    ARCHIVE(archive, mission->last_wide_search);
    ARCHIVE(archive, mission->alarm_count);
    if (migrad_archive_require(archive, mission->alarm_count <= MAX_ALARMS &&
                                            mission->step < UINT64_MAX / 2))
        migrad_archive_bytes(archive, mission->alarms,
                             mission->alarm_count * sizeof *mission->alarms);
    for (size_t i = 0; archive->status == MIGRAD_OK && i < mission->alarm_count; i++)
        migrad_archive_require(archive, mission->hazards || !mission->alarms[i].is_failure);
    migrad_archive_bytes(archive, mission->lingered,
                         mission->roadmap.nodes.count * sizeof *mission->lingered);
    for (size_t node = 0; node < mission->roadmap.nodes.count; node++)
        migrad_archive_require(archive,
                               mission->lingered[node] >= 0 && mission->lingered[node] < 1e9);
    ARCHIVE(archive, tours->origin);
    ARCHIVE(archive, tours->side);
    ARCHIVE(archive, tours->width);
    ARCHIVE_LIST(archive, tours->cells);
    migrad_archive_require(archive, !tours->cells.count ||
                                        (tours->width - 1 < INT32_MAX &&
                                         is_place((double[3]){tours->origin[0], tours->origin[1],
                                                              1e10 * tours->side})));
}

static void archive_mission(void *object, struct archive *archive)
{
    migrad_mission *mission = object;
    migrad_belief_archive(mission->events, archive);
    if (separate_hazards(mission))
        migrad_belief_archive(mission->hazards, archive);
    archive_planner(mission, archive);
    size_t outlooks = 0, agents = mission->agents.count;
    while (outlooks < MAX_OUTLOOKS && mission->outlooks[outlooks].nodes)
        outlooks++;
    ARCHIVE(archive, outlooks);
    for (size_t i = 0; migrad_archive_require(archive, outlooks <= MAX_OUTLOOKS) && i < outlooks;
         i++)
        archive_outlook(mission, &mission->outlooks[i], archive);
    if (migrad_archive_count(archive, &agents, offsetof(struct agent, waypoints)) &&
        migrad_archive_require(archive, agents <= MAX_ROBOTS) && !RESIZE(mission->agents, agents))
        archive->status = MIGRAD_ERR_MEMORY;
    for (size_t i = 0; archive->status == MIGRAD_OK && i < agents; i++)
        archive_agent(mission, &mission->agents.at[i], archive);
}

static struct subject subject_of(const migrad_mission *mission)
{
    const migrad_mission_options *options = &mission->options;
    const uint64_t beliefs[2] = {migrad_belief_fingerprint(mission->events),
                                 mission->hazards ? migrad_belief_fingerprint(mission->hazards)
                                                  : 0};
    const double numbers[] = {options->planner, options->objective, options->step,
                              options->max_risk, (double)options->duration};
    return (struct subject){CHECKPOINT_MISSION,
                            migrad_checksum_numbers(migrad_checksum(0, beliefs, sizeof beliefs),
                                                    numbers, sizeof numbers / sizeof *numbers),
                            archive_mission, (void *)mission};
}

migrad_status migrad_mission_save(const migrad_mission *mission, migrad_checkpoint *checkpoint,
                                  migrad_error *error)
{
    if (!mission || !checkpoint)
        return REFUSE(error, "need a mission and a checkpoint");
    const struct subject subject = subject_of(mission);
    return migrad_checkpoint_write(&subject, checkpoint, error);
}

/* The caller may hold the beliefs' handles, so those stay, and their contents move. */
static void exchange(migrad_mission *ours, migrad_mission *fresh)
{
    migrad_belief_exchange(ours->events, fresh->events);
    if (separate_hazards(ours))
        migrad_belief_exchange(ours->hazards, fresh->hazards);
    SWAP(*ours, *fresh);
    SWAP(ours->events, fresh->events);
    SWAP(ours->hazards, fresh->hazards);
}

migrad_status migrad_mission_restore(migrad_mission *mission, const migrad_checkpoint *checkpoint,
                                     migrad_error *error)
{
    if (!mission || !checkpoint)
        return REFUSE(error, "need a mission and a checkpoint");
    migrad_mission_options options = mission->options;
    options.events = &mission->events->options;
    options.hazards = separate_hazards(mission) ? &mission->hazards->options : NULL;
    migrad_mission *fresh;
    TRY(migrad_mission_create(mission->space, &options, &fresh, error));
    const struct subject subject = subject_of(fresh);
    const migrad_status status = migrad_checkpoint_read(&subject, checkpoint, error);
    if (status == MIGRAD_OK)
        exchange(mission, fresh);
    migrad_mission_destroy(fresh);
    return status;
}
