/* Keeps the value of each node and tile, and decides when to survey it again. */
#ifndef MIGRAD_SEARCH_FIELD_H
#define MIGRAD_SEARCH_FIELD_H

#include "search/value.h"

void migrad_field_refresh(const struct turn *turn, uint32_t patch);
void migrad_field_survey_tile(const struct turn *turn, uint32_t tile);

static inline struct node_value value_at(const struct turn *turn, uint32_t node)
{
    const uint32_t patch = turn->mission->chart->roadmap.nodes.at[node].patch;
    if (turn->field->patches[patch].checked != turn->mission->step)
        migrad_field_refresh(turn, patch);
    return turn->field->nodes[node];
}

/* A tile is surveyed when it is first asked for, and again only if it is queued. */
static inline const struct node_value *tile_value(const struct turn *turn, uint32_t tile)
{
    if (!turn->field->tile_stamps[tile].step)
        migrad_field_survey_tile(turn, tile);
    return &turn->field->tiles[tile];
}

/* These queue the stale patches within reach of a robot, or a tile if readings have changed it. The
 * queue is then surveyed on all threads. */
void migrad_field_queue_near(const struct turn *turn, double reach);
void migrad_field_queue_tile(const struct turn *turn, uint32_t tile);
void migrad_field_survey_queue(migrad_mission *mission);

/* Makes every field survey afresh round a place. */
void migrad_field_forget(const struct chart *chart, const double at[3], double reach);

#endif
