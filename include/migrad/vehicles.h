/** @file
 * The limits of real vehicles, and the risk that they run. Every planner keeps to them.
 *
 * All of this is since 1.1. See core.h for units, errors and ownership.
 */
#ifndef MIGRAD_VEHICLES_H
#define MIGRAD_VEHICLES_H

#include <migrad/search.h>

/** What one robot can do. */
typedef struct migrad_limits {
    uint64_t size; /**< `sizeof` this struct. */
    double step;   /**< How far it moves per plan. Default the mission's `step`. */
    /** The distance that it can travel before it must be back at its base, which renews it. The
     * distance is summed over the poses that it is planned from. Default no limit. */
    double endurance;
    /** As x, y, z. Over a flat area, z is not used. Default the one that it has: the world's,
     * or else where it is first planned from. */
    const double *base;
    /** It keeps this far from every other robot, heights included. Of two robots' separations, the
     * larger holds. Robots that are closer already only part. Default 0. */
    double separation;
    /** The most that its heading changes in a step. With a limit, it moves only along its heading,
     * and slows or stops to turn sharply; a camera then looks where it goes. Default any. */
    double turn;
} migrad_limits;

/**
 * Sets the limits of the robot with this id, in place of its earlier ones. Call it before the robot
 * is first planned for, or at any time after; and before a world is created, which numbers its
 * robots from 0. Limits are saved in checkpoints.
 *
 * migrad_mission_plan() refuses a robot that is first planned for out of reach of its base.
 * @retval MIGRAD_ERR_ARGUMENT The limits cannot be met.
 */
MIGRAD_API migrad_status migrad_mission_limit(migrad_mission *mission, uint32_t robot,
                                              const migrad_limits *limits, migrad_error *error);

/**
 * Says what is left of a robot's endurance, as its gauge has it for the next plan. That plan does
 * not renew it, so a robot that is still charging waits at its base until it has enough to leave.
 */
MIGRAD_API migrad_status migrad_mission_gauge(migrad_mission *mission, uint32_t robot,
                                              double remaining, migrad_error *error);

/** More about one robot's last plan. */
typedef struct migrad_plan_details {
    uint64_t size;        /**< `sizeof` this struct. */
    double risk;          /**< The chance that it fails on the way to the plan's `next`. */
    double remaining;     /**< Of its endurance, before that step; infinite if it has no limit. */
    double home_distance; /**< The way to its base, if it has an endurance; infinite if cut off. */
    double loss_price;    /**< The events left unfound that were taken to be as bad as its loss. */
    double risk_taken;    /**< By the whole team so far, as `risk_budget` counts it. */
} migrad_plan_details;

/** Fills in `details`, whose `size` you set, for the robot with this id in the last plan. */
MIGRAD_API migrad_status migrad_mission_describe(const migrad_mission *mission, uint32_t robot,
                                                 migrad_plan_details *details, migrad_error *error);

/**
 * Writes the chance of failing in one reading at a pose, with its position error, as the belief
 * about hazards has it now. It is 0 if the mission has none.
 */
MIGRAD_API migrad_status migrad_mission_risk(migrad_mission *mission, const migrad_pose *pose,
                                             double *risk, migrad_error *error);

/**
 * Writes the value that the planners give one step of `robot` at the centre of each of `cells`: the
 * events that it would find and place, less the price of its known risk. The grid is as for
 * migrad_controller_field(). Teammates' plans are left out, and a camera is taken to look all
 * round.
 */
MIGRAD_API migrad_status migrad_mission_field(migrad_mission *mission, const migrad_robot *robot,
                                              const uint32_t cells[3], double *value,
                                              migrad_error *error);

#endif
