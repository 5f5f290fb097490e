#include "joint_tables.h"

#include "tool.h"

enum { MOST_CASES = 1 << 24 };

/* The table with a number for every case, and its children in the order that the library needs. */
struct dense {
    size_t width;
    size_t source[MOST_COLUMNS],
        sizes[MOST_COLUMNS]; // each column's place in the table, and values
    double *cases;
};

/* Fully observed variables come first, and each kind is in the order of the list. */
static uint64_t rank_of(const migrad_variable *variables, uint32_t column)
{
    return (uint64_t)!variables[column & ~MIGRAD_NEXT].is_observed << 32 | column;
}

static void order_columns(const migrad_variable *variables, const struct pomdpx_table *table,
                          struct dense *dense)
{
    const size_t parents = table->width - table->children;
    for (size_t column = 0; column < table->width; column++) {
        const uint32_t variable = table->columns[column];
        size_t place = column < parents ? column : parents;
        for (size_t other = parents; column >= parents && other < table->width; other++)
            place += rank_of(variables, table->columns[other]) < rank_of(variables, variable);
        dense->source[place] = column;
        dense->sizes[place] = variables[variable & ~MIGRAD_NEXT].value_count;
    }
}

static bool take(size_t *budget, size_t cases)
{
    const bool fits = cases <= *budget;
    *budget -= fits ? cases : 0;
    return fits;
}

/* Takes the cases that a key covers out of the budget. A NULL key covers all. */
static bool afford(const struct dense *dense, const uint32_t *key, size_t *budget)
{
    size_t cases = 1;
    for (size_t column = 0; column < dense->width && cases <= *budget; column++)
        cases *= !key || key[dense->source[column]] == MIGRAD_ANY ? dense->sizes[column] : 1;
    return take(budget, cases);
}

/* Sets every case that the key covers, given the number of the case of the earlier columns. */
static void fill(const struct dense *dense, const uint32_t *key, double value, size_t column,
                 size_t number)
{
    if (column == dense->width) {
        dense->cases[number] = value;
        return;
    }
    const size_t size = dense->sizes[column], chosen = key[dense->source[column]],
                 first = chosen == MIGRAD_ANY ? 0 : chosen,
                 end = chosen == MIGRAD_ANY ? size : chosen + 1;
    for (size_t i = first; i < end; i++)
        fill(dense, key, value, column + 1, number * size + i);
}

static double *zeros(size_t count)
{
    return memset(resize(NULL, count, sizeof(double)), 0, count * sizeof(double));
}

/* Makes each row sum to 1, and returns the sums that they had. A row of zeros cannot arise, and is
 * made uniform. */
static double *normalise(double *cases, size_t rows, size_t length)
{
    double *sums = zeros(rows);
    for (size_t row = 0; row < rows; row++, cases += length) {
        for (size_t i = 0; i < length; i++)
            sums[row] += cases[i];
        for (size_t i = 0; i < length; i++)
            cases[i] = sums[row] > 0 ? cases[i] / sums[row] : 1 / (double)length;
    }
    return sums;
}

/* Writes a table for each child, or returns false if the budget runs out. */
static bool split(const migrad_variable *variables, const struct pomdpx_table *table,
                  size_t *budget, struct pomdpx_table *parts)
{
    struct dense dense = {table->width};
    order_columns(variables, table, &dense);
    bool fits = afford(&dense, NULL, budget);
    for (size_t entry = 0; entry < table->count; entry++)
        fits = fits && afford(&dense, table->keys + entry * table->width, budget);
    for (size_t child = 0; fits && child < table->children; child++) {
        const size_t width = table->width - table->children + child + 1;
        parts[child] = (struct pomdpx_table){table->kind, .width = width, .children = 1, .count = 1,
                                             .line = table->line};
        for (size_t column = 0; column < width; column++) {
            parts[child].columns[column] = table->columns[dense.source[column]];
            parts[child].count *= dense.sizes[column];
        }
        fits = take(budget, parts[child].count);
    }
    if (!fits)
        return false;

    size_t child = table->children - 1;
    dense.cases = parts[child].values = zeros(parts[child].count);
    for (size_t entry = 0; entry < table->count; entry++)
        fill(&dense, table->keys + entry * table->width, table->values[entry], 0, 0);
    // the first child's table is not normalised, so that the library checks the whole one's sum
    for (; child; child--)
        parts[child - 1].values = normalise(parts[child].values, parts[child - 1].count,
                                            dense.sizes[parts[child].width - 1]);
    return true;
}

void split_joint_tables(struct pomdpx *model, const char *path)
{
    size_t count = 0, budget = MOST_CASES;
    struct pomdpx_table *tables = NULL;
    for (size_t i = 0; i < model->table_count; i++) {
        const struct pomdpx_table *table = &model->tables[i];
        tables = resize(tables, count + table->children + 1, sizeof *tables);
        if (table->children <= 1) {
            tables[count++] = *table;
            continue;
        }
        // the parts' own size counts too, since they may have few cases
        if (!take(&budget, table->children * sizeof *table / sizeof(double)) ||
            !split(model->variables, table, &budget, tables + count))
            quit(BAD_INPUT, "%s:%d: <CondProb>: joint tables are past the limit of %d cases", path,
                 table->line, MOST_CASES);
        count += table->children;
        free(table->keys);
        free(table->values);
    }
    free(model->tables);
    model->tables = tables;
    model->table_count = count;
}
