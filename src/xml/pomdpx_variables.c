/* POMDPX's variables and their values, by name. */
#include "pomdpx.h"

#include <math.h>
#include <string.h>

enum { MOST_VARIABLES = 256, MOST_VALUES = 1 << 24, MOST_NAMES = 1 << 20 };

static char *keep_text(const struct reader *reader, const char *text)
{
    return memcpy(reader->document->tool->keep(strlen(text) + 1, 1), text, strlen(text) + 1);
}

static void add_name(const struct reader *reader, const xmlNode *node, xmlHashTable *names,
                     const char *name, void *meaning)
{
    if (xmlHashAddEntry(names, BAD_CAST name, meaning))
        refuse(reader->document, node, "'%.60s' is declared twice", name);
}

static const char *name_variable(const struct reader *reader, const xmlNode *node,
                                 const char *attribute, size_t variable)
{
    const char *name = keep_text(reader, attribute_of(reader->document, node, attribute, NULL));
    uint32_t *meaning = reader->document->tool->keep(1, sizeof *meaning);
    *meaning = (uint32_t)variable;
    add_name(reader, node, reader->variables, name, meaning);
    return name;
}

static void read_reward(struct reader *reader, const xmlNode *node)
{
    char *name = keep_text(reader, attribute_of(reader->document, node, "vname", NULL));
    add_name(reader, node, reader->rewards, name, name);
    reader->model.rewards[reader->model.reward_count++] = name;
}

static void read_value_names(struct reader *reader, const xmlNode *node, size_t index)
{
    char *rest = keep_text(reader, text_of(reader->document, node));
    const size_t count = count_words(rest);
    if (!count || count > MOST_NAMES)
        refuse(reader->document, node, "needs from 1 name to the limit of %d", MOST_NAMES);
    spend(reader->document, node, 128.0 * (double)count); // a name's size in the hash table
    const char **names = (const char **)reader->document->tool->keep(count, sizeof *names);
    reader->values[index] = xmlHashCreate((int)count | 1);
    for (size_t value = 0; value < count; value++) {
        names[value] = next_word(&rest);
        add_name(reader, node, reader->values[index], names[value], (void *)&names[value]);
    }
    reader->model.variables[index].values = names;
    reader->model.variables[index].value_count = count;
}

static void read_values(struct reader *reader, xmlNode *node, size_t index)
{
    struct document *document = reader->document;
    xmlNode *found[2];
    find_children(document, node, (const char *[]){"ValueEnum", "NumValues", NULL}, 0, found);
    if (!found[0] == !found[1])
        refuse(document, node, "needs either a <ValueEnum> or a <NumValues>");
    if (found[0]) {
        read_value_names(reader, found[0], index);
        return;
    }
    const double count = to_number(document, found[1], text_of(document, found[1]));
    if (count < 1 || count > MOST_VALUES || count != floor(count))
        refuse(document, found[1], "needs a whole number from 1 to the limit of %d", MOST_VALUES);
    reader->model.variables[index].value_count = (uint64_t)count;
}

static void read_variable(struct reader *reader, xmlNode *node, migrad_pomdp_set set)
{
    const size_t index = reader->model.variable_count++;
    migrad_variable *variable = &reader->model.variables[index];
    *variable = (migrad_variable){sizeof *variable, set};
    variable->name =
        name_variable(reader, node, set == MIGRAD_STATES ? "vnamePrev" : "vname", index);
    read_values(reader, node, index);
    if (set != MIGRAD_STATES)
        return;
    reader->model.next_names[index] = name_variable(reader, node, "vnameCurr", index | MIGRAD_NEXT);
    const char *truth = attribute_of(reader->document, node, "fullyObs", "false");
    variable->is_observed = !strcmp(truth, "true") || !strcmp(truth, "1");
    if (!variable->is_observed && strcmp(truth, "false") != 0 && strcmp(truth, "0") != 0)
        refuse(reader->document, node, "fullyObs is true or false, not '%.60s'", truth);
}

void read_variables(struct reader *reader, xmlNode *parent)
{
    const struct tool_calls *tool = reader->document->tool;
    struct pomdpx *model = &reader->model;
    const size_t count = xmlChildElementCount(parent);
    if (count > MOST_VARIABLES)
        refuse(reader->document, parent, "past the limit of %d variables", MOST_VARIABLES);
    model->variables = tool->keep(count, sizeof *model->variables);
    model->next_names = (const char **)tool->keep(count, sizeof(char *));
    model->rewards = (const char **)tool->keep(count, sizeof(char *));
    reader->values = (xmlHashTable **)tool->keep(count, sizeof(void *));
    reader->variables = xmlHashCreate(0);
    reader->rewards = xmlHashCreate(0);
    for (xmlNode *node = first_child(parent); node; node = next_child(node)) {
        const size_t set = kind_of(reader->document, node, DECLARATIONS);
        if (set <= MIGRAD_OBSERVATIONS)
            read_variable(reader, node, (migrad_pomdp_set)set);
        else
            read_reward(reader, node);
    }
}

void forget_variables(struct reader *reader)
{
    for (size_t index = 0; index < reader->model.variable_count; index++)
        xmlHashFree(reader->values[index], NULL);
    xmlHashFree(reader->variables, NULL);
    xmlHashFree(reader->rewards, NULL);
}

uint32_t find_variable(const struct reader *reader, const xmlNode *node, const char *name)
{
    const uint32_t *variable = xmlHashLookup(reader->variables, BAD_CAST name);
    if (!variable)
        refuse(reader->document, node, "'%.60s' is not a state, action or observation variable",
               name);
    return *variable;
}

uint32_t count_values(const struct reader *reader, size_t column)
{
    const uint32_t index = reader->table->columns[column] & ~MIGRAD_NEXT;
    return (uint32_t)reader->model.variables[index].value_count;
}

uint32_t find_value(const struct reader *reader, const xmlNode *node, size_t column,
                    const char *name)
{
    const uint32_t index = reader->table->columns[column] & ~MIGRAD_NEXT;
    const migrad_variable *variable = &reader->model.variables[index];
    const char *const *place =
        (const char *const *)xmlHashLookup(reader->values[index], BAD_CAST name);
    if (place)
        return (uint32_t)(place - variable->values);
    // the schema also allows a bare index
    const char *digits = name + (!variable->values && *name == VALUE_LETTERS[variable->set]);
    const unsigned long value = strtoul(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || value >= variable->value_count)
        refuse(reader->document, node, "'%.60s' is not a value of %s", name, variable->name);
    return (uint32_t)value;
}
