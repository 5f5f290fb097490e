#include "pomdp/belief.h"

#include "core/status.h"

#include <migrad/factored.h>

void migrad_pomdp_belief_assign(migrad_pomdp_belief *belief, const double *probabilities)
{
    belief->count = 0;
    for (uint32_t state = 0; state < belief->model->states; state++) {
        belief->index[belief->count] = state;
        belief->value[belief->count] = belief->dense[state] = probabilities[state];
        belief->count += probabilities[state] > 0;
    }
}

migrad_status migrad_pomdp_belief_create(const migrad_pomdp *model, const double *probabilities,
                                         migrad_pomdp_belief **belief, migrad_error *error)
{
    if (!model || !belief)
        return REFUSE(error, "need a model and a place for the belief");
    if (probabilities)
        TRY(migrad_check_distribution(probabilities, model->states, "the belief", error));
    migrad_pomdp_belief own = {.model = model}, *made;
    TAKE(&own.pool, own.dense, model->states);
    TAKE(&own.pool, own.index, model->states);
    TAKE(&own.pool, own.value, model->states);
    TAKE(&own.pool, own.predicted, model->states);
    TAKE(&own.pool, own.reached, model->states + 1);
    if (!TAKE(&own.pool, made, 1)) {
        migrad_pool_free(&own.pool);
        return NO_MEMORY(error, "the belief");
    }
    migrad_pomdp_belief_assign(&own, probabilities ? probabilities : model->start);
    *made = own;
    *belief = made;
    return MIGRAD_OK;
}

void migrad_pomdp_belief_destroy(migrad_pomdp_belief *belief)
{
    if (belief)
        migrad_pool_free(&belief->pool);
}

size_t migrad_pomdp_predict(const migrad_pomdp *model, struct sparse belief, size_t action,
                            double *predicted, uint32_t *reached)
{
    size_t count = 0;
    for (size_t i = 0; i < belief.count; i++) {
        const struct sparse moves = row_of(model, &model->transition, action, belief.index[i]);
        for (size_t j = 0; j < moves.count; j++) {
            const double before = predicted[moves.index[j]],
                         after = before + belief.value[i] * moves.value[j];
            predicted[moves.index[j]] = after;
            reached[count] = moves.index[j];
            count += before == 0 && after != 0;
        }
    }
    return count;
}

migrad_status migrad_pomdp_belief_update(migrad_pomdp_belief *belief, uint32_t action,
                                         uint32_t observation, migrad_error *error)
{
    if (!belief || action >= belief->model->actions ||
        (observation >= belief->model->observations && observation != MIGRAD_ANY))
        return REFUSE(error, "need a belief, and an action and an observation of its model");
    const migrad_pomdp *model = belief->model;
    const size_t reached = migrad_pomdp_predict(model, belief_support(belief), action,
                                                belief->predicted, belief->reached);
    double evidence = 0;
    for (size_t i = 0; i < reached; i++) {
        const uint32_t state = belief->reached[i];
        if (observation != MIGRAD_ANY)
            belief->predicted[state] *=
                sparse_at(row_of(model, &model->observation, action, state), observation);
        evidence += belief->predicted[state];
    }
    char numbers[2][16];
    if (evidence == 0)
        return FAIL(error, MIGRAD_ERR_IMPOSSIBLE,
                    "observation %s is impossible after action %s from this belief",
                    migrad_names_show(&model->names[MIGRAD_OBSERVATIONS], observation, numbers[0]),
                    migrad_names_show(&model->names[MIGRAD_ACTIONS], action, numbers[1]));

    while (belief->count)
        belief->dense[belief->index[--belief->count]] = 0;
    for (size_t i = 0; i < reached; i++) {
        const uint32_t state = belief->reached[i];
        belief->index[belief->count] = state;
        belief->value[belief->count] = belief->dense[state] = belief->predicted[state] / evidence;
        belief->count += belief->predicted[state] > 0;
        belief->predicted[state] = 0;
    }
    return MIGRAD_OK;
}

migrad_status migrad_pomdp_belief_reveal(migrad_pomdp_belief *belief, uint32_t observed,
                                         migrad_error *error)
{
    if (!belief || observed >= belief->model->observed)
        return REFUSE(error, "need a belief, and a value of its model's fully observed variables");
    const size_t hidden = belief->model->states / belief->model->observed, count = belief->count;
    double evidence = 0;
    for (size_t i = 0; i < count; i++)
        evidence += belief->index[i] / hidden == observed ? belief->value[i] : 0;
    if (evidence == 0)
        return FAIL(error, MIGRAD_ERR_IMPOSSIBLE, "the belief rules out the observed value %u",
                    observed);
    belief->count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t state = belief->index[belief->count] = belief->index[i];
        belief->value[belief->count] = belief->dense[state] =
            state / hidden == observed ? belief->value[i] / evidence : 0;
        belief->count += belief->dense[state] > 0;
    }
    return MIGRAD_OK;
}

const double *migrad_pomdp_belief_get(const migrad_pomdp_belief *belief)
{
    return belief ? belief->dense : NULL;
}
