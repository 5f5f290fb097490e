/* Vectors stored state by state, so that a sparse belief reads only the rows that it needs. */
#ifndef MIGRAD_POMDP_SHEET_H
#define MIGRAD_POMDP_SHEET_H

#include "core/dispatch.h"
#include "pomdp/model.h"

enum { SHEET_PAD = 8 };

/* Fills each row up to a multiple of SHEET_PAD, and never wins. */
static const double NO_VECTOR = -1e200;

struct sheet {
    double *values; // [state * stride + vector]
    size_t stride, count;
};

/* An odd number of cache lines, so that the rows do not share cache sets. */
static inline size_t sheet_stride(size_t count)
{
    return SHEET_PAD * ((count + SHEET_PAD - 1) / SHEET_PAD | 1);
}

/* There must be room. */
static inline void sheet_append(struct sheet *sheet, const double *vector, size_t states)
{
    for (size_t state = 0; state < states; state++) {
        double *row = sheet->values + state * sheet->stride;
        for (size_t pad = 0; sheet->count % SHEET_PAD == 0 && pad < SHEET_PAD; pad++)
            row[sheet->count + pad] = NO_VECTOR;
        row[sheet->count] = vector[state];
    }
    sheet->count++;
}

static inline void sheet_copy_out(const struct sheet *sheet, size_t vector, double *values,
                                  size_t states)
{
    for (size_t state = 0; state < states; state++)
        values[state] = sheet->values[state * sheet->stride + vector];
}

static inline double sheet_value(const struct sheet *sheet, size_t vector, struct sparse belief)
{
    double sum = 0;
    for (size_t i = 0; i < belief.count; i++)
        sum += belief.value[i] * sheet->values[belief.index[i] * sheet->stride + vector];
    return sum;
}

struct choice {
    size_t vector;
    double value;
};

/* The first vector with the largest value at a belief. A belief with no `index` is dense. */
typedef struct choice best_function(const struct sheet *sheet, struct sparse belief);
SIMD_DECLARE(best_function, migrad_sheet_best);

#endif
