#include "core/status.h"
#include "search/field.h"
#include "search/planners/planner.h"
#include "search/stopping.h"
#include "search/turns.h"

#include <string.h>

/* The gradient planner needs only a direction, which it finds afresh at every step. */
enum { STEERING_DRAWS = 32 };

/* In points. It forbids any risk that can be measured, and keeps values finite. */
static const double HIGHEST_PRICE = 1e12;

static migrad_status create_belief(const migrad_mission *mission,
                                   const migrad_belief_options *given, const char *name,
                                   migrad_belief **belief, migrad_error *error)
{
    migrad_belief_options options;
    TRY(migrad_adopt(&options, sizeof options, given, name, error));
    if (!options.threads)
        options.threads = (uint32_t)mission->options.threads;
    TRY(blame(error, name, name, migrad_belief_create(mission->space, &options, belief, error)));
    (*belief)->is_owned = true;
    return MIGRAD_OK;
}

static const struct planner *const PLANNERS[] = {[MIGRAD_LOOKAHEAD] = &migrad_lookahead_planner,
                                                 [MIGRAD_GRADIENT] = &migrad_gradient_planner,
                                                 [MIGRAD_SWEEP] = &migrad_sweep_planner};

static migrad_status adopt_risk_options(migrad_mission *mission, migrad_error *error)
{
    migrad_mission_options *options = &mission->options;
    if (options->replaced != MIGRAD_UNKNOWN && options->replaced != MIGRAD_NO &&
        options->replaced != MIGRAD_YES)
        return FIELD("replaced", REFUSE(error, "replaced must be MIGRAD_YES, MIGRAD_NO or 0"));
    TRY(FIELD("max_risk", migrad_check_probability(options->max_risk, "max_risk", error)));
    if (options->loss_price)
        TRY(FIELD("loss_price", migrad_check_amount(*options->loss_price, "loss_price", error)));
    if (options->risk_budget)
        TRY(FIELD("risk_budget", migrad_check_amount(*options->risk_budget, "risk_budget", error)));
    mission->is_replaced = options->replaced == MIGRAD_YES;
    mission->has_price = options->loss_price;
    mission->loss_price = options->loss_price ? MIN(*options->loss_price, HIGHEST_PRICE) : 0;
    mission->risk_budget = options->risk_budget ? *options->risk_budget : INFINITY;
    options->loss_price = options->risk_budget = NULL;
    return MIGRAD_OK;
}

/* Until a team comes, it is for the first sensor on the ground, or else for that sensor's range. */
static migrad_status make_first_chart(migrad_mission *mission, migrad_error *error)
{
    const migrad_robot robot = {.pose.position[2] = mission->space->min[2]};
    struct turn turn;
    if (migrad_turn_init(mission, &robot, NULL, &turn, NULL) != MIGRAD_OK)
        turn.footprint.radius = turn.footprint.swath = turn.sensor->scale;
    mission->chart = make_chart(mission, migrad_spacing_for(mission, &turn, 1));
    return mission->chart ? MIGRAD_OK : NO_MEMORY(error, "the planner");
}

static migrad_status set_up(migrad_mission *mission, const migrad_mission_options *given,
                            migrad_error *error)
{
    migrad_mission_options *options = &mission->options;
    TRY(migrad_adopt(options, sizeof *options, given, "mission options", error));
    if (!options->events || (unsigned)options->planner > MIGRAD_SWEEP)
        return REFUSE(error, "a mission needs a belief about events, and a known planner");
    mission->planner = PLANNERS[options->planner];
    TRY(adopt_risk_options(mission, error));
    TRY(FIELD("done_below", migrad_check_probability(options->done_below, "done_below", error)));
    options->threads = thread_count(options->threads);
    const migrad_controller_options control = {sizeof control, options->objective,
                                               (uint32_t)options->threads, options->step,
                                               STEERING_DRAWS};
    TRY(migrad_controller_create(&control, &mission->controller, error));
    TRY(create_belief(mission, options->events, "events", &mission->events, error));
    if (options->hazards)
        TRY(create_belief(mission, options->hazards, "hazards", &mission->hazards, error));
    else if (mission->events->failure)
        mission->hazards = mission->events;
    options->events = options->hazards = NULL;
    TRY(migrad_team_check(mission->events, mission->hazards, NULL, 0, error));
    migrad_mission_price_loss(mission, false);
    return make_first_chart(mission, error);
}

