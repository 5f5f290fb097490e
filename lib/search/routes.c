/* Dijkstra's search grows a tree of routes that are short, safe and rich. Each is scored by the
 * rate at which it would earn: along the way, and during a stay at its end. */
#include "search/routes.h"

#include "core/random.h"
#include "search/claims.h"
#include "search/endurance.h"
#include "search/field.h"
#include "search/traffic.h"
#include "search/waypoints.h"

enum { FEWEST_NODES = 100, CLAIMED_NODES = 24 };

/* Robots that only hope for better look everywhere in turn, one in so many steps. */
enum { STEPS_PER_LOOK = 16 };

/* A step may be this many times as risky as the nodes of its route were, when that was chosen. */
static const double RISK_LEEWAY = 2;

struct route_search {
    const struct turn *turn;
    struct chart *chart;
    float per_side, crossing; // in steps
    struct best_route best;
};

/* A node's value, less what has been tried there in vain and what teammates will take. */
static struct node_value discounted(const struct route_search *search, uint32_t node)
{
    const struct chart *chart = search->chart;
    struct node_value value = value_at(search->turn, node);
    const float interest = interest_in(chart, node), unclaimed = unclaimed_share(chart, node);
    const uint32_t tile = tile_of(chart, node);
    const bool is_toured = tile != NO_NODE && chart->toured[tile];
    value.finding *= interest * (is_toured ? (float)(1 - DEFERENCE) : unclaimed);
    value.placing *= interest * interest * unclaimed; // readings from one place tell ever less
    // ground beyond the robots' reach is thinned ever more slowly, so its pull must fade fast
    value.finding_appeal *= interest * interest * interest * interest;
    value.placing_appeal *= interest;
    return value;
}

static bool appeals(struct node_value value)
{
    return MAX(value.finding_appeal, value.placing_appeal) > 1;
}

/* By the cap on risk; but any way out of danger is open. */
static bool is_capped(const struct turn *turn, uint32_t from, uint32_t to)
{
    const double cap = turn->mission->options.max_risk;
    return cap > 0 && turn->mission->hazards && value_at(turn, to).risk > (float)cap &&
           value_at(turn, to).risk >= value_at(turn, from).risk;
}

/* What crossing a node costs on top, in steps for each step, where teammates stand in the way. */
static float jam_at(const struct turn *turn, uint32_t node)
{
    enum { JAMMED = 30 };
    const double *at = turn->mission->chart->roadmap.nodes.at[node].at;
    return migrad_traffic_is_jammed(turn, at, at) ? JAMMED : 0;
}

static void relax(struct route_search *search, uint32_t from)
{
    const struct turn *turn = search->turn;
    struct chart *chart = search->chart;
    struct tree *tree = &chart->tree;
    const float per_best = 1 / ((float)turn->field->best + 1e-20F),
                per_risk =
                    (float)MIN(1 / migrad_value_fair_risk(turn, turn->field->best + 1e-20), 1e20),
                delay = (float)LOSS_DELAY * search->crossing;
    EACH_EDGE(edge, &chart->roadmap, from)
    {
        const uint32_t to = edge->to;
        if (!tree_has(tree, to)) {
            const struct node_value value = discounted(search, to);
            chart->sums[to].pace =
                1 / (1 + (float)ATTRACTION * (value.finding + value.placing) * per_best) +
                value.known * per_risk + delay * value.unknown + jam_at(turn, to);
        }
        if (is_capped(turn, from, to)) {
            const struct node_value value = discounted(search, to);
            search->best.is_barred |= appeals(value) && value.unknown > 0 &&
                                      net_value(turn->mission, value) > 0 &&
                                      may_wait(chart, from) && may_wait(chart, turn->start);
            continue;
        }
        const float leg = edge->length * search->per_side;
        if (tree_offer(tree, from, to, tree->branches[from].cost + leg * chart->sums[to].pace, 0))
            chart->sums[to].leg = leg;
    }
}

