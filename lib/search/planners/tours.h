/* Tours: a walk over the tiles for each robot, which between them take the most in the time that is
 * left. They are laid greedily, and improved a little in every step. */
#ifndef MIGRAD_SEARCH_TOURS_H
#define MIGRAD_SEARCH_TOURS_H

#include "search/claims.h"
#include "search/endurance.h"
#include "search/field.h"

enum { MAX_TOUR = 1024 };

/* Lengths are in tiles' sides. */
struct tour {
    uint32_t count;
    uint32_t is_followed; // the robot's route ends at the second tile
    uint64_t extended;    // the step at which it last failed to grow
    double length;
    double lead, share,
        limit;    // the way to its first prize, its part of the rest, and the most in all
    double price; // of a unit of length, in points; it is steered until the length fits
    double rate;  // the points that it earns in a step, on average
    uint32_t tiles[MAX_TOUR]; // the first has just been passed
};

/* How many passes through a tile are worth touring for. */
static inline unsigned passes_wanted(const struct footprint *footprint)
{
    return (unsigned)clamp(ceil(log(LEFT_BY_TOURS) / log(clamp(footprint->left, 1e-9, 0.99))), 1,
                           200);
}

/* What one robot's passes through tiles earn. */
struct prizes {
    const struct turn *turn;
    const struct chart *chart;
    float steps, price, left; // of one pass; of the robot; of the points after a pass
    unsigned passes;
};

static inline struct prizes prizes_for(const struct turn *turn)
{
    const struct chart *chart = turn->mission->chart;
    return (struct prizes){turn,
                           chart,
                           (float)(chart->tiles.side / turn->stride),
                           (float)turn->mission->loss_price,
                           (float)turn->footprint.left,
                           passes_wanted(&turn->footprint)};
}

/* What a pass finds after `earlier` ones that tours have yet to make. Placing is left to detours.
 */
static inline float prize_of(const struct prizes *prizes, uint32_t tile, unsigned earlier)
{
    const struct node_value *value = tile_value(prizes->turn, tile);
    float earned = 0;
    if (value->finding_appeal > 1 && prizes->chart->passes[tile] + earlier < prizes->passes) {
        const uint32_t node = node_of(prizes->chart, tile);
        earned = value->finding * (node == NO_NODE ? 1 : unclaimed_share(prizes->chart, node));
        while (earlier--)
            earned *= prizes->left;
    }
    return prizes->steps * (earned - prizes->price * value->known);
}

/* The length of the edge between two tiles, or 0 if there is none. */
static inline float gap_between(const struct roadmap *tiles, uint32_t from, uint32_t to)
{
    EACH_EDGE(edge, tiles, from)
    {
        if (edge->to == to)
            return MAX(edge->length, 1e-3F);
    }
    return 0;
}

/* Where a robot passes through a tile. */
static inline void tile_place(const struct turn *turn, uint32_t tile, double at[3])
{
    const struct roadmap *tiles = &turn->mission->chart->tiles;
    memcpy(at, tiles->nodes.at[tile].at, 3 * sizeof *at);
    if (tiles->grid.dimensions == 2)
        at[2] = tiles->space->dimensions == 3 ? turn->footprint.z : turn->foothold[2];
}

static inline double horizon_of(const struct tour *tour)
{
    return MIN(tour->lead + tour->share, tour->limit);
}

/* The longest that endurance allows a tour to be, if it ends at `tile`. */
static inline double range_to(const struct turn *turn, uint32_t tile)
{
    if (!has_endurance(turn))
        return INFINITY;
    double at[3];
    tile_place(turn, tile, at);
    return MAX((endurance_left(turn) - migrad_reserve_at(turn, at)) /
                   turn->mission->chart->tiles.side,
               -MAX_TOUR);
}

static inline double longest_to(const struct turn *turn, const struct tour *tour, uint32_t tile)
{
    return fmin(horizon_of(tour), range_to(turn, tile));
}

static inline void count_pass(const struct chart *chart, uint32_t tile)
{
    if (chart->passes[tile] < UINT8_MAX)
        chart->passes[tile]++;
}

/* tours.c */
void migrad_tour_clear(const struct chart *chart, struct tour *tour);
/* The robot has reached the second tile, or gives it up. */
void migrad_tour_advance(const struct chart *chart, struct tour *tour);
/* Does one step's work on the tours of the team, which are in the order of its turns. */
void migrad_tours_improve(migrad_mission *mission, struct tour *tours, bool are_new);

#endif
