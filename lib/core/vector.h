/* Elementary functions over arrays, in place. */
#ifndef MIGRAD_CORE_VECTOR_H
#define MIGRAD_CORE_VECTOR_H

#include "core/dispatch.h"

struct vector_math {
    void (*exp)(double *values, size_t count);
    void (*log)(double *values, size_t count);
    void (*log1p)(double *values, size_t count);
    void (*affine)(double *values, size_t count, double base, double scale);
};

SIMD_DECLARE(const struct vector_math, migrad_vector_math);

#endif
