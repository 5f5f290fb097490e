/* POMDPX's decision diagrams. Each path becomes an entry, with wildcards for what it skips. */
#include "pomdpx.h"

#include <string.h>

enum { MOST_STEPS = 4 * MOST_COLUMNS };

struct walk {
    struct reader *reader;
    struct document *document;
    xmlHashTable *templates;
    uint32_t key[MOST_COLUMNS]; // the values that the path has chosen
    size_t steps;
};

static void follow(struct walk *walk, xmlNode *parent);

static size_t column_of(const struct walk *walk, const xmlNode *node, uint32_t variable)
{
    const struct pomdpx *model = &walk->reader->model;
    const struct pomdpx_table *table = walk->reader->table;
    for (size_t column = 0; column < table->width; column++) {
        if (table->columns[column] == variable)
            return column;
    }
    refuse(walk->document, node, "%s is not in this table's <Var> or <Parent>",
           variable & MIGRAD_NEXT ? model->next_names[variable & ~MIGRAD_NEXT]
                                  : model->variables[variable].name);
}

static size_t read_column(const struct walk *walk, const xmlNode *node)
{
    const char *name = attribute_of(walk->document, node, "var", NULL);
    return column_of(walk, node, find_variable(walk->reader, node, name));
}

static uint32_t read_value(const struct walk *walk, const xmlNode *node, size_t column)
{
    return find_value(walk->reader, node, column, attribute_of(walk->document, node, "val", NULL));
}

/* Whether a column may have this value, given what the path has chosen for it. */
static bool allows(uint32_t chosen, uint32_t value)
{
    return chosen == MIGRAD_ANY || chosen == value;
}

static void end_path(struct walk *walk, const xmlNode *node, double value)
{
    reserve_entries(walk->reader, node, 1);
    add_entry(walk->reader, walk->key, value);
}

/* Adds a 1 for the case in which both columns have this value, if the path allows it. */
static void add_certainty(struct walk *walk, size_t first, size_t second, uint32_t value)
{
    uint32_t key[MOST_COLUMNS];
    memcpy(key, walk->key, walk->reader->table->width * sizeof *key);
    key[first] = key[second] = value;
    if (allows(walk->key[first], value) && allows(walk->key[second], value))
        add_entry(walk->reader, key, 1);
}

static void add_persistence(struct walk *walk, const xmlNode *node)
{
    const size_t after = read_column(walk, node);
    const uint32_t variable = walk->reader->table->columns[after];
    if (!(variable & MIGRAD_NEXT))
        refuse(walk->document, node, "only a state's vnameCurr can be persistent");
    const size_t before = column_of(walk, node, variable & ~MIGRAD_NEXT);
    const bool is_chosen = walk->key[before] != MIGRAD_ANY;
    const uint32_t first = is_chosen ? walk->key[before] : 0,
                   count = is_chosen ? 1 : count_values(walk->reader, before);
    reserve_entries(walk->reader, node, count);
    for (uint32_t value = first; value < first + count; value++)
        add_certainty(walk, before, after, value);
}

static void follow_subdag(struct walk *walk, const xmlNode *node)
{
    const char *type = attribute_of(walk->document, node, "type", NULL);
    if (!strcmp(type, "deterministic")) {
        const size_t column = read_column(walk, node);
        reserve_entries(walk->reader, node, 1);
        add_certainty(walk, column, column, read_value(walk, node, column));
    } else if (!strcmp(type, "persistent")) {
        add_persistence(walk, node);
    } else if (!strcmp(type, "uniform")) {
        end_path(walk, node, 1.0 / count_values(walk->reader, read_column(walk, node)));
    } else if (!strcmp(type, "template")) {
        const char *id = attribute_of(walk->document, node, "idref", NULL);
        xmlNode *template = xmlHashLookup(walk->templates, BAD_CAST id);
        if (!template)
            refuse(walk->document, node, "this <Parameter> has no template '%.60s'", id);
        follow(walk, template);
    } else {
        refuse(walk->document, node,
               "the type is deterministic, persistent, uniform or template, not '%.60s'", type);
    }
}

static void follow_edges(struct walk *walk, xmlNode *node)
{
    const size_t column = read_column(walk, node);
    const uint32_t chosen = walk->key[column];
    for (xmlNode *edge = first_child(node); edge; edge = next_child(edge)) {
        kind_of(walk->document, edge, (const char *[]){"Edge", NULL});
        walk->key[column] = read_value(walk, edge, column);
        if (allows(chosen, walk->key[column]))
            follow(walk, edge);
    }
    walk->key[column] = chosen;
}

/* Goes on to what a DAG, an Edge or a template holds. If that is nothing, its cases are 0. */
static void follow(struct walk *walk, xmlNode *parent)
{
    static const char *const KINDS[] = {"Node", "SubDAG", "Terminal", NULL};
    xmlNode *node = first_child(parent);
    if (!node)
        return;
    if (next_child(node))
        refuse(walk->document, parent, "should hold one element");
    if (++walk->steps > MOST_STEPS)
        refuse(walk->document, node,
               "the path is past the limit of %d steps; does a template use itself?", MOST_STEPS);
    const size_t kind = kind_of(walk->document, node, KINDS);
    if (kind == 0)
        follow_edges(walk, node);
    else if (kind == 1)
        follow_subdag(walk, node);
    else
        end_path(walk, node, to_number(walk->document, node, text_of(walk->document, node)));
    walk->steps--;
}

void read_diagram(struct reader *reader, xmlNode *parameter)
{
    struct walk walk = {reader, reader->document,
                        xmlHashCreate((int)xmlChildElementCount(parameter) | 1)};
    for (size_t column = 0; column < MOST_COLUMNS; column++)
        walk.key[column] = MIGRAD_ANY;
    for (xmlNode *node = first_child(parameter); node; node = next_child(node)) {
        if (!is_named(node, "SubDAGTemplate"))
            continue;
        const char *id = attribute_of(walk.document, node, "id", NULL);
        if (xmlHashAddEntry(walk.templates, BAD_CAST id, node))
            refuse(walk.document, node, "'%.60s' is declared twice", id);
    }
    for (xmlNode *node = first_child(parameter); node; node = next_child(node)) {
        if (kind_of(walk.document, node, (const char *[]){"DAG", "SubDAGTemplate", NULL}) == 0)
            follow(&walk, node);
    }
    xmlHashFree(walk.templates, NULL);
}
