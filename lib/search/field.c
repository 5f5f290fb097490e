#include "search/field.h"

static uint64_t readings_near(const migrad_mission *mission, const double at[3])
{
    return mission->events->filter->changed(mission->events, at) +
           (mission->hazards ? mission->hazards->filter->changed(mission->hazards, at) : 0);
}

/* Lines of sight are traced here, since jobs for several fields may share them. */
static struct survey_job make_job(const struct turn *turn, uint32_t first, uint32_t count,
                                  bool is_tile)
{
    const struct chart *chart = turn->mission->chart;
    const struct roadmap *roadmap = is_tile ? &chart->tiles : &chart->roadmap;
    struct sight *sights = is_tile ? chart->tile_sights : chart->sights;
    for (uint32_t node = first; sights && node < first + count; node++) {
        if (sights[node].unit == 0)
            turn->sensor->trace(&sights[node], &roadmap->space->floor, roadmap->nodes.at[node].at,
                                chart->spacing.sight);
    }
    return (struct survey_job){turn->field, first, count, is_tile};
}

static void run_job(const migrad_mission *mission, struct survey_job *job, size_t worker,
                    migrad_error *error)
{
    const struct chart *chart = mission->chart;
    const struct value_field *field = job->field;
    const struct roadmap *roadmap = job->is_tile ? &chart->tiles : &chart->roadmap;
    const struct sight *sights = job->is_tile ? chart->tile_sights : chart->sights;
    migrad_pose poses[MAX_SURVEYED];
    for (uint32_t i = 0; i < job->count; i++) {
        const double *at = roadmap->nodes.at[job->first + i].at;
        poses[i] = (migrad_pose){
            {at[0], at[1], roadmap->grid.dimensions == 3 ? at[2] : field->footprint.z},
            .position_error = field->position_error};
    }
    job->status =
        migrad_value_survey(mission, &field->footprint, poses, sights ? sights + job->first : NULL,
                            job->count, chart->survey_memory + worker * chart->survey_room,
                            (job->is_tile ? field->tiles : field->nodes) + job->first, error);
}

static void finish_job(migrad_mission *mission, const struct survey_job *job)
{
    struct value_field *field = job->field;
    mission->status = job->status;
    for (uint32_t i = 0; !job->is_tile && i < job->count; i++)
        field->best = MAX(field->best, net_value(mission, field->nodes[job->first + i]));
}

static void survey_now(migrad_mission *mission, struct survey_job job)
{
    if (mission->status != MIGRAD_OK)
        return;
    run_job(mission, &job, 0, mission->error);
    finish_job(mission, &job);
}

/* Marks a patch as surveyed now, if it needs to be. Further ones may be older. */
static bool stamp_if_stale(const struct turn *turn, uint32_t patch)
{
    const migrad_mission *mission = turn->mission;
    struct chart *chart = mission->chart;
    const struct roadmap *roadmap = &chart->roadmap;
    const double *low = roadmap->nodes.at[roadmap->patches.at[patch]].at,
                 *high = roadmap->nodes.at[roadmap->patches.at[patch + 1] - 1].at;
    const double middle[3] = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2,
                              (low[2] + high[2]) / 2};
    const uint64_t readings = readings_near(mission, middle);
    struct survey_stamp *stamp = &turn->field->patches[patch];
    const double away =
        distance(middle, roadmap->nodes.at[turn->start].at) - distance(low, high) / 2;
    const bool is_recent = (double)(mission->step - stamp->step) * turn->stride <
                           MAX(FRESH * turn->footprint.radius, STALE * away);
    if (stamp->step &&
        (readings == stamp->readings || is_recent || chart->surveyed >= SURVEYS_PER_STEP))
        return false;
    chart->surveyed++;
    *stamp = (struct survey_stamp){mission->step, mission->step, readings};
    return true;
}

