#include "search/value.h"

#include "core/status.h"

/* Bounds on the share of the prior that is worth going for. A survey drops what is below the first.
 */
static const double LEAST_UNSEEN = 1e-7, MOST_UNSEEN = 0.01;

/* The triggers to expect from a belief's prior at an average place, for a model of this area. */
static double usual_triggers(const migrad_belief *belief, double area)
{
    const double *min = belief->space->min, *max = belief->space->max;
    double share = MIN(area / ((max[0] - min[0]) * (max[1] - min[1])), 1);
    if (belief->prior.grid.dimensions == 3)
        share *= MIN(sqrt(area) / (max[2] - min[2]), 1);
    return belief->prior.total * share;
}

/* On the move, only this share of the points that trigger a sensor are new at each step. */
static double renewal(const struct footprint *footprint)
{
    return fmin(footprint->swath * (1 - footprint->left) * footprint->stride / footprint->area, 1);
}

double migrad_value_usual(const migrad_mission *mission, const struct footprint *footprint)
{
    return renewal(footprint) * usual_triggers(mission->events, footprint->area);
}

/* A rich step that is refused for its risk is only put off, since a safer one will earn the same.
 * So what is at stake is a step's time, which is worth about the usual rate. */
static double price_of_time(const migrad_mission *mission, const struct footprint *footprint)
{
    return fmax(migrad_value_usual(mission, footprint), LEAST_TIME_PRICE);
}

double migrad_value_fair_risk(const struct turn *turn, double rate)
{
    return fmin(rate, price_of_time(turn->mission, &turn->footprint)) /
           (turn->mission->loss_price + 1e-300);
}

/* A nat about a point that is outside its tolerance with the chance u lowers that by −u log u. A
 * vaguer point than at the peak of that gains as much, since each nat is a step towards placing it.
 */
static double points_per_nat(double vagueness)
{
    if (vagueness <= 0)
        return 0;
    const double log_misplaced = MIN(MISPLACED_POWER * log(vagueness), -1);
    return -log_misplaced * exp(log_misplaced);
}

static struct node_value earnings(const struct footprint *footprint, struct prospect seen)
{
    // a crowd still gives only one trigger, and one that is sure to come tells of nothing new
    const double unseen = seen.unseen / (1 + seen.unseen);
    return (struct node_value){
        (float)(renewal(footprint) * unseen * MIN(1 - seen.trigger + unseen, 1)),
        (float)(seen.information * points_per_nat(seen.vagueness))};
}

/* Sets the three risks of each value. */
static migrad_status survey_risk(const migrad_mission *mission, const migrad_pose *poses,
                                 const struct sight *sights, size_t count, void *memory,
                                 struct node_value *values, migrad_error *error)
{
    const migrad_belief *hazards = mission->hazards;
    const struct likelihood *failure = hazards->failure;
    struct prospect risked[MAX_SURVEYED];
    TRY(hazards->filter->survey(hazards, failure, poses, sights, count, memory, risked, error));
    const double usual =
        usual_triggers(hazards, M_PI * square(migrad_likelihood_reach(failure, 1 / M_E, 0)) *
                                    model_height(&failure->model));
    for (size_t i = 0; i < count; i++) {
        const double caused = MAX(risked[i].trigger - failure->model.leak, 0),
                     unknown = MIN(MIN(risked[i].unexplored, USUAL_RISK * usual), caused);
        values[i].risk = (float)risked[i].trigger;
        values[i].known = (float)(caused - unknown);
        values[i].unknown = (float)unknown;
    }
    return MIGRAD_OK;
}

migrad_status migrad_value_survey(const migrad_mission *mission, const struct footprint *footprint,
                                  const migrad_pose *poses, const struct sight *sights,
                                  size_t count, void *memory, struct node_value *values,
                                  migrad_error *error)
{
    const migrad_belief *events = mission->events;
    const struct likelihood sensor = all_round(events->models[footprint->sensor]);
    struct prospect seen[MAX_SURVEYED];
    TRY(events->filter->survey(events, &sensor, poses, sights, count, memory, seen, error));
    const double share = SHARE_OF_DONE * done_below(mission) / (events->prior.total + 1e-300),
                 little = clamp(share, LEAST_UNSEEN, MOST_UNSEEN) *
                              usual_triggers(
                                  events, MAX(footprint->area, FAINT * square(footprint->radius))) +
                          1e-300;
    migrad_pose blurred[MAX_SURVEYED];
    for (size_t i = 0; i < count; i++) {
        values[i] = earnings(footprint, seen[i]);
        values[i].finding_appeal = (float)fmin(seen[i].unseen / little, 1e9);
        values[i].placing_appeal = (float)(seen[i].information * seen[i].vagueness / LEAST_PLACING);
        blurred[i] = poses[i];
        blurred[i].position_error =
            sqrt(square(poses->position_error) + square(risk_blur(mission)));
    }
    if (!mission->hazards)
        return MIGRAD_OK;
    TRY(survey_risk(mission, blurred, sights, count, memory, values, error));
    // a robot that has survived its last steps meets only this share of the hazards anew
    const float fresh = (float)MIN(footprint->stride / (1.5 * mission->hazards->failure->scale), 1),
                time = (float)price_of_time(mission, footprint);
    for (size_t i = 0; i < count; i++) {
        const float survives = 1 - values[i].known - values[i].unknown;
        values[i].finding *= survives;
        values[i].placing *= survives;
        values[i].unknown *= fresh;
        values[i].stake = values[i].known * MAX((values[i].finding + values[i].placing) / time, 1);
    }
    return MIGRAD_OK;
}

