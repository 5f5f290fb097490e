/* Simulated annealing of one tour, with the others as they are. A change replaces up to two tiles
 * by up to two others, or reverses a stretch. The temperature rises along the tour, so each part
 * has cooled by the time that the robot gets there. */
#include "search/planners/anneal.h"

struct annealer {
    const struct turn *turn;
    const struct roadmap *tiles;
    uint16_t *toured;
    struct tour *tour;
    struct prizes prizes;
    double longest;   // that the tour may be, with its present end
    double turn_cost; // of a right angle, as a length
};

/* 0 for going straight on through `via`, 1 for a right angle and 2 for turning back. */
static double bend(const struct annealer *annealer, uint32_t from, uint32_t via, uint32_t to)
{
    if (to == NO_NODE)
        return 0;
    const struct node *nodes = annealer->tiles->nodes.at;
    const double *a = nodes[from].at, *b = nodes[via].at, *c = nodes[to].at;
    double along = 0;
    for (int axis = 0; axis < 3; axis++)
        along += (b[axis] - a[axis]) * (c[axis] - b[axis]);
    return 1 - along / sqrt(distance_squared(a, b) * distance_squared(b, c) + 1e-300);
}

static double bends(const struct annealer *annealer, const uint32_t *tiles, size_t count)
{
    double sum = 0;
    for (size_t i = 1; i + 1 < count; i++)
        sum += bend(annealer, tiles[i - 1], tiles[i], tiles[i + 1]);
    return sum;
}

/* What it costs, as a length, for the tour to grow and to be allowed only `longest`. */
static double cost_of(const struct annealer *annealer, double growth, double longest)
{
    const double length = annealer->tour->length;
    return growth + (annealer->longest - longest) +
           STIFFNESS * (square(MAX(length + growth - longest, 0)) -
                        square(MAX(length - annealer->longest, 0)));
}

static double enter(const struct annealer *annealer, uint32_t tile)
{
    return prize_of(&annealer->prizes, tile, annealer->toured[tile]++);
}

static double leave(const struct annealer *annealer, uint32_t tile)
{
    return prize_of(&annealer->prizes, tile, --annealer->toured[tile]);
}

/* A loss of up to this much is accepted after position `at`, by Metropolis's rule. */
static double allowance(const struct annealer *annealer, size_t at, struct random *random)
{
    return HOTTEST * (double)at / annealer->tour->count * random_exponential(random);
}

/* Tries `added` tiles in place of the `dropped` that follow position `at`. `growth` is the length
 * of the new edges, but for the last. */
static void try_splice(struct annealer *annealer, size_t at, size_t dropped,
                       const uint32_t added[2], size_t count, double growth, struct random *random)
{
    struct tour *tour = annealer->tour;
    uint32_t *tiles = tour->tiles;
    const size_t rest = at + 1 + dropped, after = MIN(tour->count - rest, 2);
    const uint32_t last = count ? added[count - 1] : tiles[at];
    const double joint = after ? gap_between(annealer->tiles, last, tiles[rest]) : 0;
    if (count > 2 || (after && joint == 0) || tour->count + count - dropped > MAX_TOUR)
        return;
    growth += joint;
    for (size_t i = at; i < at + dropped + (after > 0); i++)
        growth -= gap_between(annealer->tiles, tiles[i], tiles[i + 1]);
    const double longest = after ? annealer->longest : longest_to(annealer->turn, tour, last);
    double earned = 0;
    for (size_t i = 0; i < dropped; i++)
        earned -= leave(annealer, tiles[at + 1 + i]);
    for (size_t i = 0; i < count; i++)
        earned += enter(annealer, added[i]);
    double gain = earned / tour->price - cost_of(annealer, growth, longest);

    // most changes fail by more than any bends could make up for
    bool is_accepted = gain > -4 * annealer->turn_cost - 6 * HOTTEST;
    if (is_accepted) {
        uint32_t changed[6] = {tiles[at - 1], tiles[at]};
        memcpy(changed + 2, added, count * sizeof *added);
        memcpy(changed + 2 + count, tiles + rest, after * sizeof *tiles);
        gain += annealer->turn_cost * (bends(annealer, tiles + at - 1, 2 + dropped + after) -
                                       bends(annealer, changed, 2 + count + after));
        is_accepted = gain > 0 || -gain < allowance(annealer, at, random);
    }
    if (!is_accepted) {
        for (size_t i = 0; i < count; i++)
            annealer->toured[added[i]]--;
        for (size_t i = 0; i < dropped; i++)
            annealer->toured[tiles[at + 1 + i]]++;
        return;
    }
    memmove(tiles + at + 1 + count, tiles + rest, (tour->count - rest) * sizeof *tiles);
    memcpy(tiles + at + 1, added, count * sizeof *added);
    tour->count = (uint32_t)(tour->count + count - dropped);
    tour->length += growth;
    annealer->longest = longest;
}

