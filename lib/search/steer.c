#include "search/steer.h"

#include "search/endurance.h"
#include "search/field.h"
#include "search/traffic.h"
#include "search/waypoints.h"

enum { SIDESTEPS = 12 }; // directions, each at two speeds

/* Two robots that meet head on both keep right, since this share of a step counts as progress. */
static const double KEEP_RIGHT = 0.15;

/* A robot that a teammate bars would rather lose this share of a step than wait. */
static const double IMPATIENCE = 0.6;

/* A robot that teammates hold up plans again every so many steps. */
enum { STALLS_PER_PLAN = 4 };

static struct move_risk risk_of_staying(const struct turn *turn)
{
    return migrad_value_risk(turn, turn->robot->pose.position, 0);
}

/* Whether the cap on risk and the budget allow a move. Any way out of danger is open. */
static bool is_within_risk_limits(const struct turn *turn, struct move_risk risk)
{
    const migrad_mission *mission = turn->mission;
    const double cap = mission->options.max_risk;
    if (cap == 0 && isinf(mission->risk_budget))
        return true;
    const double allowed = MAX(SPENDABLE * mission->risk_budget - mission->risk_taken, 0);
    const bool is_over_budget = risk.caused > allowed && !turn->vehicle->is_returning;
    return !((cap > 0 && risk.total > cap) || is_over_budget) ||
           risk.total < risk_of_staying(turn).total;
}

static bool is_in_bounds(const struct turn *turn, const double to[3])
{
    const migrad_space *space = turn->mission->space;
    const double *from = turn->robot->pose.position;
    return migrad_space_excess(space, to) <= migrad_space_excess(space, from) &&
           space_is_drivable(space, from, to);
}

/* Moves off the route may use up a robot's spare endurance, but not its margin. */
static bool leaves_way_home(const struct turn *turn, const double to[3])
{
    return !has_endurance(turn) || distance(turn->robot->pose.position, to) +
                                           HOME_MARGIN * migrad_home_distance(turn, to) <=
                                       endurance_left(turn);
}

static migrad_pose moved(const struct turn *turn, double direction, double length, double climb)
{
    migrad_pose pose = turn->next;
    pose.position[0] += length * cos(direction);
    pose.position[1] += length * sin(direction);
    pose.position[2] += climb;
    pose.heading = turn->vehicle->turn > 0 ? remainder(direction, 2 * M_PI) : pose.heading;
    return pose;
}

/* The step to `aim`. A robot that cannot turn so far goes along its new heading, slowly enough for
 * its circle to fit inside the way to `waypoint`. Returns whether it gets to `aim`. */
static bool step_towards(const struct turn *turn, const double aim[3], const double waypoint[3],
                         migrad_pose *pose)
{
    const double *from = turn->robot->pose.position, most = turn->vehicle->turn;
    const double bearing = atan2(aim[1] - from[1], aim[0] - from[0]),
                 heading = turned_towards(turn, bearing),
                 off = remainder(bearing - heading, 2 * M_PI);
    const bool is_level = most > 0 && (aim[0] != from[0] || aim[1] != from[1]);
    if (!is_level || fabs(off) < 1e-12) {
        *pose = turn->next;
        memcpy(pose->position, aim, sizeof pose->position);
        pose->heading = is_level ? heading : pose->heading;
        return true;
    }
    const double length =
        MIN(turn->stride * MAX(cos(off), CREEP),
            MIN(most, 1) * hypot(waypoint[0] - from[0], waypoint[1] - from[1]) / 2);
    *pose = moved(turn, heading, length, 0);
    if (!is_in_bounds(turn, pose->position) || !leaves_way_home(turn, pose->position) ||
        !space_is_drivable(turn->mission->space, pose->position, waypoint))
        *pose = moved(turn, heading, 0, 0);
    return false;
}

/* What a move is worth when the route's own cannot be taken, in steps towards `aim`. */
static double progress(const struct turn *turn, const double aim[3], const double to[3])
{
    const double *from = turn->robot->pose.position;
    const double way = distance(from, aim) + 1e-300,
                 rightwards = ((to[0] - from[0]) * (aim[1] - from[1]) -
                               (to[1] - from[1]) * (aim[0] - from[0])) /
                              way;
    return (way - distance(to, aim) + KEEP_RIGHT * rightwards) / turn->stride;
}

/* The best move that is allowed, where the accepted risk is as bad as a step lost. Staying is
 * worth `staying`, less its own risk. */
