/* A mission: the beliefs, the team, and the state that every planner shares. */
#ifndef MIGRAD_SEARCH_MISSION_H
#define MIGRAD_SEARCH_MISSION_H

#include "migrad/controller.h"
#include "search/chart.h"

#include <migrad/signoff.h>
#include <migrad/vehicles.h>

enum { MAX_WAYPOINTS = 192, MAX_CLAIMS = 768, MAX_ALARMS = 64 };

/* A robot's limits, and how far it has gone. It outlasts the robot's time in the team. */
struct vehicle {
    uint32_t id;
    uint8_t has_base, is_tracked; // the latter once `last` is known
    uint8_t is_returning, is_checked;
    double step, endurance, separation, turn; // 0 for no limit
    double base[3], last[3], travelled;
    uint64_t attempt; // the last at a plan that had this robot
};

/* What the mission remembers of a robot in the team. */
struct agent {
    uint32_t id;
    migrad_plan_status status;
    uint32_t goal;    // a node
    uint16_t is_idle; // its last wide search found nothing worth going for
    uint8_t is_lost;
    uint8_t is_spent; // the budget of risk lets it explore no more
    uint64_t due;     // the step at which to plan again
    uint64_t heard;   // the step of its last trigger
    uint64_t looked;  // the step of its last look round
    double expected[3];
    double home_distance;
    double risk;          // of the step that it was last sent on
    double accepted_risk; // the known risk in a step that its route was chosen with

    uint64_t stalled;                    // steps in a row on which it could not follow its route
    uint64_t yields_until;               // the step until which it makes way for a teammate
    double yields_from[3], yields_to[3]; // the ends of that one's way
    double yields_by;                    // how far it keeps from that

    uint64_t passed, waypoint_count, claim_count;
    double waypoints[MAX_WAYPOINTS][3];
    struct claim {
        uint32_t node, weight;
    } claims[MAX_CLAIMS];
};

/* One robot's turn to be planned for. */
struct turn {
    migrad_mission *mission;
    const migrad_robot *robot;
    size_t index;
    struct agent *agent;
    struct vehicle *vehicle;
    const struct likelihood *sensor;
    double stride;
    struct footprint footprint;
    double foothold[3]; // the nearest place where it may be
    migrad_pose next;
    bool is_aimed; // the planner has chosen its heading

    // only if it is to be steered
    struct value_field *field;
    const struct home_tree *home; // NULL if there are no obstacles, or it has no endurance
    uint32_t start;               // its node
};

struct migrad_mission {
    const migrad_space *space;
    migrad_mission_options options;  // without its pointers
    bool has_price;                  // the caller has set `loss_price`
    double risk_budget;              // infinite if there is none
    migrad_belief *events, *hazards; // the same if linked; hazards may be NULL
    migrad_controller *controller;

    uint64_t first_space;  // the fingerprint of the one that this handle was created on
    LIST(uint64_t) spaces; // of each that the mission has had, or none if it was never re-mapped

    struct chart *chart;
    const struct planner *planner;
    LIST(struct vehicle) vehicles; // by rising id
    LIST(struct agent) agents;     // in the order of the last team
    LIST(char) planner_states;     // one for each of those
    uint64_t step, last_wide_search;
    uint8_t is_replaced;  // whether lost robots are
    uint8_t is_charted;   // whether the chart is for a team's footprints yet
    uint8_t must_rethink; // the planner's states are for another chart, or for other evidence
    double loss_price, risk_taken;
    uint64_t alarm_count; // triggers since the last plan, which may change routes
    struct alarm {
        double at[3];
        uint64_t is_failure;
    } alarms[MAX_ALARMS];

    // of the plan under way
    uint64_t attempt;
    LIST(struct turn) turns;
    LIST(migrad_pose) poses;
    struct vehicle unlimited;
    migrad_status status; // after a callback has failed, surveys give zeros
    migrad_error *error;
    struct archive undo;
};

static inline bool has_route(const struct agent *agent)
{
    return agent->passed < agent->waypoint_count;
}

static inline void drop_route(struct agent *agent)
{
    agent->due = agent->waypoint_count = agent->passed = 0;
}

static inline bool is_due(const struct turn *turn)
{
    return turn->mission->step >= turn->agent->due ||
           (!has_route(turn->agent) && turn->agent->status == MIGRAD_PLAN_MOVE);
}

/* The steps that a robot takes to travel so many radii of its footprint. */
static inline uint64_t steps_for(const struct turn *turn, double crossings)
{
    return (uint64_t)clamp(crossings * turn->footprint.radius / turn->stride, 2, 1e9);
}

/* The heading that is nearest to the one wanted, within the robot's limit on turning. */
static inline double turned_towards(const struct turn *turn, double wanted)
{
    const double heading = turn->robot->pose.heading, most = turn->vehicle->turn;
    const double change = remainder(wanted - heading, 2 * M_PI);
    return most > 0 && fabs(change) > most ? remainder(heading + copysign(most, change), 2 * M_PI)
                                           : wanted;
}

/* The belief about hazards, if it is not also the one about events. */
static inline migrad_belief *separate_hazards(const migrad_mission *mission)
{
    return mission->hazards != mission->events ? mission->hazards : NULL;
}

static inline double done_below(const migrad_mission *mission)
{
    return mission->options.done_below > 0 ? mission->options.done_below : MIGRAD_DONE_BELOW;
}

static inline bool has_had(const migrad_mission *mission, uint64_t space)
{
    for (size_t i = 0; i < mission->spaces.count; i++) {
        if (mission->spaces.at[i] == space)
            return true;
    }
    return false;
}

/* How far from a failure the hazard that caused it may still matter. */
static inline double alarm_reach(const migrad_mission *mission)
{
    return 2 * migrad_likelihood_reach(mission->hazards->failure, FAINT, 0);
}

/* NULL if memory runs out. */
static inline struct chart *make_chart(const migrad_mission *mission, struct spacing spacing)
{
    return migrad_chart_create(mission->space, mission->events->prior.grid.dimensions, spacing,
                               mission->options.threads,
                               survey_room(mission->events, mission->hazards));
}

#endif
