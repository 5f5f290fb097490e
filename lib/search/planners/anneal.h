#ifndef MIGRAD_SEARCH_ANNEAL_H
#define MIGRAD_SEARCH_ANNEAL_H

#include "core/random.h"
#include "search/planners/tours.h"

/* Tries so many changes to a tour, past its second tile. */
void migrad_anneal(const struct turn *turn, struct tour *tour, size_t tries, struct random *random);

#endif
