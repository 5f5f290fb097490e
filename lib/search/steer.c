#include "search/steer.h"

#include "search/endurance.h"
#include "search/field.h"
#include "search/waypoints.h"

enum { SIDESTEPS = 12 }; // directions, each at two speeds

/* Two robots that meet head on both keep right, since this share of a step counts as progress. */
static const double KEEP_RIGHT = 0.15;

/* A robot that a teammate bars would rather lose this share of a step than wait. */
static const double IMPATIENCE = 0.6;

/* The steps after which a robot that is held up asks anyone to make way, whatever their rank. */
enum { LONGEST_STALL = 12 };

/* The least distance between two robots that each go straight, during one step. */
static double closest_approach(const double from[3], const double to[3], const struct turn *other)
{
    double gap[3], drift[3], along = 0, speed = 0, least = 0;
    for (int axis = 0; axis < 3; axis++) {
        gap[axis] = from[axis] - other->robot->pose.position[axis];
        drift[axis] = to[axis] - other->next.position[axis] - gap[axis];
        along -= gap[axis] * drift[axis];
        speed += square(drift[axis]);
    }
    const double when = speed > 0 ? clamp(along / speed, 0, 1) : 0;
    for (int axis = 0; axis < 3; axis++)
        least += square(gap[axis] + when * drift[axis]);
    return sqrt(least);
}

/* A teammate that the move comes too close to, or NULL. Those that have not had their turn are
 * taken to stay, so staying is always allowed. Robots that are too close already may part. */
static const struct turn *in_the_way(const struct turn *turn, const double to[3])
{
    const migrad_mission *mission = turn->mission;
    const double *from = turn->robot->pose.position;
    for (size_t i = 0; mission->vehicles.count && i < mission->turns.count; i++) {
        const struct turn *other = &mission->turns.at[i];
        const double separation = MAX(turn->vehicle->separation, other->vehicle->separation);
        if (other == turn || separation == 0 || other->robot->state == MIGRAD_ROBOT_LOST)
            continue;
        const double gap = distance(from, other->robot->pose.position);
        if (gap < separation + turn->stride + other->stride &&
            closest_approach(from, to, other) < MIN(separation * (1 + 1e-9), gap))
            return other;
    }
    return NULL;
}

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
    // each robot may take half of its share of what is left, since standing still has risks too
    const double allowed =
        MAX(mission->risk_budget - mission->risk_taken, 0) / (2 * (double)mission->turns.count);
    const bool is_over_budget = risk.caused > allowed && !turn->vehicle->is_returning;
    turn->agent->is_spent |= is_over_budget && risk.caused - risk.known > allowed;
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

/* What a move is worth when the route's own cannot be taken, in steps of progress towards `aim`. */
static double progress(const struct turn *turn, const double aim[3], const double to[3])
{
    const double *from = turn->robot->pose.position, way = distance(from, aim) + 1e-300;
    const double rightwards =
        ((to[0] - from[0]) * (aim[1] - from[1]) - (to[1] - from[1]) * (aim[0] - from[0])) / way;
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
            in_the_way(turn, pose.position) || !leaves_way_home(turn, pose.position))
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

/* Who makes way: an idle robot, else one that is not on its way home, else the later in the team.
 */
static bool outranks(const struct turn *turn, const struct turn *other)
{
    if (turn->agent->stalled > LONGEST_STALL || !has_route(other->agent))
        return true;
    if (turn->vehicle->is_returning && other->vehicle->is_returning)
        return migrad_home_distance(turn, turn->foothold) <
               migrad_home_distance(other, other->foothold);
    return turn->vehicle->is_returning || (!other->vehicle->is_returning && turn < other);
}

static void ask_for_way(const struct turn *turn, const struct turn *other)
{
    const uint64_t step = turn->mission->step;
    if (!other->field || turn->agent->stalled < 2 || !outranks(turn, other))
        return;
    // long enough for it to turn round, and go a step
    const double turning = other->vehicle->turn > 0 ? MIN(M_PI / other->vehicle->turn, 1e6) : 0;
    other->agent->yields_until = step + 2 + (uint64_t)turning;
    memcpy(other->agent->yields_to, turn->robot->pose.position, sizeof other->agent->yields_to);
}

static migrad_pose make_way(const struct turn *turn)
{
    const double *from = turn->robot->pose.position, *other = turn->agent->yields_to;
    double aim[3];
    for (int axis = 0; axis < 3; axis++)
        aim[axis] = from[axis] + (from[axis] - other[axis]) * 4 * turn->stride /
                                     (distance(from, other) + 1e-300);
    turn->agent->due = turn->vehicle->is_returning ? 0 : turn->agent->due;
    return sidestep(turn, aim, -IMPATIENCE);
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
    if (is_risky || turn->vehicle->is_returning || agent->stalled % LONGEST_STALL == 0)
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
    const struct turn *other = in_the_way(turn, pose.position);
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
        agent->stalled = 0;
        return pose;
    }
    stall(turn, is_barred || is_risky);
    if (other)
        ask_for_way(turn, other);
    pose = sidestep(turn, waypoint, other && !turn->vehicle->is_returning ? -IMPATIENCE : 0);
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
    const bool yields = mission->step < agent->yields_until;
    struct move_risk risk;
    const migrad_pose pose = yields ? make_way(turn) : follow(turn, &risk);
    if (yields || agent->stalled)
        risk = migrad_value_risk(turn, pose.position, 0);
    const bool is_free_to_look =
        turn->vehicle->turn == 0 ||
        (!has_route(agent) && distance(pose.position, turn->robot->pose.position) == 0 && !yields);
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
