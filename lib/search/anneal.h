/* Team orienteering on a square lattice: walks of given length that between them visit the most
 * value. */
#ifndef MIGRAD_SEARCH_ANNEAL_H
#define MIGRAD_SEARCH_ANNEAL_H

#include "core/memory.h"

#include <stdint.h>

struct orienteering {
    int32_t width, cells;
    const float *value; // negative on the border, which no walk enters
    size_t walks, length;
    const int32_t *starts;
    int32_t *tours; // the result: `length` cells for each walk, ended early by -1
};

/* False if memory runs out. */
bool migrad_anneal(const struct orienteering *problem, uint64_t seed);

#endif
