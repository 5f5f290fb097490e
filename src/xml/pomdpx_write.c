/* Writes a POMDPX file, with every table in the TBL form that SARSOP reads. */
#include "module.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    xmlTextWriter *xml;
    const struct pomdpx *model;
    FILE *stream;
    size_t nodes, bytes; // so far
    int failures;        // negative once a call has failed
};

static bool is_too_large(const struct writer *writer)
{
    return writer->nodes > MOST_NODES || writer->bytes > (size_t)MOST_MEGABYTES << 20;
}

static int on_write(void *context, const char *bytes, int count)
{
    struct writer *writer = context;
    writer->bytes += (size_t)count;
    return fwrite(bytes, 1, (size_t)count, writer->stream) == (size_t)count ? count : -1;
}

static void open_element(struct writer *writer, const char *name)
{
    writer->nodes++;
    writer->failures |= xmlTextWriterStartElement(writer->xml, BAD_CAST name);
}

static void close_element(struct writer *writer)
{
    writer->failures |= xmlTextWriterEndElement(writer->xml);
}

static void put_attribute(struct writer *writer, const char *name, const char *value)
{
    writer->nodes++;
    writer->failures |= xmlTextWriterWriteAttribute(writer->xml, BAD_CAST name, BAD_CAST value);
}

static void put_element(struct writer *writer, const char *name, const char *text)
{
    writer->nodes++;
    writer->failures |= xmlTextWriterWriteElement(writer->xml, BAD_CAST name, BAD_CAST text);
}

/* Writes the word at this place in a list. */
static void put_word(struct writer *writer, size_t place, const char *word)
{
    if (place)
        writer->failures |= xmlTextWriterWriteString(writer->xml, BAD_CAST " ");
    writer->failures |= xmlTextWriterWriteString(writer->xml, BAD_CAST word);
}

/* Each number reads back to the same bits, and is short if it can be. */
static void put_numbers(struct writer *writer, const char *name, const double *numbers,
                        size_t count)
{
    open_element(writer, name);
    for (size_t i = 0; i < count; i++) {
        char word[LONGEST_NUMBER];
        snprintf(word, sizeof word, "%.15g", numbers[i]);
        if (strtod(word, NULL) != numbers[i])
            snprintf(word, sizeof word, "%.17g", numbers[i]);
        put_word(writer, i, word);
    }
    close_element(writer);
}

static void put_variable(struct writer *writer, size_t index)
{
    const migrad_variable *variable = &writer->model->variables[index];
    open_element(writer, DECLARATIONS[variable->set]);
    put_attribute(writer, variable->set == MIGRAD_STATES ? "vnamePrev" : "vname", variable->name);
    if (variable->set == MIGRAD_STATES) {
        put_attribute(writer, "vnameCurr", writer->model->next_names[index]);
        put_attribute(writer, "fullyObs", variable->is_observed ? "true" : "false");
    }
    if (variable->values) {
        open_element(writer, "ValueEnum");
        for (size_t value = 0; value < variable->value_count; value++)
            put_word(writer, value, variable->values[value]);
        close_element(writer);
    } else {
        put_numbers(writer, "NumValues", &(double){(double)variable->value_count}, 1);
    }
    close_element(writer);
}

static void put_variables(struct writer *writer)
{
    open_element(writer, "Variable");
    for (size_t index = 0; index < writer->model->variable_count; index++)
        put_variable(writer, index);
    for (size_t index = 0; index < writer->model->reward_count; index++) {
        open_element(writer, "RewardVar");
        put_attribute(writer, "vname", writer->model->rewards[index]);
        close_element(writer);
    }
    close_element(writer);
}

static void put_columns(struct writer *writer, const char *name, const uint32_t *columns,
                        size_t count)
{
    open_element(writer, name);
    for (size_t i = 0; i < count; i++)
        put_word(writer, i,
                 columns[i] & MIGRAD_NEXT ? writer->model->next_names[columns[i] & ~MIGRAD_NEXT]
                                          : writer->model->variables[columns[i]].name);
    if (!count)
        put_word(writer, 0, "null");
    close_element(writer);
}

