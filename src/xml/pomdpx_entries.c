/* A table's entries, and POMDPX's TBL form of them. Wildcards stay wildcards. */
#include "pomdpx.h"

#include <math.h>
#include <string.h>

/* The cases that an Entry covers. Its numbers run through the columns that have a dash. */
struct instance {
    uint32_t key[MOST_COLUMNS];
    size_t dashes[MOST_COLUMNS], dash_count;
    double cases; // of the dashes together, which may be past any integer
};

void reserve_entries(struct reader *reader, const xmlNode *node, size_t count)
{
    struct pomdpx_table *table = reader->table;
    const struct tool_calls *tool = reader->document->tool;
    spend(reader->document, node,
          (double)count * (double)(table->width * sizeof *table->keys + sizeof *table->values));
    if (table->count + count <= reader->room)
        return;
    reader->room = 2 * table->count + count;
    table->keys = tool->resize(table->keys, reader->room * table->width, sizeof *table->keys);
    table->values = tool->resize(table->values, reader->room, sizeof *table->values);
}

void add_entry(struct reader *reader, const uint32_t *key, double value)
{
    struct pomdpx_table *table = reader->table;
    memcpy(table->keys + table->count * table->width, key, table->width * sizeof *key);
    table->values[table->count++] = value;
}

static void read_instance(struct reader *reader, const xmlNode *node, struct instance *instance)
{
    char *rest = text_of(reader->document, node);
    const size_t count = count_words(rest);
    if (count != reader->table->width)
        refuse(reader->document, node, "has %zu values, but the table has %zu variables", count,
               reader->table->width);
    instance->dash_count = 0;
    instance->cases = 1;
    for (size_t column = 0; column < count; column++) {
        const char *word = next_word(&rest);
        const bool is_dash = !strcmp(word, "-");
        instance->key[column] =
            is_dash || !strcmp(word, "*") ? MIGRAD_ANY : find_value(reader, node, column, word);
        if (is_dash) {
            instance->dashes[instance->dash_count++] = column;
            instance->cases *= count_values(reader, column);
        }
    }
}

/* Adds the case of the dashes that has this number. The last dash runs fastest. */
static void add_case(struct reader *reader, struct instance *instance, uint64_t number,
                     double value)
{
    for (size_t dash = instance->dash_count; dash--;) {
        const size_t column = instance->dashes[dash];
        instance->key[column] = (uint32_t)(number % count_values(reader, column));
        number /= count_values(reader, column);
    }
    add_entry(reader, instance->key, value);
}

/* One wildcard entry of 0 overrides what came before, so that no other 0 need be stored. */
static void clear_cases(struct reader *reader, const struct instance *instance)
{
    if (reader->table->count)
        add_entry(reader, instance->key, 0);
}

static void add_uniform(struct reader *reader, const xmlNode *node, const struct instance *instance)
{
    const struct pomdpx_table *table = reader->table;
    double outcomes = 1;
    for (size_t column = table->width - table->children; column < table->width; column++) {
        if (table->children == 1 || instance->key[column] == MIGRAD_ANY)
            outcomes *= count_values(reader, column);
    }
    reserve_entries(reader, node, 1);
    add_entry(reader, instance->key, 1 / outcomes);
}

static void add_identity(struct reader *reader, const xmlNode *node, struct instance *instance)
{
    double side = 1;
    for (size_t dash = 0; dash < instance->dash_count / 2; dash++)
        side *= count_values(reader, instance->dashes[dash]);
    if (!instance->dash_count || side * side != instance->cases)
        refuse(reader->document, node, "identity needs two dashes with as many values each");
    const size_t rows = (size_t)fmin(side, INT32_MAX); // which is past what can be reserved
    reserve_entries(reader, node, rows + 1);
    clear_cases(reader, instance);
    for (uint64_t row = 0; row < rows; row++)
        add_case(reader, instance, row * rows + row, 1);
}

static void add_numbers(struct reader *reader, const xmlNode *node, struct instance *instance,
                        char *rest)
{
    const size_t count = count_words(rest);
    if ((double)count != instance->cases)
        refuse(reader->document, node, "has %zu numbers, but the <Instance> calls for %.15g", count,
               instance->cases);
    reserve_entries(reader, node, count + (count > 1));
    if (count > 1)
        clear_cases(reader, instance);
    for (size_t number = 0; number < count; number++) {
        const double value = to_number(reader->document, node, next_word(&rest));
        if (reader->table->children && value < 0)
            refuse(reader->document, node, "the probability %g is negative", value);
        if (value != 0 || count == 1)
            add_case(reader, instance, number, value);
    }
}

void read_entries(struct reader *reader, xmlNode *parameter)
{
    static const char *const ENTRY[] = {"Entry", NULL};
    static const char *const PARTS[] = {"Instance", "ProbTable", "ValueTable", NULL};
    struct document *document = reader->document;
    for (xmlNode *entry = first_child(parameter); entry; entry = next_child(entry)) {
        xmlNode *parts[3];
        kind_of(document, entry, ENTRY);
        find_children(document, entry, PARTS, 1, parts);
        if (!parts[1] == !parts[2])
            refuse(document, entry, "needs either a <ProbTable> or a <ValueTable>");
        struct instance instance;
        read_instance(reader, parts[0], &instance);
        const xmlNode *numbers = parts[1] ? parts[1] : parts[2];
        char *text = text_of(document, numbers);
        if (reader->table->children && !strcmp(text, "uniform"))
            add_uniform(reader, numbers, &instance);
        else if (reader->table->children && !strcmp(text, "identity"))
            add_identity(reader, numbers, &instance);
        else
            add_numbers(reader, numbers, &instance, text);
    }
}