migrad_status migrad_mission_create(const migrad_space *space,
                                    const migrad_mission_options *options, migrad_mission **mission,
                                    migrad_error *error)
{
    if (!space || !options || !mission)
        return REFUSE(error, "need a space, options and a place for the mission");
    migrad_mission *made = calloc(1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "the mission");
    made->space = space;
    made->first_space = space->fingerprint;
    const migrad_status status = set_up(made, options, error);
    if (status == MIGRAD_OK)
        *mission = made;
    else
        migrad_mission_destroy(made);
    return status;
}

void migrad_mission_destroy(migrad_mission *mission)
{
    if (!mission)
        return;
    migrad_belief_destroy(separate_hazards(mission));
    migrad_belief_destroy(mission->events);
    migrad_controller_destroy(mission->controller);
    migrad_chart_destroy(mission->chart);
    free(mission->vehicles.at);
    free(mission->agents.at);
    free(mission->planner_states.at);
    free(mission->poses.at);
    free(mission->undo.written.at);
    free(mission->turns.at);
    free(mission->spaces.at);
    free(mission);
}

migrad_belief *migrad_mission_events(migrad_mission *mission)
{
    return mission ? mission->events : NULL;
}

migrad_belief *migrad_mission_hazards(migrad_mission *mission)
{
    return mission ? mission->hazards : NULL;
}

/* When there is no room, a failure takes the place of something else. */
static void raise_alarm(migrad_mission *mission, const double at[3], bool is_failure)
{
    if (!is_failure && mission->alarm_count >= MAX_ALARMS / 2)
        return;
    struct alarm *alarm =
        &mission->alarms[mission->alarm_count < MAX_ALARMS ? mission->alarm_count++ : 0];
    memcpy(alarm->at, at, sizeof alarm->at);
    alarm->is_failure = is_failure;
    if (is_failure)
        migrad_field_forget(mission->chart, alarm->at, alarm_reach(mission));
}

/* For the observations of a belief's last update, which leave out repeated readings. */
static void raise_alarms(migrad_mission *mission, const migrad_belief *belief)
{
    for (size_t i = 0; i < belief->observations.count; i++) {
        const struct observation *observation = &belief->observations.at[i];
        if (observation->triggers)
            raise_alarm(mission, observation->pose.position,
                        belief == mission->hazards &&
                            &belief->models[observation->model] == belief->failure);
    }
}

static migrad_status take(migrad_mission *mission, const struct delivery *delivery,
                          migrad_error *error)
{
    TRY(migrad_belief_prepare(migrad_mission_events(mission), delivery, error));
    migrad_belief *hazards = separate_hazards(mission);
    const migrad_status status = hazards ? migrad_belief_take(hazards, delivery, error) : MIGRAD_OK;
    migrad_belief_finish(mission->events, delivery, status == MIGRAD_OK);
    TRY(status);
    raise_alarms(mission, mission->events);
    if (hazards)
        raise_alarms(mission, hazards);
    return MIGRAD_OK;
}

migrad_status migrad_mission_observe(migrad_mission *mission, const migrad_reading *readings,
                                     size_t count, migrad_error *error)
{
    return take(mission, &(struct delivery){readings, NULL, count, NULL}, error);
}

migrad_status migrad_mission_measure(migrad_mission *mission,
                                     const migrad_measurement *measurements, size_t count,
                                     bool *is_new, migrad_error *error)
{
    return take(mission, &(struct delivery){NULL, measurements, count, is_new}, error);
}
