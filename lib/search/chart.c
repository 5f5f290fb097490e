#include "search/chart.h"

static bool take_arrays(struct chart *chart, size_t threads)
{
    const size_t nodes = chart->roadmap.nodes.count, tiles = chart->tiles.nodes.count;
    struct pool *pool = &chart->pool;
    TAKE(pool, chart->claimed, nodes);
    TAKE(pool, chart->lingered, nodes);
    TAKE(pool, chart->tile_of, nodes);
    TAKE(pool, chart->node_of, tiles);
    TAKE(pool, chart->sums, MAX(nodes, tiles));
    TAKE(pool, chart->toured, tiles);
    TAKE(pool, chart->passes, tiles);
    if (chart->roadmap.space->floor.free) {
        TAKE(pool, chart->sights, nodes);
        TAKE(pool, chart->tile_sights, tiles);
    }
    TAKE(pool, chart->survey_memory, threads * chart->survey_room);
    return tree_take(&chart->tree, &chart->roadmap, pool) &&
           tree_take(&chart->tile_tree, &chart->tiles, pool);
}

struct chart *migrad_chart_create(const migrad_space *space, int dimensions, struct spacing spacing,
                                  size_t threads, size_t survey_room)
{
    struct chart *chart = calloc(1, sizeof *chart);
    if (!chart)
        return NULL;
    chart->spacing = spacing;
    chart->survey_room = survey_room;
    if (migrad_roadmap_build(&chart->roadmap, space, space->dimensions, spacing.nodes) &&
        migrad_roadmap_build(&chart->tiles, space, dimensions, spacing.tiles) &&
        take_arrays(chart, threads))
        return chart;
    migrad_chart_destroy(chart);
    return NULL;
}

void migrad_chart_destroy(struct chart *chart)
{
    if (!chart)
        return;
    for (size_t i = 0; i < chart->fields.count; i++)
        migrad_pool_free(&chart->fields.at[i]->pool);
    for (size_t i = 0; i < chart->homes.count; i++)
        migrad_pool_free(&chart->homes.at[i]->pool);
    free(chart->fields.at);
    free(chart->homes.at);
    migrad_roadmap_free(&chart->roadmap);
    migrad_roadmap_free(&chart->tiles);
    migrad_pool_free(&chart->pool);
    free(chart);
}

bool migrad_chart_inherit(struct chart *chart, const struct chart *old)
{
    for (size_t node = 0; node < old->roadmap.nodes.count; node++) {
        const double *at = old->roadmap.nodes.at[node].at;
        const uint32_t there =
            old->lingered[node] > 0 && migrad_space_excess(chart->roadmap.space, at) == 0
                ? migrad_roadmap_locate(&chart->roadmap, at)
                : NO_NODE;
        if (there != NO_NODE)
            chart->lingered[there] += old->lingered[node];
    }
    while (chart->fields.count < old->fields.count) {
        if (!migrad_chart_add_field(chart))
            return false;
    }
    return true;
}

struct value_field *migrad_chart_add_field(struct chart *chart)
{
    struct pool pool = {0};
    struct value_field made = {0}, *field;
    TAKE(&pool, made.nodes, chart->roadmap.nodes.count);
    TAKE(&pool, made.patches, chart->roadmap.patches.count);
    TAKE(&pool, made.barren, chart->roadmap.nodes.count);
    TAKE(&pool, made.tiles, chart->tiles.nodes.count);
    TAKE(&pool, made.tile_stamps, chart->tiles.nodes.count);
    if (!TAKE(&pool, field, 1) || !APPEND(chart->fields, field)) {
        migrad_pool_free(&pool);
        return NULL;
    }
    *field = made;
    field->pool = pool;
    return field;
}

void migrad_chart_clear_field(const struct chart *chart, struct value_field *field)
{
    const size_t nodes = chart->roadmap.nodes.count, tiles = chart->tiles.nodes.count;
    memset(field->nodes, 0, nodes * sizeof *field->nodes);
    memset(field->patches, 0, chart->roadmap.patches.count * sizeof *field->patches);
    memset(field->barren, 0, nodes * sizeof *field->barren);
    memset(field->tiles, 0, tiles * sizeof *field->tiles);
    memset(field->tile_stamps, 0, tiles * sizeof *field->tile_stamps);
    field->best = 0;
}

void migrad_chart_clear(const struct chart *chart)
{
    const size_t nodes = chart->roadmap.nodes.count, tiles = chart->tiles.nodes.count;
    memset(chart->claimed, 0, nodes * sizeof *chart->claimed);
    memset(chart->lingered, 0, nodes * sizeof *chart->lingered);
    memset(chart->toured, 0, tiles * sizeof *chart->toured);
    memset(chart->passes, 0, tiles * sizeof *chart->passes);
    for (size_t i = 0; i < chart->fields.count; i++)
        chart->fields.at[i]->used = chart->fields.at[i]->attempt = 0;
}
