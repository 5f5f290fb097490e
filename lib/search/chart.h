/* The two roadmaps that planners share, and all that is numbered by their nodes. A new map, or a
 * team with another footprint, gets a new chart. */
#ifndef MIGRAD_SEARCH_CHART_H
#define MIGRAD_SEARCH_CHART_H

#include "search/footprint.h"
#include "search/tree.h"

/* What one step at a place earns, in points, and what it risks, as chances of failing. */
struct node_value {
    float finding; // by first triggers from points that nothing has hinted at
    float placing; // by settling whether and where the other points are
    float finding_appeal, placing_appeal; // above 1 if it is worth going for
    float known;                          // from hazards that the readings or the prior single out
    float stake;   // that, weighted by how far the step earns above the price of time
    float unknown; // from the rest, per step of a long route
    float risk;    // from both and the leak, in the next step
};

/* When something was last surveyed. Steps count from 1. */
struct survey_stamp {
    uint64_t checked, step, readings;
};

/* The value of every node and tile to robots with one footprint, surveyed as routes reach them. */
struct value_field {
    struct pool pool;
    struct footprint footprint;
    uint64_t used, attempt; // the last step and the last attempt at a plan that had such a robot
    double position_error;
    double best; // a recent largest value, as their scale

    struct node_value *nodes;
    struct survey_stamp *patches;
    uint64_t *barren; // the step at which a wide search through each node last found nothing
    struct node_value *tiles;
    struct survey_stamp *tile_stamps;
};

/* The shortest ways to one base, where there are obstacles. */
struct home_tree {
    struct pool pool;
    double base[3];
    float *distance;
    uint32_t *parent;
};

struct spacing {
    double nodes, tiles;
    double sight; // how far lines of sight are traced
};

/* Sums along the way to a node, in the search under way. */
struct route_sums {
    float steps, value, exposure;
    float leg, pace; // the steps from its parent, and the cost of each
};

struct survey_job {
    struct value_field *field;
    uint32_t first, count; // nodes, or one tile
    bool is_tile;
    migrad_status status;
};

enum { SURVEYS_PER_STEP = 256 };

struct chart {
    struct pool pool;
    struct spacing spacing;
    struct roadmap roadmap; // for routes
    struct roadmap tiles;   // for tours: its cells are one swath across
    LIST(struct value_field *) fields;
    LIST(struct home_tree *) homes;
    uint32_t *claimed;           // by the robots' routes, at each node
    float *lingered;             // passes through each node
    uint32_t *tile_of, *node_of; // each node's and each tile's, from 1, once it has been looked up
    uint16_t *toured;            // how often tours are yet to pass through each tile
    uint8_t *passes;             // and how often they have
    struct sight *sights, *tile_sights; // if there are walls; traced when first needed

    // scratch
    struct tree tree, tile_tree;
    struct route_sums *sums;
    struct survey_job jobs[SURVEYS_PER_STEP];
    size_t job_count, surveyed; // the latter are the patches of this step
    char *survey_memory;        // `survey_room` bytes for each thread
    size_t survey_room;
};

/* `dimensions` are those of the events. NULL if memory runs out. */
struct chart *migrad_chart_create(const migrad_space *space, int dimensions, struct spacing spacing,
                                  size_t threads, size_t survey_room);
void migrad_chart_destroy(struct chart *chart);

/* Forgets all surveys, claims and passes. */
void migrad_chart_clear(const struct chart *chart);

/* Takes over what has been tried in vain at each place, and makes room for as many fields. False if
 * memory runs out. */
bool migrad_chart_inherit(struct chart *chart, const struct chart *old);

/* Appends a field that no robot uses yet; NULL if memory runs out. */
struct value_field *migrad_chart_add_field(struct chart *chart);
void migrad_chart_clear_field(const struct chart *chart, struct value_field *field);

static inline uint32_t tile_of(const struct chart *chart, uint32_t node)
{
    if (!chart->tile_of[node])
        chart->tile_of[node] =
            1 + migrad_roadmap_locate(&chart->tiles, chart->roadmap.nodes.at[node].at);
    return chart->tile_of[node] - 1;
}

static inline uint32_t node_of(const struct chart *chart, uint32_t tile)
{
    if (!chart->node_of[tile])
        chart->node_of[tile] =
            1 + migrad_roadmap_locate(&chart->roadmap, chart->tiles.nodes.at[tile].at);
    return chart->node_of[tile] - 1;
}

#endif
