/* Rewards with wildcards, which are never expanded, and their expectation. */
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/model.h"

#include <string.h>

/* The patterns in which the state before, the state after, or the observation is named. */
enum { NAMES_FROM = 0x3333, NAMES_TO = 0x0F0F, NAMES_OBSERVATION = 0x00FF };

/* What follows a move into one state. */
struct arrival {
    double reward; // Σ O r, where `entry` is the last that names no observation; NaN if not known
    uint32_t entry;
};

static uint32_t *slot_of(const struct rewards *rewards, const uint32_t key[4])
{
    uint64_t hash = 0;
    for (int i = 0; i < 4; i++)
        hash = (hash + key[i]) * 0x9E3779B97F4A7C15U;
    for (size_t slot = hash >> 32;; slot++) {
        uint32_t *held = &rewards->slots[slot & rewards->mask];
        if (!*held || !memcmp(rewards->entries.at[*held - 1].key, key, 4 * sizeof *key))
            return held;
    }
}

/* The last entry of these patterns that covers `key`, counted from 1. */
static uint32_t last_entry(const struct rewards *rewards, unsigned patterns, const uint32_t key[4])
{
    uint32_t last = 0;
    for (patterns &= rewards->patterns; patterns; patterns &= patterns - 1) {
        uint32_t masked[4];
        for (int i = 0; i < 4; i++)
            masked[i] = __builtin_ctz(patterns) >> i & 1 ? MIGRAD_ANY : key[i];
        const uint32_t found = *slot_of(rewards, masked);
        last = MAX(last, found);
    }
    return last;
}

static double value_of(const struct rewards *rewards, uint32_t entry, uint32_t other)
{
    return entry || other ? rewards->entries.at[MAX(entry, other) - 1].value : 0;
}

static double reward_of(const migrad_pomdp *model, const uint32_t key[4])
{
    return value_of(&model->rewards, last_entry(&model->rewards, ~0U, key), 0);
}

/* Σ O r for the move in `key`, whose last entry that names no observation is `by_move`. */
static double expect_sights(const migrad_pomdp *model, uint32_t key[4], uint32_t by_move)
{
    const struct rewards *rewards = &model->rewards;
    const struct sparse sights = row_of(model, &model->observation, key[0], key[2]);
    double sum = 0;
    for (size_t i = 0; i < sights.count; i++) {
        key[3] = sights.index[i];
        sum += sights.value[i] *
               value_of(rewards, by_move, last_entry(rewards, NAMES_OBSERVATION, key));
    }
    return sum;
}

/* Σ T O r. `seen` holds the sum of each row of O. */
static double expect(const migrad_pomdp *model, uint32_t action, uint32_t from, const double *seen,
                     struct arrival *arrivals)
{
    const struct rewards *rewards = &model->rewards;
    const struct sparse moves = row_of(model, &model->transition, action, from);
    uint32_t key[4] = {action, from};
    const uint32_t by_row = last_entry(rewards, ~(unsigned)(NAMES_TO | NAMES_OBSERVATION), key);
    double sum = 0;
    for (size_t i = 0; i < moves.count; i++) {
        key[2] = moves.index[i];
        struct arrival *arrival = &arrivals[key[2]];
        const uint32_t named = last_entry(rewards, NAMES_TO & ~NAMES_OBSERVATION, key),
                       by_move = MAX(by_row, named);
        if (!(rewards->patterns & NAMES_OBSERVATION)) {
            sum += moves.value[i] * seen[key[2]] * value_of(rewards, by_move, 0);
            continue;
        }
        // the sum over observations is the same from every state, unless an entry names both
        if (isnan(arrival->reward) || arrival->entry != by_move ||
            rewards->patterns & NAMES_FROM & NAMES_OBSERVATION)
            *arrival = (struct arrival){expect_sights(model, key, by_move), by_move};
        sum += moves.value[i] * arrival->reward;
    }
    return sum;
}

static void expect_all(migrad_pomdp *model, double *seen, struct arrival *arrivals)
{
    model->least_mass = INFINITY;
    for (uint32_t action = 0; action < model->actions; action++) {
        for (size_t to = 0; to < model->states; to++) {
            seen[to] = sparse_sum(row_of(model, &model->observation, action, to));
            arrivals[to] = (struct arrival){NAN};
        }
        for (uint32_t from = 0; from < model->states; from++) {
            const double mass = sparse_dot(row_of(model, &model->transition, action, from), seen);
            model->least_mass = MIN(model->least_mass, mass);
            model->most_mass = MAX(model->most_mass, mass);
            model->expected[action * model->states + from] =
                expect(model, action, from, seen, arrivals);
        }
    }
}

migrad_status migrad_rewards_build(migrad_pomdp *model, migrad_error *error)
{
    struct rewards *rewards = &model->rewards;
    for (rewards->mask = 1; rewards->mask < 2 * rewards->entries.count;)
        rewards->mask = 2 * rewards->mask + 1;
    double *seen;
    struct arrival *arrivals;
    TAKE(&model->pool, arrivals, model->states);
    TAKE(&model->pool, rewards->slots, rewards->mask + 1);
    TAKE(&model->pool, model->expected, model->actions * model->states);
    if (!TAKE(&model->pool, seen, model->states))
        return NO_MEMORY(error, "the rewards");
    for (uint32_t i = 0; i < rewards->entries.count; i++) {
        const uint32_t *key = rewards->entries.at[i].key;
        unsigned pattern = 0;
        for (int part = 0; part < 4; part++)
            pattern |= (unsigned)(key[part] == MIGRAD_ANY) << part;
        rewards->patterns |= 1U << pattern;
        *slot_of(rewards, key) = i + 1;
    }
    model->reward = reward_of;
    expect_all(model, seen, arrivals);
    return MIGRAD_OK;
}
