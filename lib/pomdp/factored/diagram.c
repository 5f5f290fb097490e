#include "pomdp/factored/diagram.h"

#include "core/heap.h"
#include "core/scalar.h"
#include "core/status.h"

#include <string.h>

/* Lists of entries are in the order given, so the last wins. */
struct grower {
    struct diagram *diagram;
    const migrad_factor *factor;
    const struct variables *variables;
    size_t parents, *work;
    size_t spans[MAX_VARIABLES];        // the entries of a whole table that one value covers
    uint32_t values[2 * MAX_VARIABLES]; // on the way to the branch that is being grown
    migrad_error *error;
};

static const migrad_variable *variable_at(const struct grower *grower, size_t level)
{
    return &grower->variables->at[grower->factor->variables[level] & ~MIGRAD_NEXT];
}

static uint32_t key_of(const struct grower *grower, uint32_t entry, size_t level)
{
    const migrad_factor *factor = grower->factor;
    return factor->keys
               ? factor->keys[entry * factor->variable_count + level]
               : (uint32_t)(entry / grower->spans[level] % variable_at(grower, level)->value_count);
}

static migrad_status spend(const struct grower *grower, size_t work)
{
    if (work > *grower->work)
        return FAIL(grower->error, MIGRAD_ERR_LIMIT,
                    "the tables are past the limit: they tell too many cases apart");
    *grower->work -= work;
    return MIGRAD_OK;
}

void migrad_describe_case(const struct variables *variables, const uint32_t *indices, size_t count,
                          const uint32_t *values, char *text, size_t size)
{
    size_t length = (size_t)snprintf(text, size, "%s", "");
    for (size_t i = 0; i < count && length < size; i++) {
        const migrad_variable *variable = &variables->at[indices[i] & ~MIGRAD_NEXT];
        const uint32_t value = values[slot_of_variable(variables, indices[i])];
        char number[16];
        snprintf(number, sizeof number, "%u", value);
        length += (size_t)snprintf(
            text + length, size - length, "%s%.24s%s = %.24s", i ? ", " : " where ",
            variable->name ? variable->name : "a parent", indices[i] & MIGRAD_NEXT ? "'" : "",
            variable->values && variable->values[value] ? variable->values[value] : number);
    }
}

/* Puts the entries that name a value at this level in `order`, by that value and then as given. */
static size_t sort_named(const struct grower *grower, const uint32_t *entries, size_t count,
                         size_t level, struct ranked *order)
{
    size_t named = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = key_of(grower, entries[i], level);
        if (key == MIGRAD_ANY)
            continue;
        order[named] = (struct ranked){-((double)key * MAX_NON_ZEROS + entries[i]), entries[i]};
        is_sorted &= !named || order[named].key < order[named - 1].key;
        named++;
    }
    if (!is_sorted)
        sort_descending(order, named);
    return named;
}

static bool add_number(struct diagram *diagram, uint32_t column, double value)
{
    return value == 0 || (APPEND(diagram->index, column) && APPEND(diagram->value, value));
}

/* Only the first entry can be a wildcard for the child, since earlier ones have been dropped. */
static migrad_status add_row(const struct grower *grower, const uint32_t *entries, size_t count,
                             struct ranked *order)
{
    const double *values = grower->factor->values;
    const size_t level = grower->parents, named = sort_named(grower, entries, count, level, order);
    const double fill = named < count ? values[*entries] : 0;
    const size_t columns = variable_at(grower, level)->value_count;
    TRY(spend(grower, fill != 0 ? 4 * columns : 0));
    for (size_t i = 0, column = 0; fill != 0 ? column < columns : i < named; column++) {
        column = fill != 0 ? column : key_of(grower, (uint32_t)order[i].item, level);
        double value = fill;
        for (; i < named && key_of(grower, (uint32_t)order[i].item, level) == column; i++)
            value = values[order[i].item];
        if (!add_number(grower->diagram, (uint32_t)column, value))
            return NO_MEMORY(grower->error, "the tables");
    }
    return MIGRAD_OK;
}

static migrad_status add_leaf(const struct grower *grower, const uint32_t *entries, size_t count,
                              struct ranked *order, uint32_t *link)
{
    struct diagram *diagram = grower->diagram;
    const bool is_reward = grower->factor->kind == MIGRAD_REWARD_FACTOR;
    const size_t first = diagram->index.count;
    if (!is_reward)
        TRY(add_row(grower, entries, count, order));
    else if (count && !add_number(diagram, 0, grower->factor->values[entries[count - 1]]))
        return NO_MEMORY(grower->error, "the tables");
    double sum = 0;
    for (size_t i = first; i < diagram->value.count; i++)
        sum += diagram->value.at[i];
    if (!is_reward && sum != 0 && fabs(sum - 1) > ROW_TOLERANCE) {
        char text[160];
        migrad_describe_case(grower->variables, grower->factor->variables, grower->parents,
                             grower->values, text, sizeof text);
        return REFUSE(grower->error, "the probabilities sum to %.9g, not 1%s", sum, text);
    }
    const struct row_span span = {(uint32_t)first, (uint32_t)(diagram->index.count - first)};
    diagram->widest = MAX(diagram->widest, span.count);
    *link = LEAF | (uint32_t)diagram->leaves.count;
    return APPEND(diagram->leaves, span) ? MIGRAD_OK : NO_MEMORY(grower->error, "the tables");
}

static migrad_status grow(struct grower *grower, const uint32_t *entries, size_t count,
                          size_t level, uint32_t *link);

