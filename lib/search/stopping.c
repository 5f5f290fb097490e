#include "search/stopping.h"

#include "belief/unfound.h"
#include "search/value.h"

/* What is unfound changes slowly, and takes a while to count. */
enum { STEPS_PER_PRICE = 64 };

static bool is_still_learning(const migrad_mission *mission)
{
    for (size_t i = 0; i < mission->turns.count; i++) {
        const struct turn *turn = &mission->turns.at[i];
        const uint32_t node = turn->agent->goal == NO_NODE ? turn->start : turn->agent->goal;
        if (turn->field && !turn->agent->is_spent && !is_stuck(turn) &&
            net_value(mission, turn->field->nodes[node]) *
                    square(interest_in(mission->chart, node)) >
                LEAST_VALUE)
            return true;
    }
    return false;
}

migrad_mission_state migrad_mission_state_now(const migrad_mission *mission)
{
    size_t present = 0, steered = 0, idle = 0;
    for (size_t i = 0; i < mission->turns.count; i++) {
        const struct turn *turn = &mission->turns.at[i];
        present += !turn->agent->is_lost;
        steered += turn->field != NULL;
        idle += turn->field && (turn->agent->is_idle || turn->agent->is_spent || is_stuck(turn));
    }
    if (!present)
        return MIGRAD_MISSION_TEAM_LOST;
    const bool is_idle = steered && idle == steered;
    const double limit = done_below(mission);
    struct unfound unfound;
    // the plans are made, so without the memory to tell, the mission goes on for a step
    if (!migrad_unfound_count(mission->events, (struct polygon){0}, limit, &unfound))
        return MIGRAD_MISSION_RUNNING;
    if (unfound.probability < limit && (is_idle || !unfound.is_provisional))
        return MIGRAD_MISSION_DONE;
    const bool is_close = isfinite(unfound.expected);
    return is_idle && !(is_close && is_still_learning(mission)) ? MIGRAD_MISSION_OUT_OF_REACH
                                                                : MIGRAD_MISSION_RUNNING;
}

void migrad_mission_price_loss(migrad_mission *mission, bool has_new_team)
{
    if (mission->has_price || mission->is_replaced || !mission->hazards) {
        mission->loss_price = mission->has_price ? mission->loss_price : REPLACED_PRICE;
        return;
    }
    size_t present = 0;
    for (size_t i = 0; i < mission->agents.count; i++)
        present += !mission->agents.at[i].is_lost;
    struct unfound unfound = {mission->events->prior.total};
    if (!present || ((has_new_team || mission->step % STEPS_PER_PRICE == 0) &&
                     migrad_unfound_count(mission->events, (struct polygon){0}, 1, &unfound)))
        mission->loss_price = UNREPLACED_PRICE + unfound.expected / (double)MAX(present, 1);
}
