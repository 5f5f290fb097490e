/* The functions of struct xml, and what more than one of them needs. */
#ifndef MIGRAD_XML_MODULE_H
#define MIGRAD_XML_MODULE_H

#include "xml.h"

#define SPACES " \t\r\n"

enum { LONGEST_NUMBER = 26 }; // as "%.17g " prints it

/* POMDPX's element for each migrad_factor_kind, and for a variable of each migrad_pomdp_set. */
static const char *const SECTIONS[] = {"InitialStateBelief", "StateTransitionFunction",
                                       "ObsFunction", "RewardFunction", NULL};
static const char *const DECLARATIONS[] = {"StateVar", "ActionVar", "ObsVar", "RewardVar", NULL};

/* Values that are only counted are named by their set's letter and their index, such as s0. */
static const char VALUE_LETTERS[] = "sao";

bool read_policy(const char *path, struct alpha_vectors *policy, migrad_error *error);
bool write_policy(FILE *stream, const struct vector_source *policy, migrad_error *error);
struct pomdpx read_model(const char *path, const struct tool_calls *tool);
bool write_model(FILE *stream, const struct pomdpx *model, migrad_error *error);

#endif
