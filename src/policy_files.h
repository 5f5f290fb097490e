/* Policies in either format: SARSOP's if the name ends in .policy, and otherwise pomdp-solve's. */
#ifndef MIGRAD_POLICY_FILES_H
#define MIGRAD_POLICY_FILES_H

#include "tool.h"

migrad_policy *load_policy(const migrad_pomdp *model, const char *path, size_t stages);

void save_sarsop_policy(const migrad_pomdp *model, const migrad_policy *policy, const char *path);

#endif
