/* The passes over the hypotheses, which lie across the vector lanes.
 *
 * A forward pass sums a distribution over outcomes. A backward pass takes the derivative of the
 * information by each outcome's probability, and runs the same stages in reverse to reach the
 * robots' coordinates. Outcomes are numbered with one digit per robot; 0 is "nothing happened". */
#ifndef MIGRAD_MIGRAD_PASSES_H
#define MIGRAD_MIGRAD_PASSES_H

#include "migrad/dual.h"
#include "migrad/kernel.h"

#define UNROLLED _Pragma("GCC unroll 3")

struct pass {
    const struct group *group;
    const struct side *side;
    const dual *survivors; // w(u), with bit i set if robot i fails
    const dual *adjoint;   // per outcome
    const dual *alive;     // each robot's weight in the conditional entropy, or NULL for none
};

/* Constants in the specialised builds of a pass. */
struct shape {
    size_t robots, radix, axes;
    bool linked;
};

/* LANES hypotheses. */
struct lanes {
    size_t head, tail;
    vec weight;
};

/* A backward pass sums one term per robot, then the gradient, then what else it gives. */
INLINE dual *gradient_in(dual *sums, size_t robots)
{
    return sums + robots;
}

INLINE dual *rest_in(dual *sums, size_t robots)
{
    return sums + robots * (1 + AXES);
}

/* One plane of a robot's table, at the head or along the tail. */
INLINE dual look_up(const struct group *group, const struct side *side, size_t robot, size_t plane,
                    size_t set, bool along)
{
    const double *table = side->planes[robot] + set;
    dual value = constant(along ? vec_load(table + plane * side->stride)
                                : vec_all(table[plane * side->stride]));
    for (int i = 1; i < PARTS; i++) {
        const size_t axis = group->columns[i - 1] - robot * group->axis_count;
        if (axis < group->axis_count) {
            const double *slope = table + (1 + group->axis_count * plane + axis) * side->stride;
            value.part[i] = along ? vec_load(slope) : vec_all(*slope);
        }
    }
    return value;
}

/* Eqs. 1 and 3: the chance that nothing triggers a robot. */
INLINE dual quiet(const struct group *group, const struct side *side, size_t robot, struct lanes at)
{
    const dual head =
        scale(look_up(group, side, robot, 0, at.head, false), vec_all(side->no_leak[robot]));
    return multiply(head, look_up(group, side, robot, 0, at.tail, true));
}

/* Adds `by_quiet` times the gradient of quiet(). Unlike eq. 14, it divides by nothing. */
INLINE void pull(const struct group *group, const struct side *side, size_t axes, size_t robot,
                 struct lanes at, dual by_quiet, dual *gradient)
{
    by_quiet = scale(by_quiet, vec_all(side->no_leak[robot]));
    const dual by_head = multiply(by_quiet, look_up(group, side, robot, 0, at.tail, true));
    const dual by_tail = multiply(by_quiet, look_up(group, side, robot, 0, at.head, false));
    for (size_t axis = 0; axis < axes; axis++) {
        dual sum = gradient[robot * axes + axis];
        accumulate(&sum, by_head, look_up(group, side, robot, 1 + axis, at.head, false));
        accumulate(&sum, by_tail, look_up(group, side, robot, 1 + axis, at.tail, true));
        gradient[robot * axes + axis] = sum;
    }
}

/* One robot given a hypothesis: it reads 0, reads 1 or (with radix 3) is known to have failed. */
struct chances {
    dual of[3];
    dual trigger, survival;
};

INLINE void find_chances(const struct pass *pass, struct shape shape, size_t robot, struct lanes at,
                         struct chances *chances)
{
    chances->of[0] = quiet(pass->group, pass->side, robot, at);
    chances->of[1] = complement(chances->of[0]);
    if (!shape.linked)
        return;
    chances->trigger = chances->of[1];
    chances->survival = quiet(pass->group, &pass->group->hazards, robot, at);
    chances->of[1] = multiply(chances->survival, chances->trigger);
    chances->of[2] = complement(chances->survival);
    chances->of[0] =
        shape.radix == 3 ? multiply(chances->survival, chances->of[0]) : complement(chances->of[1]);
}

/* Given a hypothesis the robots are independent. Writes the weighted distributions of the first
 * 0, 1, ... robots one after another, and returns the last, which lacks only the last robot. */
INLINE dual *expand(const struct pass *pass, struct shape shape, struct lanes at,
                    struct chances *chances, dual *level, size_t *length)
{
    UNROLLED for (size_t robot = 0; robot < shape.robots; robot++)
        find_chances(pass, shape, robot, at, &chances[robot]);
    level[0] = constant(at.weight);
    *length = 1;
    UNROLLED for (size_t robot = 0; robot + 1 < shape.robots; robot++)
    {
        for (size_t digit = 0; digit < shape.radix; digit++) {
            const dual chance = chances[robot].of[digit];
            for (size_t i = 0; i < *length; i++)
                level[(1 + digit) * *length + i] = multiply(level[i], chance);
        }
        level += *length;
        *length *= shape.radix;
    }
    return level;
}

INLINE void product_forward(const struct pass *pass, struct shape shape, struct lanes at,
                            dual *restrict sums, dual *restrict scratch)
{
    struct chances chances[MAX_GROUP];
    size_t length;
    const dual *level = expand(pass, shape, at, chances, scratch, &length);
    for (size_t digit = 0; digit < shape.radix; digit++) {
        const dual chance = chances[shape.robots - 1].of[digit];
        for (size_t i = 0; i < length; i++)
            accumulate(&sums[digit * length + i], level[i], chance);
    }
}

