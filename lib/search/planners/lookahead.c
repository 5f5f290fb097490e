/* The default planner. A robot follows its tour, and leaves it while a route nearby earns faster:
 * mostly to place a point that it has sensed. With no tour, it takes the best route anywhere. */
#include "search/claims.h"
#include "search/planners/planner.h"
#include "search/planners/tours.h"
#include "search/routes.h"
#include "search/waypoints.h"

/* In tiles: a robot that has strayed this far from its tour gets a new one. */
static const double STRAYED = 3;

/* Tiles in a row that may prove too hard to reach, before the tour is given up. */
enum { MOST_SKIPS = 3 };

static bool arrives(const struct turn *turn, const struct tour *tour)
{
    return tour->is_followed && migrad_waypoints_length(turn) <
                                    turn->stride + CORNER_CUT * turn->mission->chart->tiles.side;
}

/* A rounded corner leaves more of its tile unsearched, but saves still more of the way. That pays
 * where the tile is worth little more than the tour's price. The route ends at the tile. */
static void round_corner(const struct turn *turn, const struct tour *tour, const double to[3])
{
    struct agent *agent = turn->agent;
    const struct prizes prizes = prizes_for(turn);
    if (agent->passed + 1 != agent->waypoint_count ||
        prize_of(&prizes, tour->tiles[0], 0) > CUT_BELOW * tour->price)
        return;
    const double *at = turn->robot->pose.position, cut = CORNER_CUT * prizes.chart->tiles.side;
    double *corner = agent->waypoints[agent->passed], before[3], after[3];
    for (int axis = 0; axis < 3; axis++) {
        before[axis] =
            corner[axis] + (at[axis] - corner[axis]) * fmin(cut / distance(at, corner), 1);
        after[axis] =
            corner[axis] + (to[axis] - corner[axis]) * fmin(cut / distance(to, corner), 1);
    }
    if (space_is_drivable(turn->mission->space, before, after)) {
        memcpy(corner, before, sizeof before);
        migrad_waypoints_append(turn, after);
    }
}

static size_t detour_nodes(const struct turn *turn, const struct tour *tour)
{
    const bool is_poor =
        tour->rate < POOR_TOUR * migrad_value_usual(turn->mission, &turn->footprint);
    // the same ground, however fine hazards have made the roadmap
    const double fineness =
        NODES_BY_SENSOR * turn->footprint.radius / turn->mission->chart->roadmap.side;
    return (size_t)(is_poor ? NEAR_NODES
                            : MIN(DETOUR_NODES * MAX(square(fineness), 1), NEAR_NODES));
}

/* After the team has changed. On a new chart, no tour is left. */
static void count_tours(const migrad_mission *mission, struct tour *tours, unsigned news)
{
    const struct chart *chart = mission->chart;
    memset(chart->toured, 0, chart->tiles.nodes.count * sizeof *chart->toured);
    for (size_t i = 0; i < mission->turns.count; i++) {
        if (news & NEW_CHART)
            memset(&tours[i], 0, sizeof *tours);
        for (size_t j = 0; j < tours[i].count; j++)
            chart->toured[tours[i].tiles[j]]++;
    }
}

static void get_ready(const struct turn *turn, struct tour *tour)
{
    const migrad_mission *mission = turn->mission;
    const struct chart *chart = mission->chart;
    struct agent *agent = turn->agent;
    if (tour->count > 1) {
        double target[3];
        tile_place(turn, tour->tiles[1], target);
        target[2] = turn->foothold[2];
        if (distance(turn->foothold, target) > STRAYED * chart->tiles.side + turn->stride)
            migrad_tour_clear(chart, tour);
    }
    if (agent->heard == mission->step) // it would otherwise drive past what it has sensed
        agent->due = MIN(agent->due, mission->step + steps_for(turn, REACTION));
    if (is_due(turn) && !turn->vehicle->is_returning) { // its search will want these surveys
        const double nodes = tour->count ? (double)detour_nodes(turn, tour) : NEAR_NODES;
        migrad_field_queue_near(turn, sqrt(nodes / M_PI) * chart->roadmap.side);
    }
}

static void begin(migrad_mission *mission, unsigned news)
{
    struct tour *tours = planner_state(mission, 0);
    if (news)
        count_tours(mission, tours, news);
    for (size_t i = 0; i < mission->turns.count; i++) {
        if (mission->turns.at[i].field)
            get_ready(&mission->turns.at[i], &tours[i]);
    }
    migrad_tours_improve(mission, tours, news);
}

