/* Small arithmetic that C lacks. */
#ifndef MIGRAD_CORE_SCALAR_H
#define MIGRAD_CORE_SCALAR_H

#include <math.h>
#include <stddef.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline double clamp(double value, double low, double high)
{
    return value < low ? low : MIN(value, high);
}

static inline double square(double value)
{
    return value * value;
}

static inline double binary_entropy(double p)
{
    return p > 0 && p < 1 ? -p * log(p) - (1 - p) * log(1 - p) : 0;
}

static inline size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

static inline double distance_squared(const double a[3], const double b[3])
{
    return square(a[0] - b[0]) + square(a[1] - b[1]) + square(a[2] - b[2]);
}

static inline double distance(const double a[3], const double b[3])
{
    return sqrt(distance_squared(a, b));
}

#endif