static struct survey_job patch_job(const struct turn *turn, uint32_t patch)
{
    const uint32_t *first = turn->mission->chart->roadmap.patches.at + patch;
    return make_job(turn, first[0], first[1] - first[0], false);
}

void migrad_field_refresh(const struct turn *turn, uint32_t patch)
{
    if (stamp_if_stale(turn, patch))
        survey_now(turn->mission, patch_job(turn, patch));
    turn->field->patches[patch].checked = turn->mission->step;
}

static struct survey_stamp tile_stamp(const migrad_mission *mission, uint32_t tile)
{
    return (struct survey_stamp){mission->step, mission->step,
                                 readings_near(mission, mission->chart->tiles.nodes.at[tile].at)};
}

void migrad_field_survey_tile(const struct turn *turn, uint32_t tile)
{
    turn->field->tile_stamps[tile] = tile_stamp(turn->mission, tile);
    survey_now(turn->mission, make_job(turn, tile, 1, true));
}

void migrad_field_queue_tile(const struct turn *turn, uint32_t tile)
{
    struct chart *chart = turn->mission->chart;
    struct survey_stamp *stamp = &turn->field->tile_stamps[tile];
    const struct survey_stamp now = tile_stamp(turn->mission, tile);
    if (stamp->step && stamp->readings != now.readings && chart->job_count < SURVEYS_PER_STEP) {
        *stamp = now;
        chart->jobs[chart->job_count++] = make_job(turn, tile, 1, true);
    }
}

#define EACH_PATCH_NEAR(patch, roadmap, at, reach) \
    const struct window window = grid_window(&(roadmap)->blocks, at, at, reach); \
    EACH_CELL(block, &(roadmap)->blocks, window) \
        for (uint32_t patch = (roadmap)->block_patches[block]; \
             (patch) < (roadmap)->block_patches[block + 1]; (patch)++)

void migrad_field_queue_near(const struct turn *turn, double reach)
{
    struct chart *chart = turn->mission->chart;
    EACH_PATCH_NEAR(patch, &chart->roadmap, turn->robot->pose.position, reach)
    {
        if (MAX(chart->surveyed, chart->job_count) < SURVEYS_PER_STEP &&
            stamp_if_stale(turn, patch))
            chart->jobs[chart->job_count++] = patch_job(turn, patch);
    }
}

void migrad_field_forget(const struct chart *chart, const double at[3], double reach)
{
    EACH_PATCH_NEAR(patch, &chart->roadmap, at, reach)
    {
        for (size_t i = 0; i < chart->fields.count; i++)
            chart->fields.at[i]->patches[patch] = (struct survey_stamp){0};
    }
    const struct roadmap *tiles = &chart->tiles;
    const struct window near = grid_window(&tiles->grid, at, at, reach);
    EACH_CELL(cell, &tiles->grid, near) {
        for (uint32_t tile = tiles->cell_nodes[cell];
             tile < tiles->nodes.count && tiles->nodes.at[tile].cell == cell; tile++) {
            for (size_t i = 0; i < chart->fields.count; i++)
                chart->fields.at[i]->tile_stamps[tile] = (struct survey_stamp){0};
        }
    }
}

static void survey_task(void *context, size_t task, size_t worker)
{
    const migrad_mission *mission = context;
    run_job(mission, &mission->chart->jobs[task], worker, NULL);
}

void migrad_field_survey_queue(migrad_mission *mission)
{
    struct chart *chart = mission->chart;
    const double microseconds = (double)chart->job_count * 15 * relative_size(mission->events);
    migrad_parallel(threads_for(mission->options.threads, microseconds), chart->job_count,
                    survey_task, mission);
    for (size_t i = 0; i < chart->job_count && mission->status == MIGRAD_OK; i++) {
        if (chart->jobs[i].status == MIGRAD_OK)
            finish_job(mission, &chart->jobs[i]);
        else // again, for the message
            survey_now(mission, chart->jobs[i]);
    }
    chart->job_count = 0;
}