/* Draws the route to the tour's second tile. Returns whether that is worth its risk. */
static bool head_for_tile(const struct turn *turn, const struct tour *tour)
{
    const migrad_mission *mission = turn->mission;
    const double risk = migrad_value_fair_risk(turn, tour->rate),
                 steps = mission->chart->tiles.side / turn->stride;
    double to[3];
    tile_place(turn, tour->tiles[1], to);
    if (tour->is_followed)
        round_corner(turn, tour, to);
    return (tour->is_followed && migrad_route_extend(turn, to, risk)) ||
           migrad_route_to(turn, to, risk, (size_t)NEAR_NODES) <= risk * steps;
}

/* Keeps a stride of the tour ahead of the robot. Returns whether it still has one. */
static bool follow(const struct turn *turn, struct tour *tour)
{
    const struct chart *chart = turn->mission->chart;
    const bool is_stuck = turn->agent->stalled > steps_for(turn, STAY);
    for (int skips = 0; skips < MOST_SKIPS && tour->count > 1;) {
        if (tour->is_followed && !arrives(turn, tour))
            return true;
        if (tour->is_followed && tour->count == 2 && migrad_waypoints_length(turn) >= turn->stride)
            return true;
        if (tour->is_followed || skips || is_stuck)
            migrad_tour_advance(chart, tour);
        if (tour->count < 2)
            break;
        tour->is_followed = head_for_tile(turn, tour);
        skips += !tour->is_followed;
        turn->agent->stalled = is_stuck ? 0 : turn->agent->stalled;
    }
    if (tour->count)
        count_pass(chart, tour->tiles[0]);
    migrad_tour_clear(chart, tour);
    tour->extended = turn->mission->step;
    return false;
}

static void take_route(const struct turn *turn, struct best_route best)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    migrad_route_adopt(turn, best);
    agent->status = has_route(agent) ? MIGRAD_PLAN_MOVE
                    : best.is_barred ? MIGRAD_PLAN_BLOCKED
                                     : MIGRAD_PLAN_HOLD;
    // a long way is worth a long look only now and then
    const double crossings = migrad_waypoints_length(turn) / turn->footprint.radius;
    agent->due =
        mission->step + steps_for(turn, agent->is_idle ? 2 * REPLAN : MAX(REPLAN, crossings / 3));
}

static void route(struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    struct tour *tour = planner_state(mission, turn->index);
    if (tour->is_followed && mission->step < agent->due ? follow(turn, tour) : !is_due(turn))
        return;
    migrad_claims_release(mission->chart, agent);
    if (tour->count > 1) {
        agent->is_idle = false;
        const struct best_route best = migrad_route_search(turn, detour_nodes(turn, tour));
        if (best.has_appeal && best.rate > DETOUR * tour->rate) {
            tour->is_followed = false;
            take_route(turn, best);
            return;
        }
        tour->is_followed &= agent->due > 0; // else news has made its route doubtful
        if (follow(turn, tour)) {
            agent->status = MIGRAD_PLAN_MOVE;
            agent->due = mission->step + steps_for(turn, TOUR_REPLAN);
            return;
        }
    }
    take_route(turn, migrad_route_seek(turn));
}

static void stream_tours(void *object, struct archive *archive)
{
    const migrad_mission *mission = object;
    const struct chart *chart = mission->chart;
    // tours that are to be rethought may be for another chart
    for (size_t i = 0; !mission->must_rethink && i < mission->agents.count; i++) {
        struct tour *tour = planner_state(mission, i);
        migrad_stream_bytes(archive, tour, offsetof(struct tour, tiles));
        if (!archive_require(archive,
                             tour->count <= MAX_TOUR && tour->rate >= 0 &&
                                 isfinite(tour->length + tour->lead + tour->price + tour->rate) &&
                                 tour->lead >= 0))
            return;
        STREAM_ARRAY(archive, tour->tiles, tour->count);
        for (size_t j = 0; archive_is_loading(archive) && j < tour->count; j++) {
            if (archive_require(archive, tour->tiles[j] < chart->tiles.nodes.count &&
                                             (!j || gap_between(&chart->tiles, tour->tiles[j - 1],
                                                                tour->tiles[j]) > 0)))
                chart->toured[tour->tiles[j]]++;
        }
    }
}

const struct planner migrad_lookahead_planner = {sizeof(struct tour), .begin = begin,
                                                 .route = route, .cache = stream_tours};
