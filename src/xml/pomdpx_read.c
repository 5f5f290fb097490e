/* Reads a POMDPX file: its sections, and the variables of each table. */
#include "pomdpx.h"

#include <math.h>
#include <string.h>

enum { MOST_TABLES = 4096 };

static void read_columns(struct reader *reader, const xmlNode *node)
{
    struct pomdpx_table *table = reader->table;
    char *rest = text_of(reader->document, node);
    if (!strcmp(rest, "null"))
        return;
    for (const char *name; (name = next_word(&rest));) {
        const uint32_t variable = find_variable(reader, node, name);
        for (size_t column = 0; column < table->width; column++) {
            if (table->columns[column] == variable)
                refuse(reader->document, node, "%s is in this table twice", name);
        }
        if (table->width == MOST_COLUMNS)
            refuse(reader->document, node, "past the limit of %d variables", MOST_COLUMNS);
        table->columns[table->width++] = variable;
    }
}

static void read_children(struct reader *reader, const xmlNode *node)
{
    static const char *const WANTED[] = {"the vnamePrev of a state variable",
                                         "the vnameCurr of a state variable",
                                         "one observation variable"};
    struct pomdpx_table *table = reader->table;
    const size_t parents = table->width;
    read_columns(reader, node);
    table->children = table->width - parents;
    const bool is_seen = table->kind == MIGRAD_OBSERVATION_FACTOR;
    bool fits = is_seen ? table->children == 1 : table->children > 0;
    for (size_t column = parents; column < table->width; column++) {
        const uint32_t child = table->columns[column];
        fits &= reader->model.variables[child & ~MIGRAD_NEXT].set ==
                    (is_seen ? MIGRAD_OBSERVATIONS : MIGRAD_STATES) &&
                (child >= MIGRAD_NEXT) == (table->kind == MIGRAD_TRANSITION_FACTOR);
    }
    if (!fits)
        refuse(reader->document, node, "in <%s>, this is %s", SECTIONS[table->kind],
               WANTED[table->kind]);
}

static void read_reward_name(struct reader *reader, const xmlNode *node)
{
    const char *name = text_of(reader->document, node);
    reader->table->reward = xmlHashLookup(reader->rewards, BAD_CAST name);
    if (!reader->table->reward)
        refuse(reader->document, node, "'%.60s' is not a reward variable", name);
}

static void read_table(struct reader *reader, xmlNode *node, migrad_factor_kind kind)
{
    struct document *document = reader->document;
    const bool is_reward = kind == MIGRAD_REWARD_FACTOR;
    xmlNode *parts[3];
    kind_of(document, node, (const char *[]){is_reward ? "Func" : "CondProb", NULL});
    find_children(document, node, (const char *[]){"Var", "Parent", "Parameter", NULL}, 3, parts);
    reader->table = &reader->model.tables[reader->model.table_count++];
    *reader->table = (struct pomdpx_table){kind, .line = line_of(node)};
    read_columns(reader, parts[1]);
    if (is_reward)
        read_reward_name(reader, parts[0]);
    else
        read_children(reader, parts[0]);
    reader->room = 0;
    reserve_entries(reader, node, 1); // so that even an empty table has keys

    const char *type = attribute_of(document, parts[2], "type", "TBL");
    if (!strcmp(type, "TBL"))
        read_entries(reader, parts[2]);
    else if (!strcmp(type, "DD"))
        read_diagram(reader, parts[2]);
    else
        refuse(document, parts[2], "the type is TBL or DD, not '%.60s'", type);
}

static void read_tables(struct reader *reader, xmlNode *root)
{
    size_t count = 0;
    for (xmlNode *section = first_child(root); section; section = next_child(section))
        count += xmlChildElementCount(section);
    if (count > MOST_TABLES)
        refuse(reader->document, root, "past the limit of %d tables", MOST_TABLES);
    reader->model.tables =
        reader->document->tool->resize(NULL, count, sizeof *reader->model.tables);
    for (xmlNode *section = first_child(root); section; section = next_child(section)) {
        if (is_named(section, "Description") || is_named(section, "Discount") ||
            is_named(section, "Variable"))
            continue;
        const size_t kind = kind_of(reader->document, section, SECTIONS);
        for (xmlNode *table = first_child(section); table; table = next_child(table))
            read_table(reader, table, (migrad_factor_kind)kind);
    }
}

static xmlNode *only_child(const struct document *document, xmlNode *root, const char *name)
{
    xmlNode *found = NULL;
    for (xmlNode *child = first_child(root); child; child = next_child(child)) {
        if (found && is_named(child, name))
            refuse(document, child, "there is one already, on line %d", line_of(found));
        found = is_named(child, name) ? child : found;
    }
    return found;
}

static double read_discount(struct document *document, const xmlNode *node)
{
    const double discount = to_number(document, node, text_of(document, node));
    if (discount < 0 || discount > 1)
        refuse(document, node, "%g is outside [0, 1]", discount);
    return discount;
}

struct pomdpx read_model(const char *path, const struct tool_calls *tool)
{
    struct document document = {path, tool};
    struct reader reader = {&document};
    xmlNode *root = open_document(&document);
    if (!is_named(root, "pomdpx"))
        refuse(&document, root, "this is XML, but not a POMDPX model");
    xmlNode *discount = only_child(&document, root, "Discount"),
            *variables = only_child(&document, root, "Variable");
    if (!variables)
        refuse(&document, root, "needs a <Variable>");
    reader.model.discount = discount ? read_discount(&document, discount) : NAN;
    read_variables(&reader, variables);
    read_tables(&reader, root);
    forget_variables(&reader);
    close_document(&document);
    return reader.model;
}
