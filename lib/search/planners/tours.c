#include "search/planners/anneal.h"

enum {
    CENSUS = 4096,     // tiles that are looked at, to judge how much there is to cover
    FEWEST_TILES = 24, // that a search settles before it may stop
    RESURVEY = 6       // every tile is checked while the first robot crosses this many
};

/* In tiles: a far goal is valued as if this many round it were as rich. */
static const double GOAL_TILES = 6;

/* The price of length stays above this share of what a tour earns on average. */
static const double LEAST_PRICE = 0.02;

void migrad_tour_clear(const struct chart *chart, struct tour *tour)
{
    while (tour->count)
        chart->toured[tour->tiles[--tour->count]]--;
    tour->length = tour->rate = tour->price = tour->is_followed = 0;
}

void migrad_tour_advance(const struct chart *chart, struct tour *tour)
{
    const uint32_t left = tour->tiles[0];
    chart->toured[left]--;
    count_pass(chart, left);
    tour->length -= gap_between(&chart->tiles, left, tour->tiles[1]);
    memmove(tour->tiles, tour->tiles + 1, --tour->count * sizeof *tour->tiles);
}

static bool is_touring(const struct turn *turn)
{
    return turn->field && !turn->vehicle->is_returning;
}

/* The ground that is worth touring, in tiles. */
struct census {
    double count;
    double rich; // as many as would hold it all, if they were as rich as a typical point's tile
    double best, typical; // prizes: the largest, and that of a typical point's tile
};

static struct census take_census(const struct turn *turn)
{
    const struct prizes prizes = prizes_for(turn);
    const size_t count = prizes.chart->tiles.nodes.count, stride = count / CENSUS | 1;
    struct census census = {0};
    double sum = 0, squares = 1e-300;
    for (size_t tile = 0; tile < count; tile += stride) {
        const double prize = prize_of(&prizes, (uint32_t)tile, 0);
        if (prize > 0) {
            census.count += (double)stride;
            census.best = MAX(census.best, prize);
            sum += prize;
            squares += square(prize);
        }
    }
    census.rich = (double)stride * square(sum) / squares;
    census.typical = squares / (sum + 1e-300);
    return census;
}

static double steps_left(const migrad_mission *mission)
{
    return mission->options.duration > mission->step
               ? (double)(mission->options.duration - mission->step)
               : INFINITY;
}

/* The steps to plan for: those that cover the rich ground, so that it comes first; or, if the
 * mission ends soon after that, all that are left. */
static double steps_to_plan(const migrad_mission *mission, struct census census)
{
    double pace = 0; // tiles in a step
    for (size_t i = 0; i < mission->turns.count; i++)
        pace += mission->agents.at[i].is_lost ? 0 : mission->turns.at[i].stride;
    pace /= mission->chart->tiles.side;
    const double left = steps_left(mission);
    return left * pace <= WHOLE_MISSION * census.rich ? MIN(left, SLACK * census.count / pace)
                                                      : SLACK * census.rich / pace;
}

/* How far a place is from where the other tours end, in tiles. */
static double elbow_room(const struct turn *turn, const struct tour *tours, const double at[3])
{
    const migrad_mission *mission = turn->mission;
    const struct roadmap *tiles = &mission->chart->tiles;
    double least = INFINITY;
    for (size_t i = 0; i < mission->turns.count; i++) {
        const struct turn *other = &mission->turns.at[i];
        const double *end =
            other->robot->state == MIGRAD_ROBOT_TEAMMATE ? other->robot->goal : other->foothold;
        if (tours[i].count)
            end = tiles->nodes.at[tours[i].tiles[tours[i].count - 1]].at;
        if (other != turn && !other->agent->is_lost)
            least = MIN(least, square(end[0] - at[0]) + square(end[1] - at[1]));
    }
    return sqrt(least) / tiles->side;
}

/* Where to extend a tour to, or NO_NODE. A new one heads far out into rich ground, away from the
 * others: annealing then winds it to and fro, and tours that never cross waste no ground. An old
 * one takes the walk that earns fastest, if that is well above its price. */
