/* The limits of a solve, which any of its threads may find to be reached. */
#ifndef MIGRAD_POMDP_BUDGET_H
#define MIGRAD_POMDP_BUDGET_H

#include <migrad/solve.h>
#include <stdatomic.h>

struct budget {
    const migrad_solve_options *options;
    migrad_solve_report report; // of the best result so far
    double began, reported;
    double pairs_left; // of vectors that cross-sums may still weigh, if the method is on trial
    bool is_suspended; // while there is no result to fall back on
    _Atomic int stop;  // a migrad_stop
    _Atomic size_t bytes;
    bool is_overstated; // the warm start promises more than the upper bound
};

void migrad_budget_start(struct budget *budget, const migrad_solve_options *options);

/* Whether to go on. On the caller's thread, it reports progress now and then. */
bool migrad_budget_poll(struct budget *budget, bool on_callers_thread);

double migrad_budget_elapsed(const struct budget *budget);

/* Reports progress now. */
void migrad_budget_report(struct budget *budget);

/* Counts memory that is about to be taken; false if that is too much. */
bool migrad_budget_claim(struct budget *budget, size_t bytes);

static inline void budget_release(struct budget *budget, size_t bytes)
{
    budget->bytes -= bytes;
}

/* Records the first reason to stop. Always false, for `return had_memory || budget_stop(...)`. */
static inline bool budget_stop(struct budget *budget, migrad_stop reason)
{
    atomic_compare_exchange_strong(&budget->stop, &(int){MIGRAD_STOP_NOT_YET}, (int)reason);
    return false;
}

/* RESERVE(), with the memory counted. */
bool migrad_budget_grow(struct budget *budget, void *array_pointer, size_t *capacity, size_t needed,
                        size_t size);
#define BUDGETED(budget, list, needed) \
    ((needed) <= (list).capacity || \
     migrad_budget_grow(budget, &(list).at, &(list).capacity, needed, sizeof *(list).at))

#endif