static migrad_pose sidestep(const struct turn *turn, const double aim[3], double staying)
{
    const double *from = turn->robot->pose.position, accepted = turn->agent->accepted_risk + 1e-12,
                 bearing = atan2(aim[1] - from[1], aim[0] - from[0]), most = turn->vehicle->turn;
    migrad_pose best = moved(turn, turned_towards(turn, bearing), 0, 0);
    double best_score = staying - risk_of_staying(turn).known / accepted;
    for (int i = 0; i < 2 * SIDESTEPS; i++) {
        const int way = i % SIDESTEPS, aside = way % 2 ? -(way + 1) / 2 : way / 2;
        const double direction = bearing + 2 * M_PI * aside / SIDESTEPS,
                     length = i < SIDESTEPS ? turn->stride : turn->stride / 2;
        migrad_pose pose = moved(turn, direction, length, 0);
        double score = progress(turn, aim, pose.position);
        if (score <= best_score || !is_in_bounds(turn, pose.position) ||
            migrad_traffic_in_the_way(turn, pose.position) || !leaves_way_home(turn, pose.position))
            continue;
        // one that cannot turn so far begins to, on the spot, so ways that it faces count for more
        const double off = fabs(remainder(direction - turn->robot->pose.heading, 2 * M_PI));
        score -= most > 0 && off > most ? KEEP_RIGHT * off : 0;
        const struct move_risk risk = migrad_value_risk(turn, pose.position, 0);
        score -= risk.known / accepted;
        if (score > best_score && is_within_risk_limits(turn, risk)) {
            best =
                most > 0 && off > most ? moved(turn, turned_towards(turn, direction), 0, 0) : pose;
            best_score = score;
        }
    }
    return best;
}

/* The route was chosen on older surveys, so it is chosen again; and a goal that keeps leading into
 * trouble loses its pull. */
static void stall(const struct turn *turn, bool is_risky)
{
    struct chart *chart = turn->mission->chart;
    struct agent *agent = turn->agent;
    agent->stalled++;
    if (is_risky)
        migrad_field_forget(chart, turn->robot->pose.position, turn->stride + chart->roadmap.side);
    if (is_risky || agent->stalled % STALLS_PER_PLAN == 1)
        agent->due = 0;
    if (agent->goal != NO_NODE)
        chart->lingered[agent->goal] += (float)MIN(turn->stride / chart->roadmap.side, 1);
}

/* The next step of the route, or a sidestep if that may not be taken. Writes the risk of the
 * former.
 */
static migrad_pose follow(const struct turn *turn, struct move_risk *risk)
{
    struct agent *agent = turn->agent;
    double aim[3];
    migrad_pose pose;
    const uint64_t passed = migrad_waypoints_follow(turn, aim);
    const double *waypoint =
        agent->waypoint_count ? agent->waypoints[MIN(passed, agent->waypoint_count - 1)] : aim;
    if (!space_is_drivable(turn->mission->space, turn->robot->pose.position, waypoint))
        waypoint = aim;
    const bool gets_there = step_towards(turn, aim, waypoint, &pose);
    const struct turn *other = migrad_traffic_in_the_way(turn, pose.position);
    *risk = migrad_value_risk(turn, pose.position, 0);
    const bool is_barred = distance(pose.position, turn->robot->pose.position) > 0 &&
                           !is_within_risk_limits(turn, *risk),
               is_risky = risk->worst_known > agent->accepted_risk &&
                          risk->worst_known >= risk_of_staying(turn).known;
    if (!other && !is_barred && !is_risky) {
        if (gets_there)
            agent->passed = passed;
        else if (waypoint != aim) // it cuts the corners that the step would have passed
            agent->passed = MIN(passed, agent->waypoint_count - 1);
        agent->stalled = is_yielding(turn) ? agent->stalled : 0;
        return pose;
    }
    stall(turn, is_barred || is_risky);
    if (other)
        migrad_traffic_ask_for_way(turn, other, waypoint);
    agent->is_spent |= is_barred && risk->unknown > SPENDABLE * turn->mission->risk_budget -
                                                        turn->mission->risk_taken;
    // one that is going home has no endurance to spare for a sidestep that gains little
    pose = sidestep(turn, waypoint,
                    !other                        ? 0
                    : turn->vehicle->is_returning ? KEEP_RIGHT
                                                  : -IMPATIENCE);
    if (is_barred && distance(pose.position, turn->robot->pose.position) == 0) {
        agent->status = MIGRAD_PLAN_BLOCKED;
        drop_route(agent);
    }
    return pose;
}

void migrad_steer(struct turn *turn)
{
    migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    turn->next.heading = turned_towards(turn, turn->next.heading);
    const bool waits = turn->vehicle->is_returning && !is_yielding(turn) &&
                       (migrad_traffic_must_queue(turn) || !has_route(agent));
    struct move_risk risk = {0};
    const migrad_pose pose = waits ? turn->next : follow(turn, &risk);
    agent->stalled += waits;
    if (agent->stalled)
        risk = migrad_value_risk(turn, pose.position, 0);
    const bool is_free_to_look =
        turn->vehicle->turn == 0 ||
        (!has_route(agent) && distance(pose.position, turn->robot->pose.position) == 0);
    turn->next = pose;
    if (turn->sensor->directional && !turn->is_aimed && is_free_to_look)
        migrad_value_aim(turn, &turn->next);
    agent->risk = risk.total;
    mission->risk_taken += risk.caused;
    memcpy(agent->expected, pose.position, sizeof agent->expected);
    // a weak sensor needs many passes to do the work of one
    mission->chart->lingered[turn->start] +=
        (float)(MIN(turn->stride / mission->chart->roadmap.side, 1) *
                MAX(1 - turn->footprint.left, WEAKEST_PASS));
}
