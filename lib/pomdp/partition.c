#include "pomdp/partition.h"

#include <string.h>

/* The search may look at each of the model's rows this many times. */
enum { MOST_LOOKS = 16 };

static bool take(struct partition *partition, size_t states)
{
    TAKE(&partition->pool, partition->block_of, states);
    TAKE(&partition->pool, partition->rank_of, states);
    return TAKE(&partition->pool, partition->members, states);
}

/* From `block_of`. */
static bool list_members(struct partition *partition, size_t states, size_t count)
{
    partition->count = count;
    if (!TAKE(&partition->pool, partition->firsts, count + 1))
        return false;
    for (size_t state = 0; state < states; state++)
        partition->rank_of[state] = partition->firsts[partition->block_of[state] + 1]++;
    for (size_t block = 0; block < count; block++)
        partition->firsts[block + 1] += partition->firsts[block];
    for (uint32_t state = 0; state < states; state++)
        partition
            ->members[partition->firsts[partition->block_of[state]] + partition->rank_of[state]] =
            state;
    return true;
}

bool migrad_partition_evenly(struct partition *partition, size_t states, size_t count)
{
    if (!take(partition, states))
        return false;
    for (size_t state = 0; state < states; state++)
        partition->block_of[state] = (uint32_t)(state / (states / count));
    return list_members(partition, states, count);
}

/* Sets of states that some belief may hold together. Each is a ring, with a leader. */
struct merger {
    const migrad_pomdp *model;
    struct set {
        uint32_t leader, next, size; // the size is 0 until it is reached
        bool is_queued;
    } * sets;
    uint32_t *queue; // a ring of the sets that have changed since they were last followed
    size_t head, tail, largest;
    uint32_t *members; // of the set that is being followed
    struct first_seen {
        size_t look;
        uint32_t state;
    } * seen; // for each observation
    size_t looks, rows;
};

static uint32_t leader_of(const struct merger *merger, uint32_t state)
{
    struct set *sets = merger->sets;
    while (sets[state].leader != state)
        state = sets[state].leader = sets[sets[state].leader].leader;
    return state;
}

static void enqueue(struct merger *merger, uint32_t leader)
{
    if (!merger->sets[leader].is_queued)
        merger->queue[merger->tail++ % merger->model->states] = leader;
    merger->sets[leader].is_queued = true;
}

static void join(struct merger *merger, uint32_t state, uint32_t other)
{
    struct set *sets = merger->sets;
    if (!sets[state].size) {
        sets[state] = (struct set){state, state, 1};
        enqueue(merger, state);
    }
    uint32_t kept = leader_of(merger, other), gone = leader_of(merger, state);
    if (kept == gone)
        return;
    if (sets[kept].size < sets[gone].size)
        SWAP(kept, gone);
    sets[gone].leader = kept;
    sets[kept].size += sets[gone].size;
    SWAP(sets[kept].next, sets[gone].next);
    merger->largest = sets[kept].size > merger->largest ? sets[kept].size : merger->largest;
    enqueue(merger, kept);
}

/* Joins the states that one action and one observation lead to from a set. */
static void follow(struct merger *merger, uint32_t leader)
{
    const migrad_pomdp *model = merger->model;
    const size_t count = merger->sets[leader].size;
    for (size_t i = 0; i < count; i++, leader = merger->sets[leader].next)
        merger->members[i] = leader;
    merger->rows += count;
    for (size_t action = 0; action < model->actions; action++) {
        merger->looks++;
        for (size_t i = 0; i < count; i++) {
            const struct sparse moves =
                row_of(model, &model->transition, action, merger->members[i]);
            for (const uint32_t *to = moves.index; to < moves.index + moves.count; to++) {
                const struct sparse sights = row_of(model, &model->observation, action, *to);
                for (size_t j = 0; j < sights.count; j++) {
                    struct first_seen *seen = &merger->seen[sights.index[j]];
                    if (seen->look != merger->looks)
                        *seen = (struct first_seen){merger->looks, *to};
                    join(merger, *to, seen->state);
                }
            }
        }
    }
}

/* Returns whether the sets are closed, and small enough to be of use. */
static bool close_sets(struct merger *merger, const double *start)
{
    const size_t states = merger->model->states;
    for (uint32_t state = 0, first = UINT32_MAX; state < states; state++) {
        if (start[state] > 0)
            join(merger, state, first = first == UINT32_MAX ? state : first);
    }
    while (2 * merger->largest <= states && merger->rows <= MOST_LOOKS * states) {
        if (merger->head == merger->tail)
            return true;
        const uint32_t state = merger->queue[merger->head++ % states];
        merger->sets[state].is_queued = false;
        if (merger->sets[state].leader == state)
            follow(merger, state);
    }
    return false;
}

/* Blocks are numbered by their first states. */
static size_t number_blocks(const struct merger *merger, uint32_t *block_of)
{
    const size_t states = merger->model->states;
    uint32_t *numbers = memset(merger->members, 0, (states + 1) * sizeof *numbers), count = 0;
    for (uint32_t state = 0; state < states; state++) {
        uint32_t *number = &numbers[merger->sets[state].size ? leader_of(merger, state) : states];
        *number = *number ? *number : ++count;
        block_of[state] = *number - 1;
    }
    return count;
}

bool migrad_partition_from(struct partition *partition, const migrad_pomdp *model,
                           const double *start)
{
    struct pool pool = {0};
    struct merger merger = {model};
    TAKE(&pool, merger.sets, model->states);
    TAKE(&pool, merger.queue, model->states);
    TAKE(&pool, merger.members, model->states + 1);
    const bool has_room =
        TAKE(&pool, merger.seen, model->observations) && take(partition, model->states) &&
        list_members(partition, model->states,
                     close_sets(&merger, start) ? number_blocks(&merger, partition->block_of) : 1);
    migrad_pool_free(&pool);
    return has_room;
}
