#include "pomdp/policy.h"

#include "core/scalar.h"
#include "core/status.h"

migrad_policy *migrad_policy_new(const migrad_pomdp *model, migrad_isa isa)
{
    migrad_policy *policy = calloc(1, sizeof *policy);
    migrad_isa_resolve(&isa, NULL);
    if (policy)
        *policy = (migrad_policy){model, .best = SIMD_PICK(isa, migrad_matrix_best)};
    return policy;
}

struct stage *migrad_policy_add_stage(migrad_policy *policy, size_t count, bool has_graph)
{
    struct stage stage = {.matrix.stride = matrix_stride(count)};
    TAKE(&stage.pool, stage.matrix.values, stage.matrix.stride * policy->model->states);
    TAKE(&stage.pool, stage.actions, count);
    if (has_graph)
        TAKE(&stage.pool, stage.successors, count * policy->model->observations);
    if (!stage.pool.failed && APPEND(policy->stages, stage))
        return &policy->stages.at[policy->stages.count - 1];
    migrad_pool_free(&stage.pool);
    return NULL;
}

struct stage *migrad_policy_add_empty_stage(migrad_policy *policy, size_t count)
{
    struct stage stage = {.matrix.count = count};
    if (TAKE(&stage.pool, stage.actions, count) && APPEND(policy->stages, stage))
        return &policy->stages.at[policy->stages.count - 1];
    migrad_pool_free(&stage.pool);
    return NULL;
}

struct choice migrad_policy_best(const migrad_policy *policy, size_t steps_left,
                                 struct sparse belief, const double *dense)
{
    const struct blocks *blocks = &policy->blocks;
    if (!blocks->at)
        return policy->best(&stage_for(policy, steps_left)->matrix, belief);
    const uint32_t *block_of = blocks->partition.block_of;
    size_t inside = 0;
    while (belief.index && inside < belief.count &&
           block_of[belief.index[inside]] == block_of[*belief.index])
        inside++;
    if (!belief.index || inside < belief.count)
        return migrad_blocks_best(blocks, dense);
    const struct block_vectors *block = &blocks->at[block_of[*belief.index]];
    const struct choice best = policy->best(&block->matrix, belief);
    return (struct choice){block->first + best.vector, best.value};
}

void migrad_policy_copy_out(const migrad_policy *policy, const struct stage *stage, size_t vector,
                            const uint32_t *states, size_t count, double *values)
{
    if (policy->blocks.at)
        migrad_blocks_copy_out(&policy->blocks, vector, states, count, values);
    for (size_t i = 0; !policy->blocks.at && i < count; i++)
        values[i] = matrix_row(&stage->matrix, states ? states[i] : i)[vector];
}

void migrad_policy_keep_last(migrad_policy *policy)
{
    SWAP(policy->stages.at[0], policy->stages.at[policy->stages.count - 1]);
    while (policy->stages.count > 1)
        migrad_pool_free(&policy->stages.at[--policy->stages.count].pool);
}

void migrad_back_up(const migrad_pomdp *model, size_t action, const struct alpha_matrix *next,
                    const uint32_t *successors, uint32_t fallback, double *scratch, double *vector)
{
    for (size_t to = 0; to < model->states; to++) {
        const struct sparse sights = row_of(model, &model->observation, action, to);
        const double *values = next->values + to * next->stride;
        double sum = 0;
        for (size_t i = 0; i < sights.count; i++) {
            const uint32_t successor = successors[sights.index[i]];
            sum += sights.value[i] * values[successor == MIGRAD_ANY ? fallback : successor];
        }
        scratch[to] = sum;
    }
    for (size_t from = 0; from < model->states; from++)
        vector[from] =
            model->expected[action * model->states + from] +
            model->discount * sparse_dot(row_of(model, &model->transition, action, from), scratch);
}

