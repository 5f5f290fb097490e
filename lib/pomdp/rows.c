/* From entries with wildcards, where the last wins, to sparse rows of probabilities. */
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/model.h"

/* Entries are numbered from 1, so that 0 is none and later ones are larger. */
struct bucket {
    uint32_t last, last_fill; // a fill sets every column
};

struct builder {
    const migrad_pomdp *model;
    struct rows *rows;
    const struct table_entry *entries;
    size_t columns;
    struct bucket *buckets; // for each action and row, a wildcard coming first
    uint32_t *winner;       // for each column of the row being built
    uint32_t *touched;
};

static struct bucket *bucket_of(const struct builder *builder, uint32_t action, uint32_t row)
{
    return &builder->buckets[(uint32_t)(action + 1) * (builder->model->states + 1) +
                             (uint32_t)(row + 1)];
}

struct sources {
    struct bucket buckets[4]; // two for any row, then two for this one
    uint32_t fill, last;
    bool is_general; // nothing names this row
};

static struct sources find_sources(const struct builder *builder, uint32_t action, uint32_t row)
{
    struct sources found = {0};
    for (int i = 0; i < 4; i++) {
        found.buckets[i] =
            *bucket_of(builder, i % 2 ? action : MIGRAD_ANY, i / 2 ? row : MIGRAD_ANY);
        found.fill = MAX(found.fill, found.buckets[i].last_fill);
        found.last = MAX(found.last, found.buckets[i].last);
    }
    found.is_general = MAX(found.buckets[2].last, found.buckets[3].last) <=
                       MAX(found.buckets[0].last_fill, found.buckets[1].last_fill);
    return found;
}

static double value_of(const struct builder *builder, uint32_t entry)
{
    return entry ? builder->entries[entry - 1].value : 0;
}

static int by_index(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Finds the winner of each column that is set after the fill, and lists those columns in order. */
static size_t touch(const struct builder *builder, const struct sources *sources)
{
    size_t count = 0;
    bool falling = true;
    for (int i = 0; i < 4; i++) {
        for (uint32_t entry = sources->buckets[i].last; entry > sources->fill;
             entry = builder->entries[entry - 1].earlier) {
            const uint32_t column = builder->entries[entry - 1].key[2];
            if (!builder->winner[column]) {
                falling &= !count || column < builder->touched[count - 1];
                builder->touched[count++] = column;
            }
            builder->winner[column] = MAX(builder->winner[column], entry);
        }
    }
    for (size_t i = 0; falling && i < count / 2; i++)
        SWAP(builder->touched[i], builder->touched[count - 1 - i]);
    if (!falling)
        qsort(builder->touched, count, sizeof *builder->touched, by_index);
    return count;
}

/* Returns the row's sum, or NaN if memory runs out. */
static double build_row(const struct builder *builder, const struct sources *sources,
                        struct row_span *span)
{
    struct rows *rows = builder->rows;
    const size_t touched = touch(builder, sources), first = rows->index.count;
    const bool is_full = value_of(builder, sources->fill) != 0;
    const size_t count = is_full ? builder->columns : touched;
    if (!RESERVE(rows->index, first + count) || !RESERVE(rows->value, first + count))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t column = is_full ? (uint32_t)i : builder->touched[i];
        const double value = value_of(builder, MAX(builder->winner[column], sources->fill));
        builder->winner[column] = 0;
        rows->index.at[rows->index.count] = column;
        rows->value.at[rows->index.count] = value;
        rows->index.count += value != 0;
        sum += value;
    }
    *span = (struct row_span){(uint32_t)first, (uint32_t)(rows->index.count - first)};
    return sum;
}

static migrad_status build_action(struct draft *draft, const struct builder *builder,
                                  const char *table, uint32_t action, size_t *non_zeros,
                                  migrad_error *error)
{
    const migrad_pomdp *model = draft->model;
    struct row_span *span = builder->rows->spans + action * model->states, general = {0};
    for (uint32_t row = 0; row < model->states; row++, span++) {
        const struct sources sources = find_sources(builder, action, row);
        *span = general;
        const double sum =
            sources.is_general && general.count ? 1 : build_row(builder, &sources, span);
        general = sources.is_general ? *span : general;
        draft->line = sources.last ? builder->entries[sources.last - 1].line : draft->line;
        char numbers[2][16];
        if (isnan(sum))
            return NO_MEMORY(error, "the model's probabilities");
        if (fabs(sum - 1) > ROW_TOLERANCE)
            return REFUSE(error, "the %s row for action %s, state %s %ssums to %.9g, not 1", table,
                          migrad_names_show(&model->names[MIGRAD_ACTIONS], action, numbers[0]),
                          migrad_names_show(&model->names[MIGRAD_STATES], row, numbers[1]),
                          sources.last ? "" : "is never set, so it ", sum);
        // a wildcard will fill the rows to come as well: refuse them before they take memory
        const size_t wildcard = MAX(sources.buckets[0].last_fill, sources.buckets[1].last_fill);
        const size_t ahead = sources.fill == wildcard && value_of(builder, sources.fill) != 0
                                 ? model->states - 1 - row
                                 : 0;
        *non_zeros += span->count;
        if (*non_zeros + ahead * span->count > MAX_NON_ZEROS)
            return FAIL(error, MIGRAD_ERR_LIMIT,
                        "the %s table is past the limit of %d non-zero probabilities", table,
                        MAX_NON_ZEROS);
    }
    return MIGRAD_OK;
}

migrad_status migrad_rows_build(struct draft *draft, migrad_pomdp_table table, migrad_error *error)
{
    migrad_pomdp *model = draft->model;
    const bool moves = table == MIGRAD_TRANSITION;
    struct builder builder = {model, moves ? &model->transition : &model->observation,
                              draft->tables[table].at, moves ? model->states : model->observations};
    struct pool scratch = {0};
    TAKE(&model->pool, builder.rows->spans, model->actions * model->states);
    TAKE(&scratch, builder.buckets, (model->actions + 1) * (model->states + 1));
    TAKE(&scratch, builder.winner, builder.columns);
    TAKE(&scratch, builder.touched, builder.columns);
    migrad_status status =
        scratch.failed || model->pool.failed ? NO_MEMORY(error, "the model's rows") : MIGRAD_OK;
    for (uint32_t i = 1; status == MIGRAD_OK && i <= draft->tables[table].count; i++) {
        struct table_entry *entry = &draft->tables[table].at[i - 1];
        struct bucket *bucket = bucket_of(&builder, entry->key[0], entry->key[1]);
        entry->earlier = bucket->last;
        *bucket = (struct bucket){i, entry->key[2] == MIGRAD_ANY ? i : bucket->last_fill};
    }
    size_t non_zeros = 0;
    for (uint32_t action = 0; status == MIGRAD_OK && action < model->actions; action++)
        status = build_action(draft, &builder, moves ? "transition" : "observation", action,
                              &non_zeros, error);
    migrad_pool_free(&scratch);
    return status;
}
