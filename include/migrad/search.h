/** @file
 * A team on a mission: both filters and a planner, and a simulated world to try them in.
 *
 * A mission, its beliefs and its world count as one handle: use them from one thread at a time.
 * See core.h for units, errors and ownership.
 */
#ifndef MIGRAD_SEARCH_H
#define MIGRAD_SEARCH_H

#include <migrad/information.h>

/** How robots choose where to go. */
typedef enum migrad_planner {
    MIGRAD_LOOKAHEAD = 0, /**< The route that learns fastest, given risk and teammates' plans. */
    MIGRAD_GRADIENT = 1,  /**< Eq. 15. A robot parked for 40 steps goes to a better place. */
    MIGRAD_SWEEP = 2      /**< A lawnmower that avoids known hazards. */
} migrad_planner;

/** Whether a mission should go on. */
typedef enum migrad_mission_state {
    MIGRAD_MISSION_RUNNING = 0,   /**< There is more to learn. */
    MIGRAD_MISSION_DONE = 1,      /**< The chance that anything is unfound is below `done_below`. */
    MIGRAD_MISSION_TEAM_LOST = 2, /**< No robot is left. */
    /** It is not done, but what is left cannot be reached or sensed, or is too dangerous.
       Since 1.1. */
    MIGRAD_MISSION_OUT_OF_REACH = 3
} migrad_mission_state;

/** What a plan asks of a robot. */
typedef enum migrad_plan_status {
    MIGRAD_PLAN_MOVE = 0, /**< Follow the route. */
    MIGRAD_PLAN_HOLD = 1, /**< Stay and keep sensing. */
    MIGRAD_PLAN_BLOCKED =
        2, /**< Stay: a limit on risk bars every useful route, or it has long been held up. */
    MIGRAD_PLAN_NONE = 3,     /**< The robot is lost, or steers itself. */
    MIGRAD_PLAN_STRANDED = 4, /**< Stay: its pose is far from any place where it may be. */
    MIGRAD_PLAN_RETURN = 5 /**< Follow the route to its base, to renew its endurance. Since 1.1. */
} migrad_plan_status;

/** One robot's orders. */
typedef struct migrad_plan {
    migrad_pose next;      /**< Where to be after one step. */
    double goal[3];        /**< Where the route ends. */
    const double *route;   /**< Waypoints as x, y, z; the mission's, until the next call to plan. */
    uint32_t route_length; /**< The number of waypoints, the goal included. */
    migrad_plan_status status; /**< What to do. */
} migrad_plan;

/** The beliefs and the planner. Use each from one thread at a time. */
typedef struct migrad_mission migrad_mission;

/** Describes a mission. */
typedef struct migrad_mission_options {
    uint64_t size;                        /**< `sizeof` this struct. */
    const migrad_belief_options *events;  /**< Required. */
    const migrad_belief_options *hazards; /**< NULL if there are none, or if `events` is linked. */
    migrad_planner planner;               /**< Default look-ahead. */
    migrad_objective objective;           /**< Default readings and failures. */

    /** For the planner, and beliefs that set none. Default 1. */
    uint64_t threads;
    /** How far a robot moves per plan. Default a twentieth of the sensor's range. */
    double step;
    /**
     * No robot takes a step whose chance of failing is above this, except away from
     * worse. Default no cap.
     */
    double max_risk;
    /** The steps that the mission will have, if that is known. Where they are too few to search it
     * all, the look-ahead then plans to find the most in them. */
    uint64_t duration;
    /** It is done when the chance that anything is unfound is below this. Default 0.05. Since 1.1.
     */
    double done_below;
    /** A #migrad_answer: whether a lost robot is replaced. Default as a world has it, or else no.
     * Since 1.1, as are the next. */
    uint64_t replaced;
    /** The events left unfound that are as bad as losing a robot. Default 0.5 if it is replaced,
     * and else 2 and its share of what is still unfound. */
    const double *loss_price;
    /** The robots that the team may expect to lose to hazards in the whole mission. Once it is
     * spent, robots move only to safer places, or to their bases. Default no limit. */
    const double *risk_budget;
} migrad_mission_options;

/**
 * Creates a mission. `space` must outlive it. Any thread.
 * @retval MIGRAD_ERR_LIMIT A belief would be too large.
 */
MIGRAD_API migrad_status migrad_mission_create(const migrad_space *space,
                                               const migrad_mission_options *options,
                                               migrad_mission **mission, migrad_error *error);

/**
 * Saves the mission's whole state.
 * @retval MIGRAD_ERR_IO The file cannot be written.
 */
MIGRAD_API migrad_status migrad_mission_save(const migrad_mission *mission,
                                             migrad_checkpoint *checkpoint, migrad_error *error);

/**
 * Resumes from a checkpoint of a mission with the same space and options. One that was re-mapped
 * brings its own map, and this mission may be on any space that it has had. The handles of its
 * beliefs stay valid.
 * @retval MIGRAD_ERR_FORMAT It is truncated, altered, or for other options.
 * @retval MIGRAD_ERR_IO The file cannot be read.
 */
MIGRAD_API migrad_status migrad_mission_restore(migrad_mission *mission,
                                                const migrad_checkpoint *checkpoint,
                                                migrad_error *error);

/** Frees a mission and its beliefs. NULL is allowed. */
MIGRAD_API void migrad_mission_destroy(migrad_mission *mission);

