#include "search/endurance.h"

#include "search/tuning.h"
#include "search/waypoints.h"

/* Edges count with the corners that a robot would take, so that no way is longer than it seems. */
static void grow(struct chart *chart, struct home_tree *home, uint32_t root)
{
    const struct roadmap *roadmap = &chart->roadmap;
    struct tree *tree = &chart->tree;
    for (size_t node = 0; node < roadmap->nodes.count; node++)
        home->distance[node] = INFINITY;
    if (root == NO_NODE)
        return;
    const float first = (float)migrad_way_length(roadmap, home->base, root, root);
    tree_start(tree, root);
    for (uint32_t node = tree_settle(tree); node != NO_NODE; node = tree_settle(tree)) {
        const struct branch here = tree->branches[node];
        home->distance[node] = first + here.cost;
        home->parent[node] = here.parent;
        EACH_EDGE(edge, roadmap, node)
        {
            if (tree_has(tree, edge->to) &&
                tree->branches[edge->to].cost <= here.cost + edge->length * roadmap->side)
                continue;
            const double length =
                migrad_way_length(roadmap, roadmap->nodes.at[edge->to].at, edge->to, node);
            tree_offer(tree, node, edge->to, here.cost + (float)length, 0);
        }
    }
}

const struct home_tree *migrad_home_tree(struct chart *chart, const double base[3])
{
    const migrad_space *space = chart->roadmap.space;
    double at[3] = {base[0], base[1], space->dimensions == 3 ? base[2] : space->min[2]};
    migrad_space_clamp(space, at);
    space_find_foothold(space, at, chart->roadmap.side);
    for (size_t i = 0; i < chart->homes.count; i++) {
        if (distance(chart->homes.at[i]->base, at) == 0)
            return chart->homes.at[i];
    }
    struct pool pool = {0};
    struct home_tree made = {.base = {at[0], at[1], at[2]}}, *home;
    TAKE(&pool, made.distance, chart->roadmap.nodes.count);
    TAKE(&pool, made.parent, chart->roadmap.nodes.count);
    if (!TAKE(&pool, home, 1) || !APPEND(chart->homes, home)) {
        migrad_pool_free(&pool);
        return NULL;
    }
    *home = made;
    home->pool = pool;
    grow(chart, home, migrad_roadmap_locate(&chart->roadmap, at));
    return home;
}

void migrad_base_of(const struct turn *turn, double base[3])
{
    const double *at = turn->robot->pose.position;
    memcpy(base,
           turn->home                ? turn->home->base
           : turn->vehicle->has_base ? turn->vehicle->base
                                     : at,
           3 * sizeof *base);
    migrad_space_clamp(turn->mission->space, base);
    base[2] = turn->mission->space->dimensions == 3 ? base[2] : at[2];
}

double migrad_home_distance(const struct turn *turn, const double at[3])
{
    const struct roadmap *roadmap = &turn->mission->chart->roadmap;
    double base[3];
    migrad_base_of(turn, base);
    base[2] = roadmap->space->dimensions == 3 ? base[2] : at[2];
    if (!turn->home || roadmap_is_clear(roadmap, at, base))
        return distance(at, base);
    double foothold[3] = {at[0], at[1], at[2]};
    const uint32_t node = space_find_foothold(roadmap->space, foothold, roadmap->side)
                              ? migrad_roadmap_locate(roadmap, foothold)
                              : NO_NODE;
    return node == NO_NODE
               ? INFINITY
               : distance(at, foothold) + migrad_way_length(roadmap, foothold, node, node) +
                     turn->home->distance[node];
}

/* The spare is for what lengthens the way: its ends, turning round, and giving way at the base. */
static double reserve_for(const struct turn *turn, double home_distance)
{
    const struct vehicle *vehicle = turn->vehicle;
    const double spare = (turn->home ? 2 * turn->mission->chart->roadmap.side : 0) +
                         (vehicle->turn > 0 ? 2 * turn->stride : 0) + 4 * vehicle->separation;
    return (turn->mission->hazards ? HAZARD_MARGIN : HOME_MARGIN) * home_distance +
           MIN(spare, vehicle->endurance / 4);
}

double migrad_reserve_at(const struct turn *turn, const double at[3])
{
    return reserve_for(turn, migrad_home_distance(turn, at));
}

double migrad_reserve_at_node(const struct turn *turn, uint32_t node)
{
    return turn->home ? reserve_for(turn, turn->home->distance[node])
                      : migrad_reserve_at(turn, turn->mission->chart->roadmap.nodes.at[node].at);
}

void migrad_endurance_track(const struct turn *turn)
{
    struct vehicle *vehicle = turn->vehicle;
    const migrad_pose *pose = &turn->robot->pose;
    if (turn->robot->state == MIGRAD_ROBOT_LOST) { // if it comes back, it is a new one
        vehicle->travelled = vehicle->is_tracked = vehicle->is_returning = 0;
        return;
    }
    if (!vehicle->has_base && !turn->field) // a robot that is stranded is not at a base
        return;
    if (!vehicle->has_base)
        migrad_base_of(turn, vehicle->base);
    const bool is_gauged = !vehicle->is_tracked && vehicle->travelled > 0;
    vehicle->travelled += vehicle->is_tracked ? distance(vehicle->last, pose->position) : 0;
    vehicle->has_base = vehicle->is_tracked = true;
    vehicle->is_checked |= turn->field != NULL;
    turn->agent->home_distance = migrad_home_distance(turn, pose->position);
    memcpy(vehicle->last, pose->position, sizeof vehicle->last);

    // a real robot never stops on the very spot, so it is enough that it was sent there and is near
    double base[3];
    migrad_base_of(turn, base);
    const double *sent = turn->agent->expected, exactly = 1e-6 * turn->stride;
    const bool was_sent = hypot(sent[0] - base[0], sent[1] - base[1]) <= exactly;
    if (!is_gauged && distance(pose->position, base) <=
                          (was_sent ? turn->stride / 2 + 3 * pose->position_error : exactly)) {
        if (vehicle->is_returning)
            drop_route(turn->agent);
        vehicle->travelled = vehicle->is_returning = 0;
    }
}
