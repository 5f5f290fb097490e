/* Checks a solve's options, fills in their defaults, and picks the method. */
#include "core/parallel.h"
#include "core/scalar.h"
#include "core/status.h"
#include "pomdp/solvers.h"

#include <unistd.h>

/* The automatic method tries to be exact on models this small, for this share of its time, and
 * until it has weighed this many pairs of vectors. */
enum { MOST_EXACT_STATES = 40 };
static const double EXACT_SHARE = 0.25, EXACT_PAIRS = 2e7, POINT_SECONDS = 10;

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
    if ((unsigned)options->method > MIGRAD_POINT_BASED)
        return REFUSE(error, "method %d is not a migrad_method", (int)options->method);
    if (options->terminal && options->terminal->model->states != model->states)
        return REFUSE(error, "the terminal values are for %zu states, not %zu",
                      options->terminal->model->states, model->states);
    if (!options->horizon && (model->discount == 1 || contraction(model, true) >= 1))
        return REFUSE(error,
                      "with a discount of %.9g the value need not converge; give a horizon, or a "
                      "lower discount",
                      model->discount);

    if (options->belief)
        TRY(migrad_check_distribution(options->belief, model->states, "the belief", error));
    const migrad_policy *warm = options->warm_start;
    if (warm && (warm->model->states != model->states || warm->model->actions != model->actions ||
                 warm->horizon))
        return REFUSE(error, "a warm start must be a policy for this model, with no horizon");
    if (warm && (options->horizon || options->terminal || options->keep_stages ||
                 options->method == MIGRAD_INCREMENTAL_PRUNING))
        return REFUSE(
            error,
            "a warm start is for the point-based method; the exact one takes terminal values");
    options->threads = thread_count(options->threads);

    const bool needs_exact = options->horizon || options->terminal || options->keep_stages;
    if (options->method == MIGRAD_POINT_BASED && needs_exact)
        return REFUSE(
            error, "the point-based method takes no horizon or terminal values, and has no stages");
    if (options->method == MIGRAD_AUTOMATIC &&
        (needs_exact || warm || model->observed > 1 || model->states > MOST_EXACT_STATES))
        options->method = needs_exact ? MIGRAD_INCREMENTAL_PRUNING : MIGRAD_POINT_BASED;
    if (!options->memory_limit)
        options->memory_limit =
            (uint64_t)sysconf(_SC_PHYS_PAGES) / 2 * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIGRAD_OK;
}

static migrad_policy *run(const migrad_pomdp *model, struct budget *budget, bool exactly)
{
    const migrad_solve_options *given = budget->options;
    migrad_solve_options options = *given;
    const bool is_a_try = exactly && options.method == MIGRAD_AUTOMATIC;
    if (!exactly && options.time_limit == 0 && options.precision == 0)
        options.time_limit = POINT_SECONDS;
    if (options.precision == 0)
        options.precision = (exactly ? 1e3 : 1e6) * migrad_fine_epsilon(model);
    options.time_limit *= is_a_try ? EXACT_SHARE : 1;
    *budget = (struct budget){&options, budget->report, budget->began, budget->reported,
                              is_a_try ? EXACT_PAIRS : INFINITY};
    migrad_policy *policy = migrad_policy_new(model, options.isa);
    if (policy)
        (exactly ? migrad_solve_exactly : migrad_solve_by_points)(policy, budget);
    budget->options = given;
    return policy;
}

/* NULL if memory runs out. */
static migrad_policy *without_blocks(const migrad_policy *policy)
{
    const struct stage *from = stage_for(policy, 0);
    const size_t states = policy->model->states;
    migrad_policy *made = migrad_policy_new(policy->model, MIGRAD_ISA_BEST);
    struct stage *stage = made ? migrad_policy_add_stage(made, from->matrix.count, false) : NULL;
    double *values;
    if (!stage || !TAKE(&stage->pool, values, states)) {
        migrad_policy_destroy(made);
        return NULL;
    }
    for (size_t vector = 0; vector < from->matrix.count; vector++) {
        migrad_policy_copy_out(policy, from, vector, NULL, states, values);
        matrix_append(&stage->matrix, values, states);
        stage->actions[vector] = from->actions[vector];
    }
    return made;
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
    // the solvers see the belief as the model's start, and terminal values with no blocks
    migrad_pomdp shifted = *model;
    shifted.start = own.belief ? (double *)own.belief : model->start;
    migrad_policy *terminal = NULL;
    if (own.terminal && own.terminal->blocks.at) {
        own.terminal = terminal = without_blocks(own.terminal);
        if (!terminal)
            return NO_MEMORY(error, "the terminal values");
    }
    migrad_policy *made = own.method == MIGRAD_POINT_BASED ? NULL : run(&shifted, &budget, true);
    if (own.method == MIGRAD_POINT_BASED ||
        (own.method == MIGRAD_AUTOMATIC && budget.stop != MIGRAD_STOP_CONVERGED &&
         budget.stop != MIGRAD_STOP_CANCELLED)) {
        migrad_policy_destroy(made);
        made = run(&shifted, &budget, false);
    }
    migrad_policy_destroy(terminal);
    if (budget.is_overstated) {
        migrad_policy_destroy(made);
        return REFUSE(error, "the warm start promises more than any policy can earn; was it solved "
                             "with other rewards or another discount?");
    }
    if (!made || !made->stages.count) {
        migrad_policy_destroy(made);
        return NO_MEMORY(error, "even the first stage");
    }
    budget.report.stopped = (migrad_stop)budget.stop;
    budget.is_suspended = true;
    migrad_budget_report(&budget);
    if (report)
        migrad_deliver(report, &budget.report, sizeof *report);
    made->model = model;
    *policy = made;
    return MIGRAD_OK;
}