/** The belief about events, which the mission owns. */
MIGRAD_API migrad_belief *migrad_mission_events(migrad_mission *mission);

/** The belief about hazards: the one about events if they are linked, NULL if there are none. */
MIGRAD_API migrad_belief *migrad_mission_hazards(migrad_mission *mission);

/**
 * Gives readings to both beliefs, or to neither. A numbered reading counts once.
 * @retval MIGRAD_ERR_IMPOSSIBLE The model rules the readings out.
 */
MIGRAD_API migrad_status migrad_mission_observe(migrad_mission *mission,
                                                const migrad_reading *readings, size_t count,
                                                migrad_error *error);

/**
 * As migrad_mission_observe(), for sensors of any kind. Unless it is NULL, `is_new` takes for each
 * measurement whether it counted, which a repeat does not. Since 1.1.
 * @retval MIGRAD_ERR_IMPOSSIBLE The model rules the measurements out.
 */
MIGRAD_API migrad_status migrad_mission_measure(migrad_mission *mission,
                                                const migrad_measurement *measurements,
                                                size_t count, bool *is_new, migrad_error *error);

/**
 * Writes a plan for each of `count` robots; call it once per step. The team is whoever is in
 * `robots`, so robots may join and leave. `state` may be NULL. Robots keep to the limits
 * that migrad_mission_limit() has set.
 */
MIGRAD_API migrad_status migrad_mission_plan(migrad_mission *mission, const migrad_robot *robots,
                                             size_t count, migrad_plan *plans,
                                             migrad_mission_state *state, migrad_error *error);

/** True events, hazards and robots, for one mission. Use each from one thread at a time. */
typedef struct migrad_world migrad_world;

/** Describes a world. Positions are given as x, y, z. */
typedef struct migrad_world_options {
    uint64_t size;               /**< `sizeof` this struct. */
    uint64_t seed;               /**< Decides everything random. */
    const double *events;        /**< Where they are; NULL draws them from the prior. */
    uint64_t event_count;        /**< How many. */
    const double *hazards;       /**< Likewise. Not used if the mission's beliefs are linked. */
    uint64_t hazard_count;       /**< How many. */
    double clearance;            /**< Drawn hazards are this far from every start and the base. */
    const migrad_pose *starts;   /**< NULL places robots round the base, or spreads them out. */
    uint64_t robot_count;        /**< Required. Robot i carries sensor i, if there are several. */
    const double *base;          /**< Where a failed robot is replaced; NULL for its own start. */
    const migrad_model *sensors; /**< The true sensors, one for each of the belief's; NULL if the
                                      belief's are true. */
    double position_error;       /**< The standard deviation of reported positions. */
    uint64_t no_replacement;     /**< Nonzero leaves failed robots lost. */
    const double *strengths;     /**< Of each event. NULL draws them from the belief's `strength`
                                      if that is set, and else makes them 1. Since 1.1. */
    const double *decoys;        /**< Things that trigger the sensor as events do, and harm nobody;
                                      NULL draws them as events are. Since 1.1, as are the next. */
    uint64_t decoy_count;        /**< How many. */
    uint64_t has_operator;       /**< Nonzero gives the right verdict on each detection, once it is
                                      above 0.5 and its radius is within its tolerance. */
} migrad_world_options;

/** A view of a world. The arrays are the world's own, and change with each step. */
typedef struct migrad_world_view {
    uint64_t size;                  /**< `sizeof` this struct. */
    const double *events;           /**< As x, y, z. */
    uint64_t event_count;           /**< How many. */
    const double *hazards;          /**< As x, y, z. */
    uint64_t hazard_count;          /**< How many. */
    const migrad_robot *robots;     /**< Where they truly are now. */
    const migrad_reading *readings; /**< Each robot's last; all unknown if it was lost already. */
    uint64_t robot_count;           /**< How many of each. */
    uint64_t steps;                 /**< Taken so far. */
    uint64_t lost;                  /**< Failures so far. */
    const double *strengths;        /**< Of each event. Since 1.1. */
    /** The `readings`, with their sightings or counts. Step through them, and through their
     * sightings, by their `size`. Since 1.1. */
    const migrad_measurement *measurements;
    const double *decoys;           /**< As x, y, z. Since 1.1, as are the next. */
    uint64_t decoy_count;           /**< How many. */
    const migrad_verdict *verdicts; /**< Of the last step. Step through them by their `size`. */
    uint64_t verdict_count;         /**< How many. */
} migrad_world_view;

/** Creates a world for `mission`, which must outlive it. Any thread. */
MIGRAD_API migrad_status migrad_world_create(migrad_mission *mission,
                                             const migrad_world_options *options,
                                             migrad_world **world, migrad_error *error);

/** Frees a world. NULL is allowed. */
MIGRAD_API void migrad_world_destroy(migrad_world *world);

/**
 * One turn of the loop: the robots sense or fail, the mission observes, failed robots are
 * replaced, the mission plans, and the robots move. `state` may be NULL.
 * @retval MIGRAD_ERR_IMPOSSIBLE The mission's model rules out what happened.
 */
MIGRAD_API migrad_status migrad_world_step(migrad_world *world, migrad_mission_state *state,
                                           migrad_error *error);

/** Fills in `view`, whose `size` you set. */
MIGRAD_API migrad_status migrad_world_look(const migrad_world *world, migrad_world_view *view,
                                           migrad_error *error);

#endif
