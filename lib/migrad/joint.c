/* Theorem 2 and the corrected Hessian, for a joint distribution that is given in full. */
#include "core/memory.h"
#include "core/status.h"

#include <math.h>
#include <migrad/information.h>
#include <string.h>

static migrad_status check_finite(const double *values, size_t count, const char *name,
                                  migrad_error *error)
{
    if (!values)
        return REFUSE(error, "the joint distribution lacks its %s", name);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return REFUSE(error, "entry %zu of the joint distribution's %s is not finite", i, name);
    }
    return MIGRAD_OK;
}

static migrad_status check_joint(const migrad_joint *joint, const migrad_information *wanted,
                                 migrad_error *error)
{
    const size_t cells = joint->states * joint->outcomes, n = joint->parameters;
    if (!joint->probability ||
        (double)joint->states * (double)joint->outcomes * (1 + (double)n * (double)n) > 0x1p60)
        return REFUSE(error,
                      "the joint distribution lacks its probabilities, or its sizes overflow");
    double total = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        TRY(migrad_check_probability(joint->probability[cell], "a joint probability", error));
        total += joint->probability[cell];
    }
    if (fabs(total - 1) > 1e-6)
        return REFUSE(error, "the joint probabilities sum to %.9g, not 1", total);
    if (wanted->gradient || wanted->hessian)
        TRY(check_finite(joint->gradient, cells * n, "gradient", error));
    return wanted->hessian ? check_finite(joint->hessian, cells * n * n, "Hessian", error)
                           : MIGRAD_OK;
}

/* Adds sign · ∂P ∂Pᵀ / P. */
static void add_fisher(double *hessian, size_t n, double sign, double probability,
                       const double *slope)
{
    for (size_t i = 0; hessian && probability > 0 && i < n * n; i++)
        hessian[i] += sign * slope[i / n] / probability * slope[i % n];
}

static void add_scaled(double *sum, size_t count, double factor, const double *values,
                       size_t offset)
{
    for (size_t i = 0; sum && i < count; i++)
        sum[i] += factor * values[offset + i];
}

/* `marginals` has a row for each s, then each y: the probability, then its n derivatives. */
static void sum_up(const migrad_joint *joint, size_t n, double *marginals,
                   migrad_information *result)
{
    const size_t cells = joint->states * joint->outcomes;
    for (size_t i = 0; i < 2 * cells; i++) {
        const size_t cell = i / 2;
        double *row = marginals + (1 + n) * (i % 2 ? joint->states + cell % joint->outcomes
                                                   : cell / joint->outcomes);
        row[0] += joint->probability[cell];
        add_scaled(row + 1, n, 1, joint->gradient, cell * n);
    }
    for (size_t row = 0; row < joint->states + joint->outcomes; row++)
        add_fisher(result->hessian, n, -1, marginals[row * (1 + n)], marginals + row * (1 + n) + 1);
    for (size_t cell = 0; cell < cells; cell++) {
        const double p = joint->probability[cell];
        if (p == 0)
            continue;
        const double ratio = log(p / marginals[(1 + n) * (cell / joint->outcomes)] /
                                 marginals[(1 + n) * (joint->states + cell % joint->outcomes)]);
        result->value += p * ratio;
        add_scaled(result->gradient, n, ratio, joint->gradient, cell * n);
        add_scaled(result->hessian, n * n, ratio, joint->hessian, cell * n * n);
        if (result->hessian)
            add_fisher(result->hessian, n, 1, p, joint->gradient + cell * n);
    }
}

migrad_status migrad_joint_information(const migrad_joint *joint, migrad_information *information,
                                       migrad_error *error)
{
    if (!joint || !information)
        return REFUSE(error, "need a joint distribution and a place for the result");
    migrad_joint given;
    migrad_information result;
    TRY(migrad_adopt(&given, sizeof given, joint, "joint", error));
    TRY(migrad_adopt(&result, sizeof result, information, "information", error));
    TRY(check_joint(&given, &result, error));
    const size_t n = result.gradient || result.hessian ? given.parameters : 0;
    double *marginals = calloc(given.states + given.outcomes, (1 + n) * sizeof(double));
    if (!marginals)
        return NO_MEMORY(error, "the marginals");
    result.value = 0;
    result.approximate = 0;
    if (result.gradient)
        memset(result.gradient, 0, n * sizeof(double));
    if (result.hessian)
        memset(result.hessian, 0, n * n * sizeof(double));
    sum_up(&given, n, marginals, &result);
    free(marginals);
    migrad_deliver(information, &result, sizeof result);
    return MIGRAD_OK;
}