/* 2-opt: tries to go from position `at` along `edge`, to a later tile, and back from there. */
static void try_reversal(struct annealer *annealer, size_t at, const struct edge *edge,
                         struct random *random)
{
    struct tour *tour = annealer->tour;
    uint32_t *tiles = tour->tiles;
    size_t end = at + 2;
    while (annealer->toured[edge->to] && end < tour->count && tiles[end] != edge->to)
        end++;
    if (end >= tour->count || tiles[end] != edge->to)
        return;
    const uint32_t first = tiles[at + 1], last = tiles[end],
                   next = end + 1 < tour->count ? tiles[end + 1] : NO_NODE,
                   beyond = end + 2 < tour->count ? tiles[end + 2] : NO_NODE;
    double growth = edge->length - gap_between(annealer->tiles, tiles[at], first),
           bent = bend(annealer, tiles[at - 1], tiles[at], last) -
                  bend(annealer, tiles[at - 1], tiles[at], first) +
                  bend(annealer, tiles[end - 1], last, tiles[at]) -
                  bend(annealer, tiles[end - 1], last, next) +
                  bend(annealer, tiles[at + 2], first, next) -
                  bend(annealer, tiles[at + 2], first, tiles[at]),
           longest = annealer->longest;
    if (next == NO_NODE) {
        longest = longest_to(annealer->turn, tour, first);
    } else {
        const double joint = gap_between(annealer->tiles, first, next);
        if (joint == 0)
            return;
        growth += joint - gap_between(annealer->tiles, last, next);
        bent += bend(annealer, first, next, beyond) - bend(annealer, last, next, beyond);
    }
    if (cost_of(annealer, growth, longest) + annealer->turn_cost * bent >=
        allowance(annealer, at, random))
        return;
    for (size_t low = at + 1, high = end; low < high; low++, high--)
        SWAP(tiles[low], tiles[high]);
    tour->length += growth;
    annealer->longest = longest;
}

/* Draws a number below `count` from the low 16 of `bits`, and drops those. */
static size_t take_below(uint64_t *bits, size_t count)
{
    const size_t drawn = (*bits & 0xFFFF) * count >> 16;
    *bits >>= 16;
    return drawn;
}

static const struct edge *any_edge(const struct roadmap *tiles, uint32_t from, uint64_t *bits)
{
    const struct node *node = &tiles->nodes.at[from];
    return tiles->edges.at + node->first_edge +
           take_below(bits, node[1].first_edge - node->first_edge);
}

void migrad_anneal(const struct turn *turn, struct tour *tour, size_t tries, struct random *random)
{
    // the tiles dropped and added; with neither, a stretch is reversed
    static const uint8_t CHANGES[][2] = {{0, 1}, {0, 1}, {1, 0}, {1, 1}, {1, 1}, {2, 0},
                                         {0, 2}, {2, 1}, {1, 2}, {2, 2}, {0, 0}, {0, 0}};
    const struct chart *chart = turn->mission->chart;
    const struct roadmap *tiles = &chart->tiles;
    // a robot that must slow down to turn loses about half of the steps that turning takes
    const double slowing =
        turn->vehicle->turn > 0 ? M_PI / 4 / turn->vehicle->turn * turn->stride / tiles->side : 0;
    struct annealer annealer = {turn,
                                tiles,
                                chart->toured,
                                tour,
                                prizes_for(turn),
                                longest_to(turn, tour, tour->tiles[tour->count - 1]),
                                TURN + MIN(slowing, 1)};
    while (tries--) {
        uint64_t bits = random_bits(random);
        const size_t at = 1 + take_below(&bits, tour->count - 1);
        const uint8_t *change = CHANGES[take_below(&bits, sizeof CHANGES / sizeof *CHANGES)];
        const struct edge *first = any_edge(tiles, tour->tiles[at], &bits),
                          *second = any_edge(tiles, first->to, &bits);
        const double growth =
            (change[1] > 0 ? first->length : 0) + (change[1] > 1 ? second->length : 0);
        if (!change[0] && !change[1])
            try_reversal(&annealer, at, first, random);
        else if (at + change[0] < tour->count)
            try_splice(&annealer, at, change[0], (uint32_t[2]){first->to, second->to}, change[1],
                       growth, random);
    }
    tour->price *= exp(STIFFNESS * clamp(tour->length - annealer.longest, -5, 5) / 2);
}
