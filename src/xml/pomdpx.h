/* What the parts of the POMDPX reader share. */
#ifndef MIGRAD_XML_POMDPX_H
#define MIGRAD_XML_POMDPX_H

#include "document.h"

#include <libxml/hash.h>

struct reader {
    struct document *document;
    struct pomdpx model;
    xmlHashTable *variables;    // from a name to its variable
    xmlHashTable *rewards;      // from a name to itself
    xmlHashTable **values;      // for each variable, from a name to its place in `values`
    struct pomdpx_table *table; // the one being read
    size_t room;                // for its entries
};

/* pomdpx_variables.c. A variable is an index, with MIGRAD_NEXT if it is after the step. */
void read_variables(struct reader *reader, xmlNode *parent);
void forget_variables(struct reader *reader);
uint32_t find_variable(const struct reader *reader, const xmlNode *node, const char *name);

/* These are of a column of the table that is being read. */
uint32_t count_values(const struct reader *reader, size_t column);
uint32_t find_value(const struct reader *reader, const xmlNode *node, size_t column,
                    const char *name);

/* pomdpx_entries.c. Entries are reserved before they are added. */
void reserve_entries(struct reader *reader, const xmlNode *node, size_t count);
void add_entry(struct reader *reader, const uint32_t *key, double value);

/* Each reads a Parameter: of type TBL, or in pomdpx_diagram.c of type DD. */
void read_entries(struct reader *reader, xmlNode *parameter);
void read_diagram(struct reader *reader, xmlNode *parameter);

#endif