static void consider(struct route_search *search, uint32_t node)
{
    const struct turn *turn = search->turn;
    const uint32_t parent = search->chart->tree.branches[node].parent;
    const struct node_value here = discounted(search, node);
    const float value = net_value(turn->mission, here), exposure = here.known + here.unknown;
    struct route_sums *sums = &search->chart->sums[node];
    if (parent == NO_NODE) {
        *sums = (struct route_sums){0};
    } else {
        const struct route_sums *before = &search->chart->sums[parent];
        sums->steps = before->steps + sums->leg;
        sums->value = before->value + sums->leg * value;
        sums->exposure = before->exposure + sums->leg * exposure;
    }
    const double stay = STAY * search->crossing, earned = sums->value + stay * value,
                 risked = sums->exposure + stay * exposure / 2;
    // with nothing earned, the way costs more in risk than the goal is worth
    const bool is_wanted = appeals(here) && value > 0 && earned > 0;
    if (has_endurance(turn)) {
        // a new goal needs some slack, or it would be given up on the way
        const double reserve = migrad_reserve_at_node(turn, node),
                     slack = node == turn->agent->goal ? 0 : 4 * turn->stride;
        if (sums->steps * turn->stride + reserve + slack > endurance_left(turn)) {
            search->best.needs_renewal |= is_wanted && turn->vehicle->travelled > 0 &&
                                          2 * (reserve + slack) < turn->vehicle->endurance;
            return;
        }
    }
    const double rate =
        MIN(sums->steps / (SHORTEST * search->crossing), 1) * earned /
        ((1 + risked) * (sums->steps + stay + LOSS_DELAY * search->crossing * MIN(risked, 1)));
    search->best.has_appeal |= is_wanted;
    if (rate > search->best.rate) {
        search->best.rate = rate;
        search->best.goal = node;
    }
}

struct best_route migrad_route_search(const struct turn *turn, size_t most_nodes)
{
    struct chart *chart = turn->mission->chart;
    struct tree *tree = &chart->tree;
    const double side = chart->roadmap.side;
    struct route_search search = {turn,
                                  chart,
                                  (float)(side / turn->stride),
                                  (float)(MAX(MAX(turn->footprint.radius, side) / turn->stride, 1)),
                                  {NO_NODE}};
    struct best_route *best = &search.best;
    const double stay = STAY * search.crossing;
    const double richest =
        MAX(turn->field->best, migrad_value_usual(turn->mission, &turn->footprint));
    size_t settled = 0;
    tree_start(tree, turn->start);
    while (settled < most_nodes) {
        const uint32_t node = tree_settle(tree);
        best->is_exhaustive = node == NO_NODE;
        if (best->is_exhaustive)
            break;
        consider(&search, tree->path[settled++] = node);
        // even the best of goals would not pay for a longer way, or this step has surveyed its fill
        const bool is_far = settled > FEWEST_NODES &&
                            best->rate * (chart->sums[node].steps + stay) > richest * stay,
                   is_late = settled > FEWEST_NODES / 4 && chart->surveyed >= SURVEYS_PER_STEP;
        if (best->has_appeal && (is_far || is_late))
            break;
        relax(&search, node);
    }
    const bool is_barren = best->is_exhaustive && !best->has_appeal && !best->is_barred &&
                           !has_endurance(turn); // whose reach is its own
    while (is_barren && settled)
        turn->field->barren[tree->path[--settled]] = turn->mission->step;
    return *best;
}

/* A wide search is slow, so robots take turns, and share an empty result. */
struct best_route migrad_route_seek(const struct turn *turn)
{
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    const uint64_t barren = turn->field->barren[turn->start], rest = steps_for(turn, REST);
    const bool was_barren = (barren && mission->step - barren < rest) ||
                            (agent->is_idle && mission->step - agent->looked < rest);
    struct best_route best =
        migrad_route_search(turn, (size_t)(was_barren ? NEAR_NODES / 4 : NEAR_NODES));
    const bool is_poor = best.rate < POOR_ROUTE * migrad_value_usual(mission, &turn->footprint) &&
                         mission->step - agent->looked >= 2 * rest &&
                         mission->step - mission->last_wide_search >= STEPS_PER_LOOK;
    if ((!best.has_appeal || is_poor) && !best.is_exhaustive && !was_barren &&
        mission->last_wide_search != mission->step) {
        mission->last_wide_search = agent->looked = mission->step;
        best = migrad_route_search(turn, SIZE_MAX);
    }
    if (!was_barren && best.is_exhaustive)
        agent->looked = mission->step;
    const bool waits = best.is_barred || (value_at(turn, turn->start).known > NEAR_HAZARD &&
                                          may_wait(mission->chart, turn->start));
    best.needs_renewal &= !best.has_appeal;
    turn->vehicle->is_returning |= best.needs_renewal;
    agent->is_idle =
        !best.has_appeal && !waits && !best.needs_renewal && (was_barren || best.is_exhaustive);
    return best;
}

