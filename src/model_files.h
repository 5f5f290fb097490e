/* POMDP models in pomdp-solve's format or in POMDPX, known by their content. */
#ifndef MIGRAD_MODEL_FILES_H
#define MIGRAD_MODEL_FILES_H

#include "tool.h"
#include "xml/xml.h"

/* `discount` overrides the file's unless it is negative. If `tables` is not NULL, it gets those of
 * a POMDPX file, for the caller to free, and is zeroed for any other file. */
migrad_pomdp *load_model(const char *path, double discount, struct pomdpx *tables);

void free_tables(struct pomdpx *tables);

/* Whether a file holds XML. A pipe can be read only once, so the answer for one is `by_name`. */
bool is_xml(const char *path, bool by_name);

#endif