/* Where what a robot senses is what destroys it, a trigger makes a point in its next step likelier
 * by about this factor. That chance is too small for the samples to show, but not to ignore. */
static double suspicion(const struct turn *turn)
{
    const migrad_mission *mission = turn->mission;
    const uint64_t heard = turn->agent->heard;
    return mission->hazards == mission->events && heard &&
                   mission->step - heard < steps_for(turn, WARY_FOR)
               ? fmin(likelihood_peak(turn->sensor) / turn->sensor->model.leak, MOST_SUSPICION)
               : 0;
}

struct move_risk migrad_value_risk(const struct turn *turn, const double to[3], double blur)
{
    migrad_mission *mission = turn->mission;
    struct move_risk risk = {0};
    if (!mission->hazards)
        return risk;
    // places are at most one range of the hazard apart, so that a long move leaps over none
    const struct likelihood *failure = mission->hazards->failure;
    const migrad_pose *from = &turn->robot->pose;
    const double alarm = suspicion(turn);
    const size_t places =
        (size_t)clamp(ceil(distance(from->position, to) / failure->scale), 1, 1 << 12);
    for (size_t first = 0; first < places && mission->status == MIGRAD_OK; first += MAX_SURVEYED) {
        const size_t count = MIN(places - first, MAX_SURVEYED);
        migrad_pose poses[MAX_SURVEYED];
        struct node_value values[MAX_SURVEYED];
        for (size_t i = 0; i < count; i++) {
            poses[i] = *from;
            poses[i].position_error = sqrt(square(from->position_error) + square(blur));
            for (int axis = 0; axis < 3; axis++)
                poses[i].position[axis] = to[axis] + (from->position[axis] - to[axis]) *
                                                         (double)(first + i) / (double)places;
        }
        mission->status = survey_risk(mission, poses, NULL, count, mission->chart->survey_memory,
                                      values, mission->error);
        for (size_t i = 0; mission->status == MIGRAD_OK && i < count; i++) {
            const double known = MIN(values[i].known + alarm * values[i].unknown, 1);
            risk.known += (1 - risk.known) * known;
            risk.unknown += (1 - risk.unknown) * values[i].unknown;
            risk.caused += (1 - risk.caused) * (values[i].known + values[i].unknown);
            risk.worst_known = MAX(risk.worst_known, known);
        }
    }
    risk.total = MIN(risk.caused + failure->model.leak, 1);
    return risk;
}

void migrad_value_aim(const struct turn *turn, migrad_pose *pose)
{
    enum { MOST = 16 };
    static const double GOLDEN = 0.618; // turns the headings each step, so that none is left out
    migrad_mission *mission = turn->mission;
    const size_t count = (size_t)clamp(3 * M_PI / turn->sensor->model.field_of_view, 4, MOST);
    migrad_pose poses[MOST];
    struct sight sights[MOST] = {{.unit = 0}};
    struct prospect seen[MOST];
    trace_sight(turn->sensor, pose, SENSOR_SURVEYED, sights);
    for (size_t i = 0; i < count; i++) {
        poses[i] = *pose;
        poses[i].heading = remainder(
            2 * M_PI * ((double)i + GOLDEN * (double)mission->step) / (double)count, 2 * M_PI);
        sights[i] = sights[0];
    }
    if (mission->status == MIGRAD_OK)
        mission->status =
            mission->events->filter->survey(mission->events, turn->sensor, poses, sights, count,
                                            mission->chart->survey_memory, seen, mission->error);
    double best = 0, heading = pose->heading;
    for (size_t i = 0; mission->status == MIGRAD_OK && i < count; i++) {
        const double value = net_value(mission, earnings(&turn->footprint, seen[i]));
        heading = value > best ? poses[i].heading : heading;
        best = fmax(best, value);
    }
    pose->heading = turned_towards(turn, heading);
}