/* The nodes of the tree's way to `goal`, without the robot's own unless that is all. The robot
 * accepts their risks, and `risk` more. */
static const uint32_t *accept_path(const struct turn *turn, uint32_t goal, double risk,
                                   size_t *count)
{
    const uint32_t *nodes = tree_path(&turn->mission->chart->tree, goal, count);
    if (*count > 1) {
        nodes++;
        --*count;
    }
    double worst = 0;
    for (size_t i = 0; turn->mission->hazards && i < *count; i++)
        worst = MAX(worst, turn->field->nodes[nodes[i]].known);
    turn->agent->accepted_risk = risk + RISK_LEEWAY * worst;
    turn->agent->goal = goal;
    return nodes;
}

void migrad_route_adopt(const struct turn *turn, struct best_route best)
{
    const migrad_mission *mission = turn->mission;
    size_t count;
    const uint32_t *nodes =
        accept_path(turn, best.goal, migrad_value_fair_risk(turn, best.rate), &count);
    // the route is shifted off the lattice, since a spot that was read before gives little
    struct random random =
        random_stream(mission->events->options.seed, RANDOM_ROUTES, turn->index, mission->step);
    double shift[3];
    for (int axis = 0; axis < 3; axis++)
        shift[axis] =
            0.8 * (random_uniform(&random) - 0.5) * mission->chart->roadmap.grid.side[axis];
    migrad_waypoints_draw(turn, nodes, count, mission->options.max_risk > 0 ? NULL : shift);
    const size_t claimed = MIN(count, CLAIMED_NODES);
    migrad_claims_stake(turn, nodes + count - claimed, claimed);
}

bool migrad_route_extend(const struct turn *turn, const double to[3], double risk)
{
    const migrad_mission *mission = turn->mission;
    if (!space_is_drivable(mission->space, route_end(turn), to) ||
        migrad_traffic_is_jammed(turn, route_end(turn), to) ||
        (mission->hazards && mission->options.max_risk > 0) || // which only nodes are checked for
        migrad_value_risk(turn, to, risk_blur(mission)).worst_known > risk)
        return false;
    turn->agent->accepted_risk = RISK_LEEWAY * risk;
    turn->agent->goal = migrad_roadmap_locate(&mission->chart->roadmap, to);
    return migrad_waypoints_append(turn, to);
}

/* A*, which the straight way to the goal guides. Returns whether it got there. */
static bool search_to(const struct turn *turn, uint32_t goal, double risk, size_t most_nodes)
{
    struct chart *chart = turn->mission->chart;
    const struct roadmap *roadmap = &chart->roadmap;
    struct tree *tree = &chart->tree;
    tree_start(tree, turn->start);
    for (uint32_t node = tree_settle(tree); node != goal; node = tree_settle(tree)) {
        if (node == NO_NODE || !most_nodes--)
            return false;
        EACH_EDGE(edge, roadmap, node)
        {
            const double known = turn->mission->hazards ? value_at(turn, edge->to).known : 0,
                         cost =
                             edge->length * (1 + MIN(known / risk, 1e9) + jam_at(turn, edge->to)),
                         ahead =
                             distance(roadmap->nodes.at[edge->to].at, roadmap->nodes.at[goal].at);
            if (!is_capped(turn, node, edge->to))
                tree_offer(tree, node, edge->to, tree->branches[node].cost + (float)cost,
                           (float)(ahead / roadmap->side));
        }
    }
    return true;
}

