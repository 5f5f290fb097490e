/* POMDPX may give one table for many state variables, where the library and SARSOP take one for
 * each. */
#ifndef MIGRAD_JOINT_TABLES_H
#define MIGRAD_JOINT_TABLES_H

#include "xml/xml.h"

/* Replaces each joint table by the chain rule, P(a, b) = P(a) P(b | a). Quits, naming the path, if
 * they are too large. */
void split_joint_tables(struct pomdpx *model, const char *path);

#endif
