#ifndef MIGRAD_BELIEF_EXACT_H
#define MIGRAD_BELIEF_EXACT_H

#include "belief/belief.h"

extern const struct filter migrad_exact_filter;

#endif
