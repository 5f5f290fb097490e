/* Policies as vectors over the hidden part of the state, for each value of the fully observed part.
 */
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/policy.h"

#include <migrad/factored.h>

/* A value that no vector is for gets one that promises only the floor. */
static bool fill_blocks(migrad_policy *policy, const double *vectors, const uint32_t *actions,
                        const uint32_t *observed, size_t count)
{
    const migrad_pomdp *model = policy->model;
    const size_t hidden = model->states / model->observed;
    struct blocks *blocks = &policy->blocks;
    for (size_t i = 0; i < count; i++)
        blocks->at[observed[i]].matrix.stride++;
    size_t total = 0;
    for (struct block_vectors *block = blocks->at; block < blocks->at + model->observed; block++) {
        const size_t wanted = MAX(block->matrix.stride, 1), stride = matrix_stride(wanted);
        *block = (struct block_vectors){
            {calloc(stride * hidden, sizeof(double)), stride, 0, blocks->partition.rank_of}, total};
        total += wanted;
        if (!block->matrix.values)
            return false;
    }
    struct stage *stage = migrad_policy_add_empty_stage(policy, total);
    double *floors = stage ? malloc(hidden * sizeof *floors) : NULL;
    if (!floors)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct block_vectors *block = &blocks->at[observed[i]];
        stage->actions[block->first + block->matrix.count] = actions[i];
        matrix_append(&block->matrix, vectors + i * hidden, hidden);
    }
    for (size_t state = 0; state < hidden; state++)
        floors[state] = blocks->floor;
    for (struct block_vectors *block = blocks->at; block < blocks->at + model->observed; block++) {
        if (!block->matrix.count)
            matrix_append(&block->matrix, floors, hidden);
    }
    free(floors);
    return true;
}

migrad_status migrad_policy_create_hidden(const migrad_pomdp *model, const double *vectors,
                                          const uint32_t *actions, const uint32_t *observed,
                                          size_t count, migrad_policy **policy, migrad_error *error)
{
    if (!model || !observed || !policy)
        return REFUSE(error,
                      "need a model, each vector's observed value, and a place for the policy");
    TRY(migrad_policy_check(model, vectors, model->states / model->observed, actions, count,
                            error));
    for (size_t i = 0; i < count; i++) {
        if (observed[i] >= model->observed)
            return REFUSE(error, "vector %zu is for the observed value %u, but the model has %zu",
                          i, observed[i], model->observed);
    }
    if (model->observed == 1)
        return migrad_policy_create(model, vectors, actions, count, policy, error);
    migrad_policy *made = migrad_policy_new(model, MIGRAD_ISA_BEST);
    struct partition partition = {0};
    if (made && migrad_partition_evenly(&partition, model->states, model->observed) &&
        migrad_blocks_init(&made->blocks, model, &partition) &&
        fill_blocks(made, vectors, actions, observed, count)) {
        *policy = made;
        return MIGRAD_OK;
    }
    migrad_pool_free(&partition.pool);
    migrad_policy_destroy(made);
    return NO_MEMORY(error, "the policy");
}

/* A model with fully observed variables has no other blocks than theirs. */
static const struct block_vectors *block_for(const migrad_policy *policy, uint32_t observed)
{
    return policy->blocks.at && policy->model->observed > 1 ? &policy->blocks.at[observed] : NULL;
}

size_t migrad_policy_hidden_count(const migrad_policy *policy, uint32_t observed)
{
    if (!policy || observed >= policy->model->observed)
        return 0;
    return block_for(policy, observed) ? block_for(policy, observed)->matrix.count
                                       : migrad_policy_count(policy, 0);
}

migrad_status migrad_policy_hidden_vector(const migrad_policy *policy, uint32_t observed,
                                          size_t vector, double *values, uint32_t *action,
                                          migrad_error *error)
{
    if (vector >= migrad_policy_hidden_count(policy, observed) || !values || !action)
        return REFUSE(error, "need a policy, an observed value and one of its vectors, and places "
                             "for the values and the action");
    if (policy->model->observed == 1)
        return migrad_policy_vector(policy, 0, vector, values, action, error);
    const struct block_vectors *block = block_for(policy, observed);
    const struct stage *stage = stage_for(policy, 0);
    const size_t hidden = policy->model->states / policy->model->observed;
    for (size_t i = 0; i < hidden; i++)
        values[i] =
            matrix_row(block ? &block->matrix : &stage->matrix, observed * hidden + i)[vector];
    *action = stage->actions[vector + (block ? block->first : 0)];
    return MIGRAD_OK;
}
