/* Small random models as dense arrays, and their value by brute force. */
#ifndef MIGRAD_TEST_POMDPS_H
#define MIGRAD_TEST_POMDPS_H

#include "support/fixtures.h"

enum { MOST = 6 };

struct dense {
    size_t states, actions, observations;
    double discount, scale;
    double move[MOST * MOST * MOST], see[MOST * MOST * MOST], pay[MOST * MOST * MOST * MOST];
};

/* `coarse` rows have zeros and repeated values, which make ties. */
static inline void random_row(struct random *random, double *row, size_t count, bool coarse)
{
    double total = 0;
    while (total == 0) {
        for (size_t i = 0; i < count; i++)
            total += row[i] =
                coarse ? (double)random_below(random, 3) : pow(random_uniform(random), 3);
    }
    for (size_t i = 0; i < count; i++)
        row[i] /= total;
}

/* Seeds vary the ties, duplicate actions, and rewards of one scale or of many. */
static inline migrad_pomdp *random_pomdp(int seed, double discount, struct dense *d)
{
    static const double SCALES[] = {1, 1e-6, 1e9, 1, 1e9};
    struct random random = test_random(seed);
    const bool coarse = seed % 2, mixed = seed % 5 == 4;
    const size_t states = 1 + random_below(&random, 5), actions = 1 + random_below(&random, 4),
                 sights = 1 + random_below(&random, 3);
    *d = (struct dense){states, actions, sights, discount, SCALES[seed % 5]};
    for (size_t row = 0; row < actions * states; row++) {
        if (seed % 3 == 0 && (row == 0 || row == states))
            random = test_random(-seed); // the first two actions are the same
        random_row(&random, d->move + row * states, states, coarse);
        random_row(&random, d->see + row * sights, sights, coarse);
        const double scale = mixed ? pow(10, between(&random, -6, 9)) : d->scale;
        for (size_t i = 0; i < states * sights; i++)
            d->pay[row * states * sights + i] =
                scale * (coarse ? (double)random_below(&random, 3) - 1 : between(&random, -1, 1));
    }
    migrad_pomdp *model = NULL;
    OK(migrad_pomdp_create(&(migrad_pomdp_options){sizeof(migrad_pomdp_options), states, actions,
                                                   sights, discount, .transition = d->move,
                                                   .observation = d->see,
                                                   .observed_reward = d->pay},
                           &model, &error));
    return model;
}

/* Expands every action and observation. Beliefs are left unnormalised. */
static inline double belief_tree(const struct dense *d, const double *belief, size_t steps)
{
    double best = steps ? -INFINITY : 0;
    for (size_t a = 0; steps && a < d->actions; a++) {
        double value = 0;
        for (size_t z = 0; z < d->observations; z++) {
            double next[MOST] = {0};
            for (size_t k = 0; k < d->states * d->states; k++) {
                const size_t to = k % d->states, cell = a * d->states * d->states + k;
                const double chance = belief[k / d->states] * d->move[cell] *
                                      d->see[(a * d->states + to) * d->observations + z];
                next[to] += chance;
                value += chance * d->pay[cell * d->observations + z];
            }
            value += d->discount * belief_tree(d, next, steps - 1);
        }
        best = fmax(best, value);
    }
    return best;
}

static inline migrad_policy *solve(const migrad_pomdp *model, migrad_solve_options options,
                                   migrad_solve_report *report)
{
    migrad_policy *policy = NULL;
    options.size = sizeof options;
    *report = (migrad_solve_report){.size = sizeof *report};
    OK(migrad_pomdp_solve(model, &options, &policy, report, &error));
    return policy;
}

static inline migrad_decision decide(const migrad_policy *policy, const double *belief,
                                     size_t steps_left)
{
    migrad_decision decision = {0};
    OK(migrad_policy_decide(policy, belief, steps_left, &decision, &error));
    return decision;
}

static inline migrad_pomdp *read_pomdp(const char *path)
{
    migrad_pomdp *model = NULL;
    OK(migrad_pomdp_read(path, NULL, &model, &error));
    return model;
}

/* Slow to solve exactly: a ring of states that are hard to tell apart. */
static inline migrad_pomdp *hard_pomdp(void)
{
    enum { RING = 12 };
    static double move[3][RING][RING], see[3][RING][2], pay[3][RING][RING];
    struct random random = test_random(1);
    for (int a = 0; a < 3; a++) {
        for (int s = 0; s < RING; s++) {
            move[a][s][(s + 1 + 5 * a) % RING] = 0.8;
            move[a][s][s] = 0.2;
            pay[a][s][s] = between(&random, -5, 5);
            random_row(&random, see[a][s], 2, false);
        }
    }
    migrad_pomdp *model = NULL;
    OK(migrad_pomdp_create(&(migrad_pomdp_options){sizeof(migrad_pomdp_options), RING, 3, 2, 0.95,
                                                   .transition = move[0][0],
                                                   .observation = see[0][0], .reward = pay[0][0]},
                           &model, &error));
    return model;
}

#endif
