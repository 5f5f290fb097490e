/* Vectors stored state by state, so that a sparse belief reads only the rows that it needs. */
#ifndef MIGRAD_POMDP_ALPHA_MATRIX_H
#define MIGRAD_POMDP_ALPHA_MATRIX_H

#include "core/dispatch.h"
#include "pomdp/model.h"

enum { MATRIX_PAD = 8 };

/* Fills each row up to a multiple of MATRIX_PAD, and never wins. */
static const double NO_VECTOR = -1e200;

struct alpha_matrix {
    double *values; // [state * stride + vector]
    size_t stride, count;
    const uint32_t *rows; // each state's, if it spans only some states; else NULL
};

static inline double *matrix_row(const struct alpha_matrix *matrix, size_t state)
{
    return matrix->values + (matrix->rows ? matrix->rows[state] : state) * matrix->stride;
}

/* An odd number of cache lines, so that the rows do not share cache sets. */
static inline size_t matrix_stride(size_t count)
{
    return MATRIX_PAD * ((count + MATRIX_PAD - 1) / MATRIX_PAD | 1);
}

/* There must be room. */
static inline void matrix_append(struct alpha_matrix *matrix, const double *vector, size_t states)
{
    for (size_t state = 0; state < states; state++) {
        double *row = matrix->values + state * matrix->stride;
        for (size_t pad = 0; matrix->count % MATRIX_PAD == 0 && pad < MATRIX_PAD; pad++)
            row[matrix->count + pad] = NO_VECTOR;
        row[matrix->count] = vector[state];
    }
    matrix->count++;
}

static inline void matrix_copy_out(const struct alpha_matrix *matrix, size_t vector, double *values,
                                   size_t states)
{
    for (size_t state = 0; state < states; state++)
        values[state] = matrix->values[state * matrix->stride + vector];
}

static inline double matrix_value(const struct alpha_matrix *matrix, size_t vector,
                                  struct sparse belief)
{
    double sum = 0;
    for (size_t i = 0; i < belief.count; i++)
        sum += belief.value[i] * matrix_row(matrix, belief.index[i])[vector];
    return sum;
}

struct choice {
    size_t vector;
    double value;
};

/* The first vector with the largest value at a belief. A belief with no `index` is dense. */
typedef struct choice best_function(const struct alpha_matrix *matrix, struct sparse belief);
SIMD_DECLARE(best_function, migrad_matrix_best);

#endif
