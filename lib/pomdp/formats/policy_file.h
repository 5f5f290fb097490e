/* The parsers of .alpha and .pg files. They need the C locale. */
#ifndef MIGRAD_POMDP_POLICY_FILE_H
#define MIGRAD_POMDP_POLICY_FILE_H

#include "pomdp/formats/text.h"
#include "pomdp/policy.h"

/* Adds a stage. After a failure, the scanner is at the fault. */
migrad_status migrad_parse_alpha(migrad_policy *policy, struct scanner *scanner,
                                 migrad_error *error);

/* Gives the last stage its graph. `alone` says that no stage comes before or after it. */
migrad_status migrad_parse_graph(migrad_policy *policy, struct scanner *scanner, bool alone,
                                 migrad_error *error);

#endif
