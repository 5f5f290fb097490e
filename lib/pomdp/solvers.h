/* The methods. Each fills an empty policy and the budget's report, and records why it stopped. */
#ifndef MIGRAD_POMDP_SOLVERS_H
#define MIGRAD_POMDP_SOLVERS_H

#include "core/scalar.h"
#include "pomdp/budget.h"
#include "pomdp/policy.h"
#include "pomdp/ranges.h"

void migrad_solve_exactly(migrad_policy *policy, struct budget *budget);
void migrad_solve_by_points(migrad_policy *policy, struct budget *budget);

/* 1e-9, unless the typical reward is so small that this would not be negligible beside it. */
double migrad_fine_epsilon(const migrad_pomdp *model);

#endif
