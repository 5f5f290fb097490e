/* Eq. 15. It stalls on any local maximum, such as a corner, so like any ascent it needs restarts.
 */
#include "core/status.h"
#include "search/claims.h"
#include "search/field.h"
#include "search/planners/planner.h"
#include "search/routes.h"

/* A robot is parked if it stays within a few strides for this many steps. It then goes to a place
 * that is so many times as valuable. */
enum { PARKED_STRIDES = 3, PARKED_STEPS = 40, WORTHWHILE = 4 };

struct climber {
    double anchor[3];
    uint64_t anchored; // the step at which it came there, or last looked round
};

static migrad_status prepare(migrad_mission *mission, const migrad_robot *robots, size_t count,
                             migrad_error *error)
{
    if (!RESIZE(mission->poses, count))
        return NO_MEMORY(error, "the plans");
    return migrad_controller_step(mission->controller, mission->events, mission->hazards, robots,
                                  count, mission->poses.at, NULL, error);
}

static bool restart(struct turn *turn, double worthwhile)
{
    const migrad_mission *mission = turn->mission;
    migrad_claims_release(mission->chart, turn->agent);
    const struct best_route best = migrad_route_seek(turn);
    if (best.goal == NO_NODE || !best.has_appeal ||
        net_value(mission, value_at(turn, best.goal)) <=
            worthwhile * net_value(mission, value_at(turn, turn->start)))
        return false;
    migrad_route_adopt(turn, best);
    turn->agent->due = UINT64_MAX;
    return true;
}

/* The controller's step, at this robot's own speed. */
static void climb(struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    struct agent *agent = turn->agent;
    const migrad_pose *climbed = &mission->poses.at[turn->index];
    const double *at = turn->robot->pose.position,
                 speed = turn->stride / controller_stride(mission->controller, turn->sensor);
    double *to = agent->waypoints[0];
    for (int axis = 0; axis < 3; axis++)
        to[axis] = at[axis] + speed * (climbed->position[axis] - at[axis]);
    migrad_space_clamp(mission->space, to);
    if (speed == 1 || !space_is_drivable(mission->space, at, to))
        memcpy(to, climbed->position, sizeof climbed->position);
    agent->goal = NO_NODE;
    agent->passed = 0;
    agent->waypoint_count = 1;
    agent->accepted_risk = KNOWN_DANGER;
    turn->next.heading = climbed->heading;
    turn->is_aimed = true;
}

static void route(struct turn *turn)
{
    const uint64_t step = turn->mission->step;
    struct climber *climber = planner_state(turn->mission, turn->index);
    struct agent *agent = turn->agent;
    const double *at = turn->robot->pose.position;
    // as under a disk, whose response has no slope
    const bool is_level =
        distance(at, turn->mission->poses.at[turn->index].position) < 1e-3 * turn->stride;
    agent->status = MIGRAD_PLAN_MOVE;
    if (agent->due > step && agent->goal != NO_NODE && has_route(agent))
        return;
    if (distance(at, climber->anchor) > PARKED_STRIDES * turn->stride || !climber->anchored) {
        *climber = (struct climber){{at[0], at[1], at[2]}, step};
        agent->is_idle = false;
    } else if (step - climber->anchored >= PARKED_STEPS || (is_level && !agent->is_idle)) {
        climber->anchored = step;
        if (restart(turn, is_level ? 0 : WORTHWHILE))
            return;
    }
    climb(turn);
}

static void archive_climbers(void *object, struct archive *archive)
{
    const migrad_mission *mission = object;
    struct climber *climbers = planner_state(mission, 0);
    ARCHIVE_MEMBER(archive, "anchor", climbers, mission->agents.count, anchor);
    ARCHIVE_MEMBER(archive, "anchored", climbers, mission->agents.count, anchored);
}

const struct planner migrad_gradient_planner = {sizeof(struct climber), prepare, .route = route,
                                                .archive = archive_climbers};
