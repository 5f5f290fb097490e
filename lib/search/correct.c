/* Correcting a mission: its beliefs change together or not at all, and its planner thinks again. */
#include "belief/edit.h"
#include "core/status.h"
#include "search/mission.h"

/* It stays the same if a correction was a repeat. */
static uint64_t edit_count(const migrad_mission *mission)
{
    return mission->events->edits + (mission->hazards ? mission->hazards->edits : 0);
}

/* Ends the edits of both beliefs. That of the events has been prepared, and `status` is the
 * other's. */
static migrad_status finish(const migrad_mission *mission, struct edit edits[2],
                            migrad_status status)
{
    migrad_edit_finish(&edits[0], status == MIGRAD_OK);
    if (status == MIGRAD_OK && separate_hazards(mission))
        migrad_edit_finish(&edits[1], true);
    return status;
}

/* Ground that was not worth going for may be so now, and a route that was safe may not be. */
static void reconsider(migrad_mission *mission)
{
    const struct chart *chart = mission->chart;
    for (size_t i = 0; i < chart->fields.count; i++)
        migrad_chart_clear_field(chart, chart->fields.at[i]);
    for (size_t i = 0; i < mission->agents.count; i++)
        mission->agents.at[i].due = mission->agents.at[i].is_idle = 0;
}

migrad_status migrad_mission_amend(migrad_mission *mission, const migrad_measurement *measurements,
                                   size_t count, migrad_error *error)
{
    if (!mission)
        return REFUSE(error, "need a mission");
    migrad_belief *hazards = separate_hazards(mission);
    const uint64_t before = edit_count(mission);
    struct edit edits[2];
    TRY(migrad_edit_prepare_amend(&edits[0], mission->events, measurements, count, error));
    TRY(finish(mission, edits,
               hazards ? migrad_edit_prepare_amend(&edits[1], hazards, measurements, count, error)
                       : MIGRAD_OK));
    if (edit_count(mission) != before)
        reconsider(mission);
    return MIGRAD_OK;
}

migrad_status migrad_mission_retract(migrad_mission *mission, const migrad_span *spans,
                                     size_t count, uint64_t *withdrawn, migrad_error *error)
{
    if (!mission)
        return REFUSE(error, "need a mission");
    migrad_belief *hazards = separate_hazards(mission);
    const uint64_t before = edit_count(mission);
    struct edit edits[2];
    TRY(migrad_edit_prepare_retract(&edits[0], mission->events, spans, count, error));
    TRY(finish(mission, edits,
               hazards ? migrad_edit_prepare_retract(&edits[1], hazards, spans, count, error)
                       : MIGRAD_OK));
    if (withdrawn)
        *withdrawn = MAX(edits[0].withdrawn, hazards ? edits[1].withdrawn : 0);
    if (edit_count(mission) == before)
        return MIGRAD_OK;
    // the sensor may be why passing somewhere did not pay, and tours leave out what it had seen
    const struct chart *chart = mission->chart;
    memset(chart->lingered, 0, chart->roadmap.nodes.count * sizeof *chart->lingered);
    memset(chart->passes, 0, chart->tiles.nodes.count * sizeof *chart->passes);
    mission->must_rethink = true;
    reconsider(mission);
    return MIGRAD_OK;
}

static void note_space(migrad_mission *mission, const migrad_space *space)
{
    if (!has_had(mission, space->fingerprint))
        mission->spaces.at[mission->spaces.count++] = space->fingerprint;
}

/* False, with no change, if memory runs out. */
static bool move_chart(migrad_mission *mission, const migrad_space *space,
                       const struct edit edits[2])
{
    const migrad_belief *events = edit_outcome(&edits[0]);
    if (!RESERVE(mission->spaces, mission->spaces.count + 2))
        return false;
    struct chart *chart = migrad_chart_create(
        space, events->prior.grid.dimensions, mission->chart->spacing, mission->options.threads,
        survey_room(events, separate_hazards(mission) ? edit_outcome(&edits[1]) : NULL));
    if (!chart || !migrad_chart_inherit(chart, mission->chart)) {
        migrad_chart_destroy(chart);
        return false;
    }
    migrad_chart_destroy(mission->chart);
    mission->chart = chart;
    note_space(mission, mission->space);
    note_space(mission, mission->space = space);
    return true;
}

migrad_status migrad_mission_remap(migrad_mission *mission, const migrad_space *space,
                                   migrad_error *error)
{
    if (!mission || !space)
        return REFUSE(error, "need a mission and a space");
    migrad_belief *hazards = separate_hazards(mission);
    struct edit edits[2] = {0};
    TRY(migrad_edit_prepare_remap(&edits[0], mission->events, space, error));
    migrad_status status =
        hazards ? migrad_edit_prepare_remap(&edits[1], hazards, space, error) : MIGRAD_OK;
    if (status == MIGRAD_OK && !move_chart(mission, space, edits)) {
        status = NO_MEMORY(error, "the planner");
        if (hazards)
            migrad_edit_finish(&edits[1], false);
    }
    TRY(finish(mission, edits, status));
    for (size_t i = 0; i < mission->agents.count; i++) {
        struct agent *agent = &mission->agents.at[i];
        agent->goal = NO_NODE;
        agent->claim_count = agent->waypoint_count = agent->passed = 0;
    }
    mission->must_rethink = true;
    reconsider(mission);
    return MIGRAD_OK;
}
