/* A model, and the draft that it is built from. */
#ifndef MIGRAD_POMDP_MODEL_H
#define MIGRAD_POMDP_MODEL_H

#include "pomdp/names.h"

enum { MAX_SET = 1 << 24, MAX_ROWS = 1 << 26, MAX_NON_ZEROS = 1 << 28 };

static const double ROW_TOLERANCE = 1.000001e-5;
/* Sums of rewards must stay finite. */
static const double LARGEST_REWARD = 1e100;

/* Non-zeros. Those of a row are by rising index. */
struct sparse {
    const uint32_t *index;
    const double *value;
    size_t count;
};

/* A row for each action and state. Rows that come from one wildcard share their storage. */
struct rows {
    struct row_span {
        uint32_t first, count;
    } * spans;
    LIST(uint32_t) index;
    LIST(double) value;
};

struct table_entry {
    uint32_t key[4]; // rewards: action, from, to, observation; otherwise action, row, column
    uint32_t line;
    uint32_t earlier; // 1 + the entry before with the same action and row, while rows are built
    double value;
};

typedef LIST(struct table_entry) entry_list;

/* Rewards stay as they were given, wildcards and all, and are found by hashing. */
struct rewards {
    entry_list entries;
    uint32_t *slots; // 1 + the entry
    size_t mask;
    unsigned patterns; // bit p is set if some entry has wildcards at exactly the bits of p
};

struct migrad_pomdp {
    struct pool pool;
    size_t states, actions, observations;
    size_t observed; // the values of the fully observed variables, or 1
    struct names names[3];
    double discount;
    double *start;
    struct rows transition, observation;
    struct rewards rewards;                                             // of a flat model
    struct network *network;                                            // of a factored one
    double (*reward)(const migrad_pomdp *model, const uint32_t key[4]); // from either
    double *expected;             // the reward of [action][state]
    double least_mass, most_mass; // of any row of T O, which may be slightly off 1
};

static inline struct sparse row_of(const migrad_pomdp *model, const struct rows *rows,
                                   size_t action, size_t state)
{
    const struct row_span span = rows->spans[action * model->states + state];
    return (struct sparse){rows->index.at + span.first, rows->value.at + span.first, span.count};
}

static inline double sparse_at(struct sparse row, uint32_t index)
{
    size_t low = 0;
    for (size_t length = row.count; length > 1; length -= length / 2)
        low += row.index[low + length / 2] <= index ? length / 2 : 0;
    return row.count && row.index[low] == index ? row.value[low] : 0;
}

static inline double sparse_sum(struct sparse row)
{
    double sum = 0;
    for (size_t i = 0; i < row.count; i++)
        sum += row.value[i];
    return sum;
}

static inline double sparse_dot(struct sparse row, const double *dense)
{
    double sum = 0;
    for (size_t i = 0; i < row.count; i++)
        sum += row.value[i] * dense[row.index[i]];
    return sum;
}

/* A model whose sizes, names and start are filled in first, and whose tables come from entries. */
struct draft {
    migrad_pomdp *model;
    entry_list tables[2];
    size_t line; // given to new entries; after a failure, the line at fault, or 0
};

migrad_status migrad_draft_begin(struct draft *draft, migrad_error *error);
/* Checks the sizes, and makes the start uniform. */
migrad_status migrad_draft_size(struct draft *draft, migrad_error *error);
migrad_status migrad_draft_add(struct draft *draft, migrad_pomdp_table table, const uint32_t key[4],
                               double value, migrad_error *error);
/* Builds the model if `status` is good, and frees the draft either way. */
migrad_status migrad_draft_end(struct draft *draft, migrad_status status, migrad_pomdp **model,
                               migrad_error *error);

migrad_status migrad_rows_build(struct draft *draft, migrad_pomdp_table table, migrad_error *error);
migrad_status migrad_rewards_build(migrad_pomdp *model, migrad_error *error);

migrad_status migrad_check_distribution(const double *probabilities, size_t count, const char *name,
                                        migrad_error *error);

#endif
