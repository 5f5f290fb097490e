/* Monte Carlo trials of a policy. */
#include "core/parallel.h"
#include "core/random.h"
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/belief.h"
#include "pomdp/policy.h"

#include <migrad/factored.h>

struct moments {
    double count, mean, squares; // squares are about the mean
};

struct evaluation {
    const migrad_policy *policy;
    migrad_trials trials;
    size_t chunks;
    migrad_pomdp_belief *beliefs[MAX_CHUNKS];
    struct moments moments[MAX_CHUNKS];
};

static void merge(struct moments *sum, struct moments part)
{
    const double count = sum->count + part.count, gap = part.mean - sum->mean;
    *sum =
        (struct moments){count, sum->mean + gap * part.count / count,
                         sum->squares + part.squares + gap * gap * sum->count * part.count / count};
}

static double run_trial(const struct evaluation *evaluation, size_t trial,
                        migrad_pomdp_belief *belief)
{
    const migrad_policy *policy = evaluation->policy;
    const migrad_pomdp *model = policy->model;
    struct random random = random_stream(evaluation->trials.seed, RANDOM_TRIALS, trial, 0);
    migrad_pomdp_belief_assign(belief, model->start);
    uint32_t state = sparse_draw(belief_support(belief), &random);
    if (model->observed > 1)
        migrad_pomdp_belief_reveal(belief, state / (uint32_t)(model->states / model->observed),
                                   NULL);
    double sum = 0, weight = 1;
    for (size_t left = evaluation->trials.steps; left; left--, weight *= model->discount) {
        const uint32_t action =
            stage_for(policy, left)
                ->actions[migrad_policy_best(policy, left, belief_support(belief), belief->dense)
                              .vector];
        uint32_t seen;
        sum += weight * draw_step(model, action, &state, &seen, &random);
        // it fails only if the true state's probability has underflowed
        if (migrad_pomdp_belief_update(belief, action, seen, NULL) != MIGRAD_OK)
            migrad_pomdp_belief_update(belief, action, MIGRAD_ANY, NULL);
    }
    return sum;
}

static void run_chunk(void *context, size_t chunk, size_t worker)
{
    struct evaluation *evaluation = context;
    const size_t trials = evaluation->trials.trials;
    struct moments moments = {0};
    for (size_t trial = chunk_start(trials, chunk, evaluation->chunks);
         trial < chunk_start(trials, chunk + 1, evaluation->chunks); trial++)
        merge(&moments,
              (struct moments){1, run_trial(evaluation, trial, evaluation->beliefs[worker]), 0});
    evaluation->moments[chunk] = moments;
}

static migrad_status fill_defaults(const migrad_policy *policy, migrad_trials *trials,
                                   migrad_error *error)
{
    const double discount = policy->model->discount;
    trials->trials = trials->trials ? trials->trials : 1000;
    trials->steps = trials->steps ? trials->steps : policy->horizon;
    if (!trials->steps && policy->stages.count > 1 && !policy->is_closed)
        trials->steps = policy->stages.count;
    if (!trials->steps && discount == 1)
        return REFUSE(error, "with a discount of 1, a trial needs a number of steps");
    if (!trials->steps)
        trials->steps = 1 + (uint64_t)(log(1e-6) / log(discount));
    if ((double)trials->trials * (double)trials->steps > 1e12)
        return FAIL(error, MIGRAD_ERR_LIMIT,
                    "%zu trials of %zu steps are past the limit of 1e12 steps",
                    (size_t)trials->trials, (size_t)trials->steps);
    return MIGRAD_OK;
}

migrad_status migrad_policy_evaluate(const migrad_policy *policy, migrad_trials *trials,
                                     migrad_error *error)
{
    if (!policy || !trials)
        return REFUSE(error, "need a policy and the trials");
    struct evaluation evaluation = {policy};
    migrad_trials *own = &evaluation.trials;
    TRY(migrad_adopt(own, sizeof *own, trials, "trials", error));
    TRY(fill_defaults(policy, own, error));
    evaluation.chunks = MIN(own->trials, MAX_CHUNKS);
    const size_t threads = MIN(thread_count(own->threads), evaluation.chunks);
    migrad_status status = MIGRAD_OK;
    for (size_t i = 0; i < threads && status == MIGRAD_OK; i++)
        status = migrad_pomdp_belief_create(policy->model, NULL, &evaluation.beliefs[i], error);
    if (status == MIGRAD_OK) {
        migrad_parallel(threads, evaluation.chunks, run_chunk, &evaluation);
        struct moments all = {0};
        for (size_t chunk = 0; chunk < evaluation.chunks; chunk++)
            merge(&all, evaluation.moments[chunk]);
        own->mean = all.mean;
        own->deviation = sqrt(all.squares / MAX(all.count - 1, 1));
        migrad_deliver(trials, own, sizeof *own);
    }
    for (size_t i = 0; i < threads; i++)
        migrad_pomdp_belief_destroy(evaluation.beliefs[i]);
    return status;
}
