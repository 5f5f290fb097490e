/* Rows of the table of operations, and the plain costs that their floors are made of. */
#ifndef MIGRAD_BENCH_ROWS_H
#define MIGRAD_BENCH_ROWS_H

#include "bench.h"

#include <math.h>

/* Seconds for one of each, on this machine. */
struct costs {
    double exponential, multiply, parse, print;
};

static inline struct costs measure_costs(void)
{
    enum { COUNT = 1 << 20, TEXTS = 1 << 14 };
    static double values[COUNT];
    static char texts[TEXTS][32];
    volatile double sink;
    struct costs costs;
    TIME(costs.exponential, 5, for (int i = 0; i < COUNT; i++) values[i] = exp(-1e-6 * i));
    TIME(costs.multiply, 5, for (int i = 0; i < COUNT; i++) values[i] *= 0.999);
    TIME(costs.print, 5,
         for (int i = 0; i < TEXTS; i++) snprintf(texts[i], 32, "%.17g", values[i]));
    TIME(costs.parse, 5, for (int i = 0; i < TEXTS; i++) sink = strtod(texts[i], NULL));
    (void)sink;
    return (struct costs){costs.exponential / COUNT, costs.multiply / COUNT, costs.parse / TEXTS,
                          costs.print / TEXTS};
}

/* One line of JSON. The floor is `count` of `unit`, at `each` seconds. */
static inline void print_row(const char *name, double seconds, double count, const char *unit,
                             double each)
{
    printf("[\"%s\", %g, %g, %g, \"%s\", %g]\n", name, seconds, bytes_held(), count, unit, each);
}

#endif