/* `order` has the `named` entries, and `scratch` room for twice all of them. */
static migrad_status add_branch(struct grower *grower, const uint32_t *entries, size_t count,
                                size_t level, const struct ranked *order, size_t named,
                                uint32_t *scratch)
{
    struct diagram *diagram = grower->diagram;
    const size_t values = variable_at(grower, level)->value_count, place = diagram->branches.count;
    const uint32_t slot = slot_of_variable(grower->variables, grower->factor->variables[level]);
    TRY(spend(grower, values));
    if (!RESIZE(diagram->branches, place + 1 + values))
        return NO_MEMORY(grower->error, "the tables");
    diagram->branches.at[place] = slot;
    uint32_t *wild = scratch, *merged = scratch + count,
             unnamed = 0; // no branch links to the first
    size_t wilds = 0;
    for (size_t i = 0; i < count; i++) {
        if (key_of(grower, entries[i], level) == MIGRAD_ANY)
            wild[wilds++] = entries[i];
    }
    for (size_t value = 0, i = 0; value < values; value++) {
        size_t length = 0, taken = 0;
        for (; i < named && key_of(grower, (uint32_t)order[i].item, level) == value; i++) {
            while (taken < wilds && wild[taken] < order[i].item)
                merged[length++] = wild[taken++];
            merged[length++] = (uint32_t)order[i].item;
        }
        uint32_t link = unnamed;
        grower->values[slot] = (uint32_t)value;
        if (length || !unnamed) {
            memcpy(merged + length, wild + taken, (wilds - taken) * sizeof *wild);
            TRY(grow(grower, merged, length + wilds - taken, level + 1, &link));
        }
        unnamed = length ? unnamed : link;
        diagram->branches.at[place + 1 + value] = link;
    }
    return MIGRAD_OK;
}

static bool covers_the_rest(const struct grower *grower, uint32_t entry, size_t level)
{
    while (level < grower->factor->variable_count && key_of(grower, entry, level) == MIGRAD_ANY)
        level++;
    return level == grower->factor->variable_count;
}

static migrad_status grow(struct grower *grower, const uint32_t *entries, size_t count,
                          size_t level, uint32_t *link)
{
    enum { WORK_PER_BRANCH = 4 };
    TRY(spend(grower, count + WORK_PER_BRANCH));
    size_t first = count;
    while (first && !covers_the_rest(grower, entries[--first], level))
        continue;
    entries += first;
    count -= first;
    struct ranked *order = malloc((count + 1) * (sizeof *order + 2 * sizeof *entries));
    if (!order)
        return NO_MEMORY(grower->error, "the tables");
    size_t named = 0;
    while (level < grower->parents && !(named = sort_named(grower, entries, count, level, order)))
        grower->values[slot_of_variable(grower->variables, grower->factor->variables[level++])] = 0;
    *link = (uint32_t)grower->diagram->branches.count;
    const migrad_status status = named ? add_branch(grower, entries, count, level, order, named,
                                                    (uint32_t *)(void *)(order + count))
                                       : add_leaf(grower, entries, count, order, link);
    free(order);
    return status;
}

static migrad_status check_entries(struct grower *grower)
{
    const migrad_factor *factor = grower->factor;
    double cases = 1;
    for (size_t level = factor->variable_count; level--;) {
        grower->spans[level] = (size_t)MIN(cases, MAX_NON_ZEROS);
        cases *= (double)variable_at(grower, level)->value_count;
    }
    if ((factor->entry_count && !factor->values) ||
        (!factor->keys && (double)factor->entry_count != cases && factor->entry_count))
        return REFUSE(grower->error, "a factor needs its values, and keys unless it has all %g",
                      cases);
    TRY(spend(grower, factor->entry_count));
    for (size_t entry = 0; entry < factor->entry_count; entry++) {
        const double value = factor->values[entry];
        if (factor->kind == MIGRAD_REWARD_FACTOR ? !(fabs(value) <= LARGEST_REWARD)
                                                 : !(value >= 0 && value <= 1 + ROW_TOLERANCE))
            return REFUSE(grower->error, "entry %zu is %g, which is not a %s", entry, value,
                          factor->kind == MIGRAD_REWARD_FACTOR ? "finite reward" : "probability");
        for (size_t level = 0; factor->keys && level < factor->variable_count; level++) {
            const uint32_t key = key_of(grower, (uint32_t)entry, level);
            if (key != MIGRAD_ANY && key >= variable_at(grower, level)->value_count)
                return REFUSE(grower->error, "entry %zu has a value that its variable lacks",
                              entry);
        }
    }
    return MIGRAD_OK;
}

migrad_status migrad_diagram_build(struct diagram *diagram, const migrad_factor *factor,
                                   const struct variables *variables, size_t *work,
                                   migrad_error *error)
{
    struct grower grower = {
        diagram,   factor,
        variables, factor->variable_count - (factor->kind != MIGRAD_REWARD_FACTOR),
        work,      .error = error};
    for (size_t level = 0; level < grower.parents; level++) {
        const bool is_next = factor->variables[level] & MIGRAD_NEXT;
        diagram->has_now |= !is_next && variable_at(&grower, level)->set == MIGRAD_STATES;
        diagram->has_later |= is_next || variable_at(&grower, level)->set == MIGRAD_OBSERVATIONS;
    }
    TRY(check_entries(&grower));
    uint32_t *entries = malloc((factor->entry_count + 1) * sizeof *entries);
    if (!entries || !RESERVE(diagram->index, 1) || !RESERVE(diagram->value, 1)) {
        free(entries);
        return NO_MEMORY(error, "the tables");
    }
    for (uint32_t entry = 0; entry < factor->entry_count; entry++)
        entries[entry] = entry;
    const migrad_status status = grow(&grower, entries, factor->entry_count, 0, &diagram->root);
    free(entries);
    return status;
}

void migrad_diagram_free(struct diagram *diagram)
{
    free(diagram->branches.at);
    free(diagram->leaves.at);
    free(diagram->index.at);
    free(diagram->value.at);
}
