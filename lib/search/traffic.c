#include "search/traffic.h"

#include "search/endurance.h"
#include "search/tuning.h"

/* The steps after which a robot that is held up asks anyone to make way, whatever their rank. */
enum { PATIENT_STEPS = 24 };

/* The least length of a vector that goes straight from `first` to `last`. */
static double least_length(const double first[3], const double last[3])
{
    double along = 0, span = 0, least = 0;
    for (int axis = 0; axis < 3; axis++) {
        along += first[axis] * (first[axis] - last[axis]);
        span += square(last[axis] - first[axis]);
    }
    const double when = span > 0 ? clamp(along / span, 0, 1) : 0;
    for (int axis = 0; axis < 3; axis++)
        least += square(first[axis] + when * (last[axis] - first[axis]));
    return sqrt(least);
}

/* The least distance between two robots that each go straight in the same time. */
static double closest_approach(const double from[3], const double to[3], const double other_from[3],
                               const double other_to[3])
{
    double first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = from[axis] - other_from[axis];
        last[axis] = to[axis] - other_to[axis];
    }
    return least_length(first, last);
}

/* 0 if the two need not keep apart. */
static double separation_between(const struct turn *turn, const struct turn *other)
{
    return other == turn || other->agent->is_lost
               ? 0
               : MAX(turn->vehicle->separation, other->vehicle->separation);
}

/* None needs looking at unless some robot has limits. */
#define EACH_TEAMMATE(other, turn) \
    for (const struct turn *(other) = (turn)->mission->turns.at; \
         (turn)->mission->vehicles.count && \
         (other) < (turn)->mission->turns.at + (turn)->mission->turns.count; \
         (other)++)

const struct turn *migrad_traffic_in_the_way(const struct turn *turn, const double to[3])
{
    const double *from = turn->robot->pose.position;
    EACH_TEAMMATE(other, turn)
    {
        const double separation = separation_between(turn, other),
                     *at = other->robot->pose.position;
        if (separation > 0 &&
            distance_squared(from, at) < square(separation + turn->stride + other->stride) &&
            closest_approach(from, to, at, other->next.position) <
                fmin(separation * (1 + 1e-9), distance(from, at) * (1 - 1e-12)))
            return other;
    }
    return NULL;
}

bool migrad_traffic_is_jammed(const struct turn *turn, const double from[3], const double to[3])
{
    if (!turn->agent->stalled && !is_yielding(turn))
        return false;
    EACH_TEAMMATE(other, turn)
    {
        double at[3];
        memcpy(at, other->robot->pose.position, sizeof at);
        if (turn->mission->space->dimensions == 2) // where legs may be drawn on the ground
            at[2] += from[2] - turn->robot->pose.position[2];
        if ((other->agent->stalled || !has_route(other->agent)) &&
            closest_approach(from, to, at, at) < separation_between(turn, other))
            return true;
    }
    return false;
}

static void make_yield(const struct turn *turn, const struct turn *other, const double to[3])
{
    struct agent *agent = other->agent;
    if (!other->field || is_yielding(other))
        return;
    // long enough for it to turn round and get clear, and for the robot to pass
    const double separation = separation_between(turn, other),
                 turning = other->vehicle->turn > 0 ? M_PI / other->vehicle->turn : 0;
    agent->yields_until =
        turn->mission->step + 2 +
        (uint64_t)MIN(turning + QUEUE_GAP * separation / MIN(turn->stride, other->stride),
                      LONGEST_STALL);
    agent->yields_by = separation;
    agent->due = 0;
    memcpy(agent->yields_from, turn->robot->pose.position, sizeof agent->yields_from);
    memcpy(agent->yields_to, to, sizeof agent->yields_to);
}

static bool is_ahead_in_queue(const struct turn *other, const struct turn *turn)
{
    const double gap =
        migrad_home_distance(other, other->foothold) - migrad_home_distance(turn, turn->foothold);
    return gap < 0 || (gap == 0 && other < turn);
}

bool migrad_traffic_must_queue(const struct turn *turn)
{
    double base[3], theirs[3], gap = 0;
    migrad_base_of(turn, base);
    const struct turn *occupant = NULL;
    int ahead = 0;
    EACH_TEAMMATE(other, turn)
    {
        const double separation = separation_between(turn, other);
        if (other->field && other->vehicle->is_returning) {
            migrad_base_of(other, theirs);
            if (distance(base, theirs) >= separation || !is_ahead_in_queue(other, turn))
                continue;
            ahead++;
        } else if (distance(base, other->robot->pose.position) < separation) {
            occupant = other;
        } else {
            continue;
        }
        gap = MAX(gap, QUEUE_GAP * separation);
    }
    if (gap == 0 || migrad_home_distance(turn, turn->foothold) >
                        gap * (ahead + (occupant != NULL)) + turn->stride)
        return false;
    if (occupant && !ahead && (!has_route(occupant->agent) || occupant->agent->stalled > 2))
        make_yield(turn, occupant, base);
    return true;
}

/* An idle robot makes way; else one that is not on its way home; else the later in the team. */
static bool has_right_of_way(const struct turn *turn, const struct turn *other)
{
    const bool is_returning = turn->vehicle->is_returning;
    if (turn->agent->stalled > (uint64_t)PATIENT_STEPS * (is_returning ? 1 : 2) ||
        !has_route(other->agent))
        return true;
    if (is_returning && other->vehicle->is_returning)
        return is_ahead_in_queue(turn, other);
    return is_returning || (!other->vehicle->is_returning && turn < other);
}

void migrad_traffic_ask_for_way(const struct turn *turn, const struct turn *other,
                                const double waypoint[3])
{
    if (other->field && turn->agent->stalled > 1 && has_right_of_way(turn, other))
        make_yield(turn, other, waypoint);
}

bool migrad_traffic_is_clear_of_way(const struct agent *agent, const double at[3])
{
    return closest_approach(agent->yields_from, agent->yields_to, at, at) > agent->yields_by;
}
