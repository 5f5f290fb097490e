/* pomdp_operations SCALE FOLDER: times the POMDP API, where 10 is the usual size. It leaves
 * ring.POMDP and ring.alpha in the folder. */
#include "rows.h"

#include <unistd.h>

enum { ACTIONS = 4, OBSERVATIONS = 8, FAN = 4, VECTORS = 200 };

/* Each action leads to a few states, and each state shows one of two observations. */
static migrad_pomdp *make_ring(uint32_t states, size_t *count)
{
    migrad_pomdp_entry *entries = calloc((size_t)states * ACTIONS * (FAN + 3), sizeof *entries),
                       *end = entries;
    for (uint32_t i = 0; end && i < states * ACTIONS; i++) {
        const uint32_t a = i / states, s = i % states;
        const double tilt = drand48() / 8;
        for (uint32_t k = 0; k < FAN; k++)
            *end++ = (migrad_pomdp_entry){
                MIGRAD_TRANSITION,        a, s,
                (s + a + 3 * k) % states, 0, 1. / FAN + (k % 2 ? tilt : -tilt)};
        for (uint32_t k = 0; k < 2; k++)
            *end++ = (migrad_pomdp_entry){MIGRAD_OBSERVATION, a, 0, s, (s + k) % OBSERVATIONS,
                                          k ? tilt : 1 - tilt};
        *end++ = (migrad_pomdp_entry){MIGRAD_REWARD, a, s, MIGRAD_ANY, MIGRAD_ANY, drand48()};
    }
    *count = (size_t)(end - entries);
    const migrad_pomdp_options options = {sizeof options,       states, ACTIONS,
                                          OBSERVATIONS,         0.9,    .entries = entries,
                                          .entry_count = *count};
    migrad_pomdp *model;
    must(migrad_pomdp_create(&options, &model, &error));
    free(entries);
    return model;
}

static migrad_policy *make_policy(const migrad_pomdp *model, size_t states)
{
    double *vectors = calloc(VECTORS * states, sizeof *vectors);
    uint32_t actions[VECTORS];
    for (size_t i = 0; vectors && i < VECTORS * states; i++) {
        vectors[i] = drand48();
        actions[i / states] = i / states % ACTIONS;
    }
    migrad_policy *policy;
    must(migrad_policy_create(model, vectors, actions, VECTORS, &policy, &error));
    free(vectors);
    return policy;
}

int main(int argc, char **argv)
{
    if (argc != 3 || chdir(argv[2]))
        return 2;
    const struct costs costs = measure_costs();
    const uint32_t states = (uint32_t)(80 * strtod(argv[1], NULL));
    const double values = (double)VECTORS * states;
    const migrad_policy_files files = {sizeof files, "ring.alpha"};
    size_t entries;
    double seconds;
    migrad_pomdp *model = make_ring(states, &entries), *model_read = NULL;
    migrad_policy *policy = make_policy(model, states), *policy_read = NULL;

    TIME(seconds, 3, unlink("ring.POMDP"); must(migrad_pomdp_write(model, "ring.POMDP", &error)));
    print_row("Write .POMDP", seconds, (double)entries, "entries, a printf each", costs.print);
    TIME(seconds, 3, migrad_pomdp_destroy(model_read);
         must(migrad_pomdp_read("ring.POMDP", NULL, &model_read, &error)));
    print_row("Read .POMDP", seconds, (double)entries, "entries, a strtod each", costs.parse);
    TIME(seconds, 3, unlink(files.alpha); must(migrad_policy_write(policy, &files, &error)));
    print_row("Write .alpha", seconds, values, "values, a printf each", costs.print);
    TIME(seconds, 3, migrad_policy_destroy(policy_read);
         must(migrad_policy_read(model, &files, &policy_read, &error)));
    print_row("Read .alpha", seconds, values, "values, a strtod each", costs.parse);

    migrad_pomdp_belief *belief;
    migrad_decision decision;
    migrad_trials trials = {sizeof trials, .trials = 10, .steps = 20};
    must(migrad_pomdp_belief_create(model, NULL, &belief, &error));
    TIME(seconds, 21,
         must(migrad_policy_decide(policy, migrad_pomdp_start(model), 0, &decision, &error)));
    print_row("Policy look-up", seconds, values, "values, a multiplication each", costs.multiply);
    TIME(seconds, 21, must(migrad_pomdp_belief_update(belief, 1, MIGRAD_ANY, &error)));
    print_row("POMDP belief update", seconds, 3. * FAN * states,
              "indices, loads and sums, a multiplication each", costs.multiply);
    TIME(seconds, 3, must(migrad_policy_evaluate(policy, &trials, &error)));
    print_row("Policy simulation", seconds, 200 * values / 4,
              "steps x values in the belief's support, a multiplication each", costs.multiply);
    migrad_pomdp_belief_destroy(belief);
    migrad_policy_destroy(policy_read);
    migrad_policy_destroy(policy);
    migrad_pomdp_destroy(model_read);
    migrad_pomdp_destroy(model);
}
