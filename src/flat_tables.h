/* A flat model as POMDPX has it, with one variable for each set. */
#ifndef MIGRAD_FLAT_TABLES_H
#define MIGRAD_FLAT_TABLES_H

#include "xml/xml.h"

/* The names are the model's own. The caller frees the tables with free_tables(). */
struct pomdpx flat_tables(const migrad_pomdp *model);

#endif
