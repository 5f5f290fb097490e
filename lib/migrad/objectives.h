/* Each objective as a few passes. Compiled with tangents, the same code gives the Hessian. */
#ifndef MIGRAD_MIGRAD_OBJECTIVES_H
#define MIGRAD_MIGRAD_OBJECTIVES_H

#include "migrad/sweep.h"

/* The NAMED_SLOTS, of which `spare` is two. */
struct slots {
    size_t robots, outcomes;
    dual *survivors, *moments, *adjoint, *by_survivors, *by_events, *spare;
};

/* Adds `weight` times the entropy's derivatives to `adjoint`, and returns the entropy. */
static dual entropy(const dual *distribution, size_t count, dual weight, dual *adjoint)
{
    dual sum = constant(vec_all(0));
    for (size_t i = 0; i < count; i++) {
        const dual surprise = scale(logarithm(distribution[i]), vec_all(-1));
        accumulate(&sum, distribution[i], surprise);
        accumulate(&adjoint[i], weight, surprise);
    }
    return sum;
}

/* The robots are independent given the events: I = H(Y) − Σ H(Y_i | S). */
static dual independent(const struct group *group, const struct slots *slots)
{
    const dual one = constant(vec_all(1));
    struct pass pass = {group, &group->events, .adjoint = slots->adjoint, .alive = slots->spare};
    sweep(pass, PRODUCT_FORWARD, slots->moments);
    memset(slots->adjoint, 0, slots->outcomes * sizeof(dual));
    dual information = entropy(slots->moments, slots->outcomes, one, slots->adjoint);
    for (size_t robot = 0; robot < slots->robots; robot++)
        slots->spare[robot] = one;
    sweep(pass, PRODUCT_BACKWARD, slots->by_events);
    for (size_t robot = 0; robot < slots->robots; robot++)
        information = add(information, slots->by_events[robot]);
    return information;
}

static dual readings(const struct group *group, const struct slots *slots)
{
    const struct pass pass = {group, &group->events, slots->survivors, slots->adjoint, NULL};
    sweep(pass, READINGS_FORWARD, slots->moments);
    for (size_t y = 0; y < slots->outcomes; y++)
        slots->adjoint[y] = inverse(slots->moments[y]);
    sweep(pass, READINGS_BACKWARD, slots->by_events);
    memcpy(slots->by_survivors, rest_in(slots->by_events, slots->robots),
           slots->outcomes * sizeof(dual));
    return slots->by_events[0];
}

/* The entropy of the survivors' readings, for `failed` and for each set that adds robots below
 * `below` to it. Summing the robots out from the top down reaches all 2ⁿ sets in 3ⁿ steps. */
static void survivor_entropies(const struct slots *slots, size_t failed, size_t below,
                               const dual *distribution, dual *adjoint, size_t count, dual *spare)
{
    memset(adjoint, 0, count * sizeof *adjoint);
    slots->by_survivors[failed] = entropy(distribution, count, slots->survivors[failed], adjoint);
    dual *fewer = spare, *by_fewer = spare + count / 2;
    for (size_t robot = 0; robot < below; robot++) {
        const size_t bit = (size_t)1 << robot;
        for (size_t pair = 0; pair < count / 2; pair++)
            fewer[pair] = add(distribution[pair_index(pair, robot)],
                              distribution[pair_index(pair, robot) + bit]);
        survivor_entropies(slots, failed | bit, robot, fewer, by_fewer, count / 2, spare + count);
        for (size_t pair = 0; pair < count / 2; pair++) {
            dual *low = &adjoint[pair_index(pair, robot)];
            low[0] = add(low[0], by_fewer[pair]);
            low[bit] = add(low[bit], by_fewer[pair]);
        }
    }
}

/* Failures say nothing about the events, so I(S;Y,F) = Σ_u w(u) I(S; the readings of u). */
static dual readings_and_failures(const struct group *group, const struct slots *slots)
{
    dual *alive = slots->spare, information = constant(vec_all(0));
    const struct pass pass = {group, &group->events, .adjoint = slots->adjoint, .alive = alive};
    sweep(pass, PRODUCT_FORWARD, slots->moments);
    survivor_entropies(slots, 0, slots->robots, slots->moments, slots->adjoint, slots->outcomes,
                       slots->spare);
    for (size_t robot = 0; robot < slots->robots; robot++) {
        alive[robot] = constant(vec_all(0));
        for (size_t pair = 0; pair < slots->outcomes / 2; pair++)
            alive[robot] = add(alive[robot], slots->survivors[pair_index(pair, robot)]);
    }
    sweep(pass, PRODUCT_BACKWARD, slots->by_events);
    for (size_t failed = 0; failed < slots->outcomes; failed++) {
        for (size_t robot = 0; robot < slots->robots; robot++) {
            if (!(failed >> robot & 1))
                slots->by_survivors[failed] =
                    add(slots->by_survivors[failed], slots->by_events[robot]);
        }
        accumulate(&information, slots->survivors[failed], slots->by_survivors[failed]);
    }
    return information;
}

static void evaluate_group(const struct group *group, struct group_result *result)
{
    const size_t robots = group->robots, slot = kernel_slot(group->method, robots);
    dual *memory = group->memory;
    const struct slots slots = {robots,
                                kernel_outcomes(group->method, robots),
                                memory,
                                memory + slot,
                                memory + 2 * slot,
                                memory + 3 * slot,
                                memory + 4 * slot,
                                memory + 5 * slot};
    const bool apart = group->method == READINGS || group->method == BOTH;
    const struct pass hazards = {group, &group->hazards, .adjoint = slots.by_survivors};
    if (apart)
        sweep(hazards, PRODUCT_FORWARD, slots.survivors);
    const dual information = !apart                      ? independent(group, &slots)
                             : group->method == READINGS ? readings(group, &slots)
                                                         : readings_and_failures(group, &slots);
    if (apart && group->axis_count)
        sweep(hazards, PRODUCT_BACKWARD, slots.spare);

    result->value = information.part[0][0];
    for (size_t i = 0; i < robots * group->axis_count; i++) {
        dual slope = gradient_in(slots.by_events, robots)[i];
        if (apart)
            slope = add(slope, gradient_in(slots.spare, robots)[i]);
        for (int part = 0; part < PARTS; part++)
            result->derivatives[i][part] = slope.part[part][0];
    }
}

#endif
