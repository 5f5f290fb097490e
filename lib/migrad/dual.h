/* Vectors of numbers that carry TANGENTS directional derivatives, which may be none. */
#ifndef MIGRAD_MIGRAD_DUAL_H
#define MIGRAD_MIGRAD_DUAL_H

#include "core/simd.h"

#include <sleef.h>

enum { PARTS = 1 + TANGENTS };

typedef struct {
    vec part[PARTS]; // the value, then the tangents
} dual;

/* An outcome less likely than this adds nothing to the information or its derivatives. */
static const double IMPOSSIBLE = 1e-150;

INLINE dual constant(vec value)
{
    return (dual){{value}};
}

INLINE dual add(dual a, dual b)
{
    for (int i = 0; i < PARTS; i++)
        a.part[i] += b.part[i];
    return a;
}

INLINE dual subtract(dual a, dual b)
{
    for (int i = 0; i < PARTS; i++)
        a.part[i] -= b.part[i];
    return a;
}

INLINE dual complement(dual a)
{
    return subtract(constant(vec_all(1)), a);
}

INLINE dual scale(dual a, vec factor)
{
    for (int i = 0; i < PARTS; i++)
        a.part[i] *= factor;
    return a;
}

INLINE dual multiply(dual a, dual b)
{
    dual product = scale(a, b.part[0]);
    for (int i = 1; i < PARTS; i++)
        product.part[i] += a.part[0] * b.part[i];
    return product;
}

/* *sum += a b */
INLINE void accumulate(dual *sum, dual a, dual b)
{
    *sum = add(*sum, scale(a, b.part[0]));
    for (int i = 1; i < PARTS; i++)
        sum->part[i] += a.part[0] * b.part[i];
}

INLINE vec inverse_or_zero(vec value)
{
    const vec_mask possible = value > IMPOSSIBLE;
    return vec_select(possible, 1 / vec_select(possible, value, vec_all(1)), vec_all(0));
}

INLINE dual logarithm(dual a)
{
    const vec value = a.part[0];
    a = scale(a, inverse_or_zero(value));
    a.part[0] = vec_log(vec_select(value > IMPOSSIBLE, value, vec_all(1)));
    return a;
}

INLINE dual inverse(dual a)
{
    const vec value = inverse_or_zero(a.part[0]);
    a = scale(scale(a, value), -value);
    a.part[0] = value;
    return a;
}

#endif
