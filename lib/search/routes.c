/* Finding and choosing routes.
 *
 * Dijkstra's search grows a tree of routes that are short, safe and rich. Each is scored by the
 * rate at which it would learn: along the way, and during a stay at its end. */

#include "search/mission.h"

/* In the time that it takes to travel one range: the stay at a goal, the least length of a route,
 * and the delay that losing a robot is as bad as. */
static const double STAY = 3, SHORTEST = 1, LOSS_DELAY = 4;

/* How much gain shortens a step, and how much a full claim discounts it. */
static const double ATTRACTION = 2, DEFERENCE = 0.85;

/* After this many crossings a node's gain is halved. What never pays off must lose its pull. */
static const double PATIENCE = 12;

enum { FEWEST_NODES = 100 };

static struct worth discounted(struct turn *turn, uint32_t node)
{
    const migrad_mission *mission = turn->mission;
    struct worth worth = worth_of(turn, node);
    const float interest = 1 / (1 + (float)square(mission->lingered[node] / PATIENCE));
    const float share =
        1 - (float)DEFERENCE * (float)MIN(mission->claimed[node], FULL_CLAIM) / FULL_CLAIM;
    worth.gain *= worth.gain > 0 ? interest * share : 1;
    worth.novelty *= interest;
    return worth;
}

struct search {
    struct turn *turn;
    double per_side, per_range; // steps
    struct findings findings;
};

static void relax(struct search *search, uint32_t from)
{
    struct turn *turn = search->turn;
    migrad_mission *mission = turn->mission;
    const struct node *node = &mission->roadmap.nodes.at[from];
    const struct reached here = mission->reached[from];
    const float cap = (float)mission->options.max_risk, risk_here = turn->outlook->nodes[from].risk;
    const float pull = mission->options.planner == MIGRAD_SWEEP
                           ? 0
                           : (float)(ATTRACTION / (turn->outlook->best_gain + 1e-30)),
                delay = (float)(LOSS_DELAY * search->per_range);
    for (const struct edge *edge = mission->roadmap.edges.at + node->first_edge;
         edge < mission->roadmap.edges.at + node[1].first_edge; edge++) {
        struct reached *there = &mission->reached[edge->to];
        if (there->search == here.search && there->cost <= here.cost)
            continue;
        const struct worth worth = discounted(turn, edge->to);
        if (cap > 0 && worth.risk > cap &&
            worth.risk >= risk_here) { // but any way out of danger is open
            search->findings.is_barred |= worth.novelty > 1 && worth.exposure < worth.risk;
            continue;
        }
        const float steps = edge->length * (float)search->per_side;
        const float cost = here.cost + steps * (1 / (1 + pull * MAX(worth.gain, 0)) +
                                                delay * (pull > 0 ? worth.exposure : worth.known));
        if (there->search != here.search || cost < there->cost) {
            *there = (struct reached){here.search,
                                      from,
                                      cost,
                                      here.steps + steps,
                                      here.exposure + steps * worth.exposure,
                                      here.gain + steps * worth.gain};
            heap_push(&mission->frontier, cost, edge->to);
        }
    }
}

static void consider(struct search *search, uint32_t node)
{
    const struct reached *route = &search->turn->mission->reached[node];
    const struct worth worth = discounted(search->turn, node);
    const double stay = STAY * search->per_range,
                 exposure = route->exposure + stay * worth.exposure / 2;
    const double shortfall = MIN(route->steps / (SHORTEST * search->per_range), 1);
    const double score = shortfall * (route->gain + stay * worth.gain) / (1 + exposure) /
                         (route->steps + stay + LOSS_DELAY * search->per_range * MIN(exposure, 1));
    search->findings.is_novel |= worth.novelty > 1;
    if (score > search->findings.score) {
        search->findings.score = score;
        search->findings.goal = node;
    }
}

struct findings migrad_route_search(struct turn *turn, uint32_t target, size_t most_nodes)
{
    migrad_mission *mission = turn->mission;
    struct search search = {turn,
                            mission->roadmap.side / turn->stride,
                            MAX(turn->sensor->model.range, mission->roadmap.side) / turn->stride,
                            {NO_NODE}};
    struct heap *frontier = &mission->frontier;
    const double stay = STAY * search.per_range;
    frontier->count = 0;
    worth_of(turn, turn->start);
    mission->reached[turn->start] = (struct reached){next_search(mission), NO_NODE};
    heap_push(frontier, 0, turn->start);
    size_t settled = 0;
    // a step that has surveyed its fill, as a large team's first does, looks no further than it
    // must
    while (frontier->count && settled < most_nodes &&
           !(settled > FEWEST_NODES / 4 && search.findings.is_novel &&
             mission->surveyed >= SURVEYS_PER_STEP)) {
        const struct ranked nearest = heap_pop(frontier);
        const uint32_t node = (uint32_t)nearest.item;
        if (nearest.key > mission->reached[node].cost)
            continue;
        mission->path[settled++] = node;
        if (node == target)
            return (struct findings){node, 0, true};
        if (target == NO_NODE)
            consider(&search, node);
        // even the best of goals would not pay for a longer way
        if (settled > FEWEST_NODES && search.findings.is_novel &&
            search.findings.score * (mission->reached[node].steps + stay) >
                turn->outlook->best_gain * stay)
            break;
        relax(&search, node);
    }
    search.findings.is_exhaustive = !frontier->count;
    const bool is_barren = target == NO_NODE && search.findings.is_exhaustive &&
                           !search.findings.is_novel && !search.findings.is_barred;
    while (is_barren && settled)
        turn->outlook->barren[mission->path[--settled]] = mission->step;
    return search.findings;
}

void migrad_route_adopt(struct turn *turn, uint32_t goal)
{
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    uint32_t *end = mission->path + mission->roadmap.nodes.count, *first = end;
    for (uint32_t node = goal; node != NO_NODE; node = mission->reached[node].parent)
        *--first = node;
    first += end - first > 1; // it is in that cell already
    agent->goal = goal;
    migrad_waypoints_draw(turn, first, (size_t)(end - first));
    if (mission->options.planner != MIGRAD_SWEEP) {
        enum { CLAIMED_NODES = 24 };
        const size_t claimed = MIN((size_t)(end - first), CLAIMED_NODES);
        migrad_claim(mission, agent, end - claimed, claimed, claim_reach(turn->sensor));
    }
}