/* The conditional entropy splits by robot: adds Σ π log π to `sum`, and its derivatives to `by`. */
INLINE void add_entropy(struct shape shape, const struct chances *chances, vec weight, dual share,
                        dual *sum, dual by[3])
{
    dual logs[3];
    for (size_t digit = 0; digit < shape.radix; digit++) {
        logs[digit] = scale(logarithm(chances->of[digit]), weight);
        accumulate(sum, chances->of[digit], logs[digit]);
        accumulate(&by[digit], share, subtract(logs[digit], logs[0]));
    }
}

INLINE void product_backward(const struct pass *pass, struct shape shape, struct lanes at,
                             dual *restrict sums, dual *restrict scratch)
{
    struct chances chances[MAX_GROUP];
    size_t length;
    dual *level = expand(pass, shape, at, chances, scratch, &length), *folded = level + length;
    const dual *adjoint = pass->adjoint;
    dual *gradient = gradient_in(sums, shape.robots);
    UNROLLED for (size_t robot = shape.robots; robot--;
                  adjoint = folded, length /= shape.radix, level -= length)
    {
        // by[digit] is the derivative for moving probability from digit 0 to that digit
        const struct chances *own = &chances[robot];
        const dual zero = constant(vec_all(0));
        dual by[3] = {zero, zero, zero};
        for (size_t i = 0; i < length; i++) {
            dual sum = adjoint[i];
            for (size_t digit = 1; digit < shape.radix; digit++) {
                const dual gain = subtract(adjoint[digit * length + i], adjoint[i]);
                accumulate(&by[digit], level[i], gain);
                accumulate(&sum, own->of[digit], gain);
            }
            folded[i] = sum;
        }
        if (pass->alive)
            add_entropy(shape, own, at.weight, pass->alive[robot], &sums[robot], by);
        if (shape.linked) {
            pull(pass->group, &pass->group->hazards, shape.axes, robot, at,
                 subtract(multiply(by[1], own->trigger), by[2]), gradient);
            by[1] = multiply(by[1], own->survival);
        }
        pull(pass->group, pass->side, shape.axes, robot, at, subtract(zero, by[1]), gradient);
    }
}

/* The lower index of the `pair`th pair of outcomes that differ in one robot. */
INLINE size_t pair_index(size_t pair, size_t robot)
{
    return pair + (pair >> robot << robot);
}

/* P(y|s), from w(u) through one stage per robot: a failed robot reads 0. Nothing cancels.
 * `tape`, if any, keeps what the backward pass needs. */
INLINE void butterfly(const struct pass *pass, size_t robots, struct lanes at, dual *triggers,
                      dual *outcomes, dual *tape)
{
    const size_t half = (size_t)1 << (robots - 1);
    const dual *from = pass->survivors;
    UNROLLED for (size_t robot = 0; robot < robots; robot++, from = outcomes)
    {
        const dual silence = quiet(pass->group, pass->side, robot, at),
                   trigger = complement(silence);
        triggers[robot] = trigger;
        for (size_t pair = 0; pair < half; pair++) {
            const size_t low = pair_index(pair, robot), high = low + ((size_t)1 << robot);
            const dual alive = from[low];
            dual reads_zero = from[high];
            accumulate(&reads_zero, alive, silence);
            outcomes[low] = reads_zero;
            outcomes[high] = multiply(alive, trigger);
            if (tape)
                tape[robot * half + pair] = alive;
        }
    }
}

INLINE void readings_forward(const struct pass *pass, struct shape shape, struct lanes at,
                             dual *restrict sums, dual *restrict scratch)
{
    dual triggers[MAX_GROUP];
    butterfly(pass, shape.robots, at, triggers, scratch, NULL);
    for (size_t y = 0; y < (size_t)1 << shape.robots; y++)
        sums[y] = add(sums[y], scale(scratch[y], at.weight));
}

/* The adjoint is 1 / P(y). Sums the information as the first term, and its derivative by w(u). */
INLINE void readings_backward(const struct pass *pass, struct shape shape, struct lanes at,
                              dual *restrict sums, dual *restrict scratch)
{
    const size_t count = (size_t)1 << shape.robots, half = count / 2;
    dual triggers[MAX_GROUP], *outcomes = scratch, *tape = scratch + count;
    butterfly(pass, shape.robots, at, triggers, outcomes, tape);
    for (size_t y = 0; y < count; y++) { // eq. 13
        const dual ratio = scale(logarithm(multiply(outcomes[y], pass->adjoint[y])), at.weight);
        accumulate(&sums[0], outcomes[y], ratio);
        outcomes[y] = ratio;
    }
    UNROLLED for (size_t robot = shape.robots; robot--;)
    {
        dual by_quiet = constant(vec_all(0));
        for (size_t pair = 0; pair < half; pair++) {
            const size_t low = pair_index(pair, robot), high = low + ((size_t)1 << robot);
            const dual loss = subtract(outcomes[low], outcomes[high]);
            accumulate(&by_quiet, tape[robot * half + pair], loss);
            outcomes[high] = outcomes[low];
            outcomes[low] = subtract(outcomes[low], multiply(triggers[robot], loss));
        }
        pull(pass->group, pass->side, shape.axes, robot, at, by_quiet,
             gradient_in(sums, shape.robots));
    }
    dual *by_survivors = rest_in(sums, shape.robots);
    for (size_t u = 0; u < count; u++)
        by_survivors[u] = add(by_survivors[u], outcomes[u]);
}

#endif