static uint32_t seek_tile(const struct turn *turn, const struct tour *tours, struct census census)
{
    const struct tour *tour = &tours[turn->index];
    struct chart *chart = turn->mission->chart;
    struct tree *tree = &chart->tile_tree;
    const struct prizes prizes = prizes_for(turn);
    const bool is_new = tour->count == 1;
    // the way to rich ground does not count against a new tour's horizon
    const double room = is_new ? tour->limit : horizon_of(tour) - tour->length,
                 reach = HEADING_OUT * sqrt(tour->share);
    uint32_t goal = NO_NODE, settled = 0;
    bool has_rich = false;
    double best = is_new ? 0 : EXTENSION * tour->price;
    tree_start(tree, tour->tiles[tour->count - 1]);
    chart->sums[tour->tiles[tour->count - 1]] = (struct route_sums){0};
    for (uint32_t tile = tree_settle(tree); tile != NO_NODE; tile = tree_settle(tree)) {
        const struct route_sums sums = chart->sums[tile];
        const double stay = clamp(room - sums.steps, 0, GOAL_TILES),
                     prize = prize_of(&prizes, tile, chart->toured[tile]);
        double merit = (sums.value + stay * prize) / (sums.steps + stay);
        if (is_new)
            merit = square(MIN(prize / (RICH_ENOUGH * census.typical), 1)) * MIN(sums.steps, reach);
        if (is_new && merit > best)
            merit *= fmin(elbow_room(turn, tours, chart->tiles.nodes.at[tile].at) /
                              MIN(sums.steps, reach),
                          1);
        if (settled++ && prize > 0 && merit > best &&
            tour->length + sums.steps <= MIN(tour->length + room, range_to(turn, tile))) {
            best = merit;
            goal = tile;
            has_rich |= prize > RICH_ENOUGH * census.typical / 2;
        }
        if (is_new ? has_rich && sums.steps > 1.5 * reach
                   : settled > FEWEST_TILES &&
                         best * (sums.steps + GOAL_TILES) > census.best * (GOAL_TILES + 1))
            break;
        EACH_EDGE(edge, &chart->tiles, tile)
        {
            if (sums.steps + edge->length > room)
                continue;
            const float there = prize_of(&prizes, edge->to, chart->toured[edge->to]),
                        share = there / (float)census.best,
                        pace = share > 0 ? 1 / (1 + (float)ATTRACTION * share) : 1 - share;
            if (tree_offer(tree, tile, edge->to, tree->branches[tile].cost + edge->length * pace,
                           0))
                chart->sums[edge->to] =
                    (struct route_sums){sums.steps + edge->length, sums.value + there};
        }
    }
    return goal;
}

/* Adds one walk to a tour that has room for it, at most once while its robot crosses a tile. */
static void extend(const struct turn *turn, struct tour *tours, struct census census)
{
    const migrad_mission *mission = turn->mission;
    struct chart *chart = mission->chart;
    struct tour *tour = &tours[turn->index];
    if (!is_touring(turn) || (tour->count > 1 && tour->length + 2 > horizon_of(tour)) ||
        tour->count == MAX_TOUR ||
        (tour->extended &&
         (double)(mission->step - tour->extended) * turn->stride < chart->tiles.side))
        return;
    tour->extended = mission->step;
    const uint32_t own = migrad_roadmap_locate(&chart->tiles, turn->foothold);
    if (!tour->count && own != NO_NODE)
        chart->toured[tour->tiles[tour->count++] = own]++;
    size_t count = 0;
    const uint32_t *path = tree_path(
        &chart->tile_tree, tour->count ? seek_tile(turn, tours, census) : NO_NODE, &count);
    for (size_t i = 1; i < count && tour->count < MAX_TOUR; i++) {
        chart->toured[tour->tiles[tour->count++] = path[i]]++;
        tour->length += gap_between(&chart->tiles, path[i - 1], path[i]);
    }
}

/* Sets what the tour earns, and keeps its price in proportion. One that earns nothing is dropped.
 */
