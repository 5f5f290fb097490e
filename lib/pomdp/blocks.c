#include "pomdp/blocks.h"

#include "pomdp/ranges.h"

bool migrad_blocks_init(struct blocks *blocks, const migrad_pomdp *model,
                        struct partition *partition)
{
    blocks->partition = *partition;
    *partition = (struct partition){0};
    // with no discount nothing is sure, and any value that never wins will do
    blocks->floor = contraction(model, true) < 1 ? for_ever(model, reward_range(model).low, false)
                                                 : -LARGEST_REWARD;
    return TAKE(&blocks->partition.pool, blocks->at, blocks->partition.count);
}

void migrad_blocks_free(struct blocks *blocks)
{
    for (size_t block = 0; blocks->at && block < blocks->partition.count; block++)
        free(blocks->at[block].matrix.values);
    migrad_pool_free(&blocks->partition.pool);
}

/* Challenges `best` by the vectors of one block. `outside` is what the rest of the belief adds. */
static void scan_block(const struct blocks *blocks, size_t block, const double *belief,
                       double outside, struct choice *best)
{
    enum { AT_ONCE = 64 };
    const struct alpha_matrix *matrix = &blocks->at[block].matrix;
    const uint32_t *members = block_members(&blocks->partition, block);
    for (size_t first = 0; first < matrix->count; first += AT_ONCE) {
        const size_t count = MIN(matrix->count - first, AT_ONCE);
        double sums[AT_ONCE] = {0};
        for (size_t row = 0; row < block_size(&blocks->partition, block); row++) {
            const double chance = belief[members[row]],
                         *values = matrix->values + row * matrix->stride + first;
            for (size_t i = 0; chance > 0 && i < count; i++)
                sums[i] += chance * values[i];
        }
        for (size_t i = 0; i < count; i++) {
            if (sums[i] + outside > best->value)
                *best = (struct choice){blocks->at[block].first + first + i, sums[i] + outside};
        }
    }
}

/* The value at a state of the vector with this place in the state's block. */
static double part_at(const struct blocks *blocks, size_t place, size_t state)
{
    return matrix_row(&blocks->at[blocks->partition.block_of[state]].matrix, state)[place];
}

struct choice migrad_blocks_best(const struct blocks *blocks, const double *belief)
{
    const struct partition *partition = &blocks->partition;
    double total = 0;
    for (size_t i = 0; i < partition->firsts[partition->count]; i++)
        total += belief[partition->members[i]];
    struct choice best = {0, -INFINITY};
    for (size_t vector = 0; vector < blocks->whole; vector++) {
        double sum = 0;
        for (size_t state = 0; state < partition->firsts[partition->count]; state++)
            sum += belief[state] > 0 ? belief[state] * part_at(blocks, vector, state) : 0;
        best = sum > best.value ? (struct choice){vector, sum} : best;
    }
    for (size_t block = 0; block < partition->count; block++) {
        double mass = 0;
        for (size_t row = 0; row < block_size(partition, block); row++)
            mass += belief[block_members(partition, block)[row]];
        if (mass > 0)
            scan_block(blocks, block, belief, (total - mass) * blocks->floor, &best);
    }
    return best;
}

void migrad_blocks_copy_out(const struct blocks *blocks, size_t vector, const uint32_t *states,
                            size_t count, double *values)
{
    size_t block = 0;
    for (size_t length = blocks->partition.count; length > 1; length -= length / 2)
        block += blocks->at[block + length / 2].first <= vector ? length / 2 : 0;
    const size_t place = vector - blocks->at[block].first;
    for (size_t i = 0; i < count; i++) {
        const size_t state = states ? states[i] : i;
        values[i] = place < blocks->whole || blocks->partition.block_of[state] == block
                        ? part_at(blocks, place, state)
                        : blocks->floor;
    }
}
