/* Where release 1.0 let a robot be. Its checkpoints depend on that, so this must never change. */
#ifndef MIGRAD_SPACE_VERSION1_H
#define MIGRAD_SPACE_VERSION1_H

#include "space/floor.h"

/* A layer of `floor`, which may be its `free` one. NULL if nothing barred robots, or if the pool
 * fails. With keep-out polygons, which 1.0 lacked, it is all blocked and matches no checkpoint. */
uint8_t *migrad_v1_drivable(const struct floor *floor, const migrad_space_options *options,
                            struct pool *pool);

#endif