static void appraise(const struct turn *turn, struct tour *tour)
{
    const struct chart *chart = turn->mission->chart;
    const struct prizes prizes = prizes_for(turn);
    double earned = 0, best = 0, length = 0;
    for (size_t i = 1; i < tour->count; i++) {
        const double prize = prize_of(&prizes, tour->tiles[i], --chart->toured[tour->tiles[i]]);
        earned += prize;
        if (best <= 0 && prize > 0)
            tour->lead = length;
        length += gap_between(&chart->tiles, tour->tiles[i - 1], tour->tiles[i]);
        best = MAX(best, prize);
    }
    for (size_t i = 1; i < tour->count; i++)
        chart->toured[tour->tiles[i]]++;
    if (!(earned > 0)) {
        migrad_tour_clear(chart, tour);
        return;
    }
    const double mean = earned / MAX(tour->length, 1);
    tour->rate = mean / prizes.steps;
    tour->price = clamp(tour->price > 0 ? tour->price : mean / 2, LEAST_PRICE * mean, 2 * best);
}

/* Tiles round a robot change fastest. The rest are checked in turn. */
static void resurvey(const struct turn *turn, bool checks_all)
{
    const struct roadmap *tiles = &turn->mission->chart->tiles;
    const uint64_t step = turn->mission->step,
                   crossing = (uint64_t)clamp(tiles->side / turn->stride, 1, 1e9);
    const uint32_t own = migrad_roadmap_locate(tiles, turn->foothold);
    if (own != NO_NODE && (step + turn->index) % crossing == 0) {
        migrad_field_queue_tile(turn, own);
        EACH_EDGE(edge, tiles, own)
        migrad_field_queue_tile(turn, edge->to);
    }
    const uint64_t period = RESURVEY * crossing;
    for (uint64_t tile = step % period; checks_all && tile < tiles->nodes.count; tile += period)
        migrad_field_queue_tile(turn, (uint32_t)tile);
}

static void anneal_all(const migrad_mission *mission, struct tour *tours, unsigned rounds)
{
    const struct turn *turns = mission->turns.at;
    const double per_side = 1 / mission->chart->tiles.side;
    double wanted = 1e-300;
    for (size_t i = 0; i < mission->turns.count; i++)
        wanted += TRIES_PER_TILE * (tours[i].count ? horizon_of(&tours[i]) : 0) *
                  MIN(turns[i].stride * per_side, 1);
    struct random random =
        random_stream(mission->events->options.seed, RANDOM_ROUTES, UINT64_MAX, mission->step);
    const double share = MIN(MOST_TRIES / wanted, 1) * TRIES_PER_TILE;
    while (rounds--) {
        for (size_t i = 0; i < mission->turns.count; i++) {
            if (tours[i].count > 1)
                migrad_anneal(
                    &turns[i], &tours[i],
                    (size_t)(share * horizon_of(&tours[i]) * MIN(turns[i].stride * per_side, 1)) +
                        1,
                    &random);
        }
    }
}

void migrad_tours_improve(migrad_mission *mission, struct tour *tours, bool are_new)
{
    const struct turn *turns = mission->turns.at, *first = NULL;
    const size_t count = mission->turns.count;
    for (size_t i = 0; i < count; i++) {
        if (!is_touring(&turns[i])) {
            migrad_tour_clear(mission->chart, &tours[i]);
            continue;
        }
        resurvey(&turns[i], !first || turns[i].field != turns[i - 1].field);
        first = first ? first : &turns[i];
    }
    migrad_field_survey_queue(mission);
    if (!first)
        return;
    const struct census census = take_census(first);
    const double steps = steps_to_plan(mission, census);
    for (size_t i = 0; i < count; i++) {
        const double pace = turns[i].stride / mission->chart->tiles.side;
        tours[i].share = MIN(steps * pace + 1, MAX_TOUR);
        tours[i].limit = MIN(steps_left(mission) * pace + 1, MAX_TOUR);
    }
    for (size_t i = 0; i < count; i++) {
        if (census.best > 0)
            extend(&turns[i], tours, census);
        if (tours[i].count)
            appraise(&turns[i], &tours[i]);
    }
    anneal_all(mission, tours, are_new ? (unsigned)FIRST_ROUNDS : 1);
}