static void put_value(struct writer *writer, size_t place, uint32_t column, uint32_t value)
{
    const migrad_variable *variable = &writer->model->variables[column & ~MIGRAD_NEXT];
    char counted[LONGEST_NUMBER];
    snprintf(counted, sizeof counted, "%c%u", VALUE_LETTERS[variable->set], value);
    put_word(writer, place,
             value == MIGRAD_ANY ? "*"
             : variable->values  ? variable->values[value]
                                 : counted);
}

/* How many entries from `first` make one Entry: all, a row of the last column, or 1. */
static size_t row_length(const struct pomdpx *model, const struct pomdpx_table *table, size_t first)
{
    if (!table->keys)
        return table->count;
    if (!table->width)
        return 1;
    const size_t last = table->width - 1,
                 length = model->variables[table->columns[last] & ~MIGRAD_NEXT].value_count;
    const uint32_t *head = table->keys + first * table->width;
    for (size_t i = 0; i < length; i++) {
        const uint32_t *key = head + i * table->width;
        if (first + i == table->count || key[last] != i ||
            memcmp(key, head, last * sizeof *key) != 0)
            return 1;
    }
    return length;
}

static void put_entry(struct writer *writer, const struct pomdpx_table *table, size_t first,
                      size_t length)
{
    open_element(writer, "Entry");
    open_element(writer, "Instance");
    for (size_t i = 0; i < table->width; i++) {
        if (!table->keys || (length > 1 && i + 1 == table->width))
            put_word(writer, i, "-");
        else
            put_value(writer, i, table->columns[i], table->keys[first * table->width + i]);
    }
    close_element(writer);
    put_numbers(writer, table->children ? "ProbTable" : "ValueTable", table->values + first,
                length);
    close_element(writer);
}

static void put_table(struct writer *writer, const struct pomdpx_table *table)
{
    const size_t parents = table->width - table->children;
    open_element(writer, table->children ? "CondProb" : "Func");
    if (table->children)
        put_columns(writer, "Var", table->columns + parents, table->children);
    else
        put_element(writer, "Var", table->reward);
    put_columns(writer, "Parent", table->columns, parents);
    open_element(writer, "Parameter");
    put_attribute(writer, "type", "TBL");
    for (size_t first = 0, length;
         first < table->count && writer->failures >= 0 && !is_too_large(writer); first += length) {
        length = row_length(writer->model, table, first);
        put_entry(writer, table, first, length);
    }
    close_element(writer);
    close_element(writer);
}

static void put_section(struct writer *writer, migrad_factor_kind kind)
{
    size_t written = 0;
    for (size_t i = 0; i < writer->model->table_count; i++) {
        if (writer->model->tables[i].kind != kind)
            continue;
        if (!written++)
            open_element(writer, SECTIONS[kind]);
        put_table(writer, &writer->model->tables[i]);
    }
    if (written)
        close_element(writer);
}

bool write_model(FILE *stream, const struct pomdpx *model, migrad_error *error)
{
    struct writer writer = {.model = model, .stream = stream};
    writer.xml = xmlNewTextWriter(xmlOutputBufferCreateIO(on_write, NULL, &writer, NULL));
    writer.failures |= xmlTextWriterSetIndent(writer.xml, 1);
    writer.failures |= xmlTextWriterStartDocument(writer.xml, NULL, NULL, NULL);
    open_element(&writer, "pomdpx");
    put_attribute(&writer, "version", "1.0");
    put_numbers(&writer, "Discount", &model->discount, 1);
    put_variables(&writer);
    for (migrad_factor_kind kind = MIGRAD_START_FACTOR; kind <= MIGRAD_REWARD_FACTOR; kind++)
        put_section(&writer, kind);
    writer.failures |= xmlTextWriterEndDocument(writer.xml);
    xmlFreeTextWriter(writer.xml);
    if (is_too_large(&writer))
        snprintf(error->message, sizeof error->message,
                 "as POMDPX, the model is past the limit of %d MB or %d elements, and could not be "
                 "read back",
                 MOST_MEGABYTES, MOST_NODES);
    else
        snprintf(error->message, sizeof error->message, "cannot write the model as XML");
    return writer.failures >= 0 && !is_too_large(&writer);
}
