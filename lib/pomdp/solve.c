/* Checks a solve's options, fills in their defaults, and picks the method. */
#include "core/parallel.h"
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/solvers.h"

#include <unistd.h>

double migrad_fine_epsilon(const migrad_pomdp *model)
{
    double logs = 0, count = 0;
    for (size_t i = 0; i < model->actions * model->states; i++) {
        int exponent;
        count += frexp(model->expected[i], &exponent) != 0;
        logs += exponent;
    }
    return count > 0 ? clamp(1e-8 * exp2(logs / count), 1e-290, 1e-9) : 1e-9;
}

static migrad_status settle_options(const migrad_pomdp *model, migrad_solve_options *options,
                                    migrad_error *error)
{
    TRY(migrad_isa_resolve(&options->isa, error));
    TRY(migrad_check_amount(options->epsilon, "epsilon", error));
    TRY(migrad_check_amount(options->precision, "the precision", error));
    TRY(migrad_check_amount(options->time_limit, "the time limit", error));
    if ((unsigned)options->method > MIGRAD_INCREMENTAL_PRUNING)
        return REFUSE(error, "method %d is not a migrad_method", (int)options->method);
    if (options->terminal && options->terminal->model->states != model->states)
        return REFUSE(error, "the terminal values are for %zu states, not %zu",
                      options->terminal->model->states, model->states);
    if (!options->horizon && (model->discount == 1 || contraction(model, true) >= 1))
        return REFUSE(error,
                      "with a discount of %.9g the value need not converge; give a horizon, or a "
                      "lower discount",
                      model->discount);

    options->threads = thread_count(options->threads);

    options->precision =
        options->precision > 0 ? options->precision : 1000 * migrad_fine_epsilon(model);
    if (!options->memory_limit)
        options->memory_limit =
            (uint64_t)sysconf(_SC_PHYS_PAGES) / 2 * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIGRAD_OK;
}

migrad_status migrad_pomdp_solve(const migrad_pomdp *model, const migrad_solve_options *options,
                                 migrad_policy **policy, migrad_solve_report *report,
                                 migrad_error *error)
{
    if (!model || !policy)
        return REFUSE(error, "need a model and a place for the policy");
    migrad_solve_options own;
    TRY(migrad_adopt(&own, sizeof own, options, "solve options", error));
    TRY(migrad_adopt(&(migrad_solve_report){0}, sizeof *report, report, "solve report", error));
    TRY(settle_options(model, &own, error));
    struct budget budget;
    migrad_budget_start(&budget, &own);
    migrad_policy *made = migrad_policy_new(model, own.isa);
    if (made)
        migrad_solve_exactly(made, &budget);
    if (!made || !made->stages.count) {
        migrad_policy_destroy(made);
        return NO_MEMORY(error, "even the first stage");
    }
    budget.report.stopped = (migrad_stop)budget.stop;
    budget.is_suspended = true;
    migrad_budget_report(&budget);
    if (report)
        migrad_deliver(report, &budget.report, sizeof *report);
    *policy = made;
    return MIGRAD_OK;
}
