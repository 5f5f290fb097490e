#include "core/vector.h"

#include "core/simd.h"

#include <sleef.h>

enum function { EXP, LOG, LOG1P };

INLINE vec call(enum function function, vec value)
{
    return function == EXP ? vec_exp(value) : function == LOG ? vec_log(value) : vec_log1p(value);
}

INLINE void apply(enum function function, double *values, size_t count)
{
    size_t done = 0;
    for (; done + LANES <= count; done += LANES)
        vec_store(values + done, call(function, vec_load(values + done)));
    if (done < count) {
        vec rest = {0};
        for (size_t i = done; i < count; i++)
            rest[i - done] = values[i];
        rest = call(function, rest);
        for (size_t i = done; i < count; i++)
            values[i] = rest[i - done];
    }
}

static void exp_all(double *values, size_t count)
{
    apply(EXP, values, count);
}

static void log_all(double *values, size_t count)
{
    apply(LOG, values, count);
}

static void log1p_all(double *values, size_t count)
{
    apply(LOG1P, values, count);
}

static void affine(double *values, size_t count, double base, double scale)
{
    for (size_t i = 0; i < count; i++)
        values[i] = base + scale * values[i];
}

const struct vector_math SIMD_NAME(migrad_vector_math) = {exp_all, log_all, log1p_all, affine};
