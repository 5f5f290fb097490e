/* What the benchmark programs share. They print JSON for bench.py. */
#ifndef MIGRAD_BENCH_H
#define MIGRAD_BENCH_H

#include <migrad/migrad.h>

#include <malloc.h>
#include <stdlib.h>
#include <time.h>

/* Calls pass `&error`. */
static migrad_error error;

static inline void must(migrad_status status)
{
    if (status != MIGRAD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double bytes_held(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static inline int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sets `result` to the median seconds of `runs` runs of the statement. */
#define TIME(result, runs, ...) \
    do { \
        double times[runs]; \
        for (int run = 0; run < (runs); run++) { \
            times[run] = now(); \
            __VA_ARGS__; \
            times[run] = now() - times[run]; \
        } \
        qsort(times, runs, sizeof *times, by_size); \
        (result) = times[(runs) / 2]; \
    } while (0)

#endif