double migrad_route_to(const struct turn *turn, const double to[3], double risk, size_t most_nodes)
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    const uint32_t goal = migrad_roadmap_locate(roadmap, to);
    turn->agent->waypoint_count = turn->agent->passed = 0;
    if (goal == NO_NODE || !roadmap_joins(roadmap, turn->start, goal))
        return INFINITY;
    if (migrad_route_extend(turn, to, risk))
        return 0;
    if (!search_to(turn, goal, risk + 1e-300, most_nodes))
        return INFINITY;
    size_t count;
    const uint32_t *nodes = accept_path(turn, goal, risk, &count);
    migrad_waypoints_draw(turn, nodes, count, NULL);
    double known = 0;
    for (size_t i = 0; turn->mission->hazards && i < count; i++)
        known += turn->field->nodes[nodes[i]].known * MAX(roadmap->side / turn->stride, 1);
    return known;
}

/* From the base's node, the last legs retrace the way from the base to that. */
static void finish_at(const struct turn *turn, const double base[3])
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    const uint32_t node = migrad_roadmap_locate(roadmap, base);
    while (node != NO_NODE && distance(route_end(turn), base) > 0 &&
           migrad_roadmap_locate(roadmap, route_end(turn)) == node &&
           !migrad_waypoints_append(turn, base)) {
        double pen[3] = {base[0], base[1], base[2]}, corner[3];
        while (!roadmap_is_clear(roadmap, pen, route_end(turn)) &&
               migrad_roadmap_corner(roadmap, pen, node, node, corner) && distance(pen, corner) > 0)
            memcpy(pen, corner, sizeof pen);
        if (distance(pen, route_end(turn)) == 0 || !migrad_waypoints_append(turn, pen))
            return;
    }
}

void migrad_route_home(const struct turn *turn)
{
    struct agent *agent = turn->agent;
    struct chart *chart = turn->mission->chart;
    double base[3];
    migrad_base_of(turn, base);
    if ((turn->mission->hazards || agent->stalled) &&
        isfinite(migrad_route_to(turn, base, NEAR_HAZARD / 10, SIZE_MAX))) {
        finish_at(turn, base);
        if (HOME_MARGIN * migrad_waypoints_length(turn) +
                migrad_home_distance(turn, route_end(turn)) <=
            endurance_left(turn))
            return;
    }
    // to run out is a sure loss, so the shortest way is worth any risk
    agent->waypoint_count = agent->passed = 0;
    agent->accepted_risk = 1;
    agent->goal = NO_NODE;
    if (migrad_waypoints_append(turn, base) || !turn->home ||
        !isfinite(turn->home->distance[turn->start]))
        return;
    size_t count = 0;
    for (uint32_t node = turn->start; node != NO_NODE; node = turn->home->parent[node])
        chart->tree.path[count++] = node;
    migrad_waypoints_draw(turn, chart->tree.path + (count > 1), count - (count > 1), NULL);
    finish_at(turn, base);
}

void migrad_route_aside(const struct turn *turn)
{
    struct chart *chart = turn->mission->chart;
    const struct roadmap *roadmap = &chart->roadmap;
    struct tree *tree = &chart->tree;
    turn->agent->waypoint_count = turn->agent->passed = 0;
    if (migrad_traffic_is_clear_of_way(turn->agent, turn->foothold))
        return;
    tree_start(tree, turn->start);
    for (uint32_t node = tree_settle(tree), settled = 0; node != NO_NODE && settled++ < NEAR_NODES;
         node = tree_settle(tree)) {
        const double *at = roadmap->nodes.at[node].at,
                     place[3] = {at[0], at[1],
                                 roadmap->grid.dimensions == 3 ? at[2] : turn->foothold[2]},
                     way = (tree->branches[node].cost + 1) * roadmap->side;
        if (migrad_traffic_is_clear_of_way(turn->agent, place) &&
            (!has_endurance(turn) ||
             way + HOME_MARGIN * migrad_home_distance(turn, place) <= endurance_left(turn))) {
            size_t count;
            const uint32_t *nodes = tree_path(tree, node, &count);
            turn->agent->accepted_risk = KNOWN_DANGER;
            turn->agent->goal = NO_NODE;
            migrad_waypoints_draw(turn, nodes + (count > 1), count - (count > 1), NULL);
            return;
        }
        EACH_EDGE(edge, roadmap, node)
        {
            if (jam_at(turn, edge->to) == 0)
                tree_offer(tree, node, edge->to, tree->branches[node].cost + edge->length, 0);
        }
    }
}
