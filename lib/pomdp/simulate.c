/* Reading a model's tables, and drawing its steps. */
#include "core/status.h"
#include "pomdp/belief.h"

migrad_status migrad_pomdp_probabilities(const migrad_pomdp *model, migrad_pomdp_table table,
                                         uint32_t action, uint32_t state, migrad_pomdp_row *row,
                                         migrad_error *error)
{
    if (!model || !row || (unsigned)table > MIGRAD_OBSERVATION || action >= model->actions ||
        state >= model->states)
        return REFUSE(error, "need a model, a table of probabilities, one of its actions and "
                             "states, and a place for the row");
    migrad_pomdp_row ours;
    TRY(migrad_adopt(&ours, sizeof ours, row, "row", error));
    const struct sparse found =
        row_of(model, table == MIGRAD_TRANSITION ? &model->transition : &model->observation, action,
               state);
    ours = (migrad_pomdp_row){sizeof ours, found.index, found.value, found.count};
    migrad_deliver(row, &ours, sizeof ours);
    return MIGRAD_OK;
}

migrad_status migrad_pomdp_reward(const migrad_pomdp *model, uint32_t action, uint32_t from,
                                  uint32_t to, uint32_t observation, double *reward,
                                  migrad_error *error)
{
    const bool wants_mean = to == MIGRAD_ANY && observation == MIGRAD_ANY;
    if (!model || !reward || action >= model->actions || from >= model->states ||
        (!wants_mean && (to >= model->states || observation >= model->observations)))
        return REFUSE(error, "need a model, a step of it, and a place for the reward; the state "
                             "after it and the observation are both given, or neither");
    *reward = wants_mean ? model->expected[action * model->states + from]
                         : model->reward(model, (uint32_t[4]){action, from, to, observation});
    return MIGRAD_OK;
}

static migrad_status adopt_episode(const migrad_pomdp *model, const migrad_episode *given,
                                   migrad_episode *episode, migrad_error *error)
{
    return model && given ? migrad_adopt(episode, sizeof *episode, given, "episode", error)
                          : REFUSE(error, "need a model and an episode");
}

migrad_status migrad_episode_start(const migrad_pomdp *model, migrad_episode *episode,
                                   migrad_error *error)
{
    migrad_episode ours;
    TRY(adopt_episode(model, episode, &ours, error));
    struct random random = random_stream(ours.seed, RANDOM_TRIALS, 0, 2);
    double left = random_uniform(&random);
    ours = (migrad_episode){sizeof ours, ours.seed};
    for (uint32_t state = 0; state < model->states && left > 0; state++) {
        ours.state = model->start[state] > 0 ? state : ours.state;
        left -= model->start[state];
    }
    migrad_deliver(episode, &ours, sizeof ours);
    return MIGRAD_OK;
}

migrad_status migrad_episode_step(const migrad_pomdp *model, migrad_episode *episode,
                                  uint32_t action, migrad_error *error)
{
    migrad_episode ours;
    TRY(adopt_episode(model, episode, &ours, error));
    if (action >= model->actions || ours.state >= model->states)
        return REFUSE(error, "the action or the episode's state is not one of the model's");
    struct random random = random_stream(ours.seed, RANDOM_TRIALS, ++ours.steps, 2);
    ours.reward = draw_step(model, action, &ours.state, &ours.observation, &random);
    migrad_deliver(episode, &ours, sizeof ours);
    return MIGRAD_OK;
}