migrad_status migrad_policy_check(const migrad_pomdp *model, const double *vectors, size_t length,
                                  const uint32_t *actions, size_t count, migrad_error *error)
{
    if (!vectors || !actions || !count || count > UINT32_MAX)
        return REFUSE(error, "need at least one vector, and its action");
    for (size_t i = 0; i < count * length; i++) {
        if (!(fabs(vectors[i]) < -NO_VECTOR / 2))
            return REFUSE(error, "vector %zu has the value %g", i / length, vectors[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (actions[i] >= model->actions)
            return REFUSE(error, "vector %zu has action %u, but the model has %zu", i, actions[i],
                          model->actions);
    }
    return MIGRAD_OK;
}

migrad_status migrad_policy_create(const migrad_pomdp *model, const double *vectors,
                                   const uint32_t *actions, size_t count, migrad_policy **policy,
                                   migrad_error *error)
{
    if (!model || !policy)
        return REFUSE(error, "need a model and a place for the policy");
    TRY(migrad_policy_check(model, vectors, model->states, actions, count, error));
    migrad_policy *made = migrad_policy_new(model, MIGRAD_ISA_BEST);
    struct stage *stage = made ? migrad_policy_add_stage(made, count, false) : NULL;
    if (!stage) {
        migrad_policy_destroy(made);
        return NO_MEMORY(error, "the policy");
    }
    for (size_t i = 0; i < count; i++) {
        matrix_append(&stage->matrix, vectors + i * model->states, model->states);
        stage->actions[i] = actions[i];
    }
    *policy = made;
    return MIGRAD_OK;
}

void migrad_policy_destroy(migrad_policy *policy)
{
    if (!policy)
        return;
    for (size_t i = 0; i < policy->stages.count; i++) {
        migrad_pool_free(&policy->stages.at[i].pool);
        free(policy->stages.at[i].adopted);
    }
    migrad_blocks_free(&policy->blocks);
    free(policy->stages.at);
    free(policy);
}

migrad_status migrad_policy_decide(const migrad_policy *policy, const double *belief,
                                   size_t steps_left, migrad_decision *decision,
                                   migrad_error *error)
{
    if (!policy || !belief || !decision)
        return REFUSE(error, "need a policy, a belief and a place for the decision");
    const size_t states = policy->model->states;
    TRY(migrad_check_distribution(belief, states, "the belief", error));

    // a belief whose non-zeros fit on the stack reads only their rows
    enum { ROOM = 1024 };
    uint32_t index[ROOM] = {0};
    double value[ROOM];
    size_t count = 0;
    for (uint32_t state = 0; state < states && count < ROOM; state++) {
        index[count] = state;
        value[count] = belief[state];
        count += belief[state] > 0;
    }
    const struct stage *stage = stage_for(policy, steps_left);
    const struct choice best = migrad_policy_best(
        policy, steps_left,
        count < ROOM ? (struct sparse){index, value, count} : (struct sparse){NULL, belief, states},
        belief);
    *decision = (migrad_decision){stage->actions[best.vector], (uint32_t)best.vector,
                                  (uint64_t)(stage - policy->stages.at) + 1, best.value};
    return MIGRAD_OK;
}

migrad_status migrad_policy_follow(const migrad_policy *policy, uint32_t observation,
                                   migrad_decision *decision, migrad_error *error)
{
    if (!policy || !decision || observation >= policy->model->observations ||
        decision->stage - 1 >= policy->stages.count ||
        decision->vector >= stage_for(policy, decision->stage)->matrix.count)
        return REFUSE(error,
                      "need a policy, one of its decisions, and an observation of its model");
    const struct stage *stage = stage_for(policy, decision->stage);
    if (!stage->successors)
        return REFUSE(error, "the policy has no graph, or a finite-horizon one that cannot run as "
                             "a loop; track the belief and decide from that");
    const bool loops = policy->is_closed && decision->stage == policy->stages.count;
    if (!loops && decision->stage == 1)
        return REFUSE(error, "the policy's horizon is used up");
    const uint32_t next =
        stage->successors[decision->vector * policy->model->observations + observation];
    if (next == MIGRAD_ANY)
        return FAIL(error, MIGRAD_ERR_IMPOSSIBLE, "observation %u is impossible at this node",
                    observation);
    *decision =
        (migrad_decision){(stage - !loops)->actions[next], next, decision->stage - !loops, NAN};
    return MIGRAD_OK;
}

size_t migrad_policy_stages(const migrad_policy *policy)
{
    return policy ? policy->stages.count : 0;
}

size_t migrad_policy_count(const migrad_policy *policy, size_t steps_left)
{
    return policy ? stage_for(policy, steps_left)->matrix.count : 0;
}

migrad_status migrad_policy_vector(const migrad_policy *policy, size_t steps_left, size_t vector,
                                   double *values, uint32_t *action, migrad_error *error)
{
    if (vector >= migrad_policy_count(policy, steps_left) || !values || !action)
        return REFUSE(
            error, "need a policy, one of its vectors, and places for the values and the action");
    migrad_policy_copy_out(policy, stage_for(policy, steps_left), vector, NULL,
                           policy->model->states, values);
    *action = stage_for(policy, steps_left)->actions[vector];
    return MIGRAD_OK;
}
