/* Policies in SARSOP's format or pomdp-solve's: read by their content, and written by their name.
 */
#ifndef MIGRAD_POLICY_FILES_H
#define MIGRAD_POLICY_FILES_H

#include "tool.h"

migrad_policy *load_policy(const migrad_pomdp *model, const char *path, size_t stages);

/* Whether an output of this name is SARSOP's XML, and not the prefix of pomdp-solve's files. */
bool has_sarsop_name(const char *path);

/* Before the solve. With stages, every one that is there already is an output too. */
void declare_policy(const char *prefix, bool has_stages);

void save_sarsop_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *path);

/* Also writes the first `stages`, and removes what else an earlier solve left at the prefix. */
void save_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *prefix,
                 bool has_graph, size_t stages);

#endif
