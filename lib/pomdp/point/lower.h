/* The lower bound. Every vector is the value of a real plan, so dropping any leaves it sound. False
 * means that the budget has stopped the solve. */
#ifndef MIGRAD_POMDP_LOWER_H
#define MIGRAD_POMDP_LOWER_H

#include "pomdp/point/solver.h"

/* `vector` has a value for each state of the block. A `witness` may be empty. */
bool migrad_lower_add(struct point_solver *solver, size_t block, const double *vector,
                      uint32_t action, struct sparse witness);

/* Takes in the vector of the stored policy that is best at a belief, if it beats `best` there. */
void migrad_lower_borrow(struct point_solver *solver, struct sparse belief, struct choice *best);

/* Backs the bound up at a belief. `bounds` on the actions may be NULL. */
void migrad_lower_raise(struct point_solver *solver, struct sparse belief, const double *bounds);

#endif
