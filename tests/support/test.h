/* Check tests that register themselves, and assertions for statuses. */
#ifndef MIGRAD_TEST_H
#define MIGRAD_TEST_H

#include <check.h>
#include <math.h>
#include <migrad/core.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

void register_test(const TTest *test, int runs);

/* Runs the body for each `_i` below `runs`. */
#define TEST_EACH(name, runs) \
    static const TTest *name; \
    __attribute__((constructor)) static void register_##name(void) \
    { \
        register_test(name, runs); \
    } \
    START_TEST(name)
#define TEST(name) TEST_EACH(name, 1)

/* Calls under test pass `&error`. */
extern migrad_error error;
void expect_status(migrad_status got, migrad_status wanted, const char *words, const char *file,
                   int line);
#define OK(call) expect_status(call, MIGRAD_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define REFUSED(call, words) FAILS(call, MIGRAD_ERR_ARGUMENT, words)

void expect_near(double got, double wanted, double tolerance, const char *what, const char *file,
                 int line);
#define NEAR(got, wanted, tolerance) expect_near(got, wanted, tolerance, #got, __FILE__, __LINE__)
#define TRUE(condition) expect_near(!!(condition), 1, 0, #condition, __FILE__, __LINE__)
#define SAME(a, b, count) TRUE(same_bytes(a, b, (count) * sizeof *(a)))
bool same_bytes(const void *a, const void *b, size_t size);

/* The largest difference, as a share of the largest wanted entry. */
double relative_error(const double *got, const double *wanted, size_t count);

/* A path in a folder that is removed after the run, and a file there. Each lasts for 16 calls. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
/* Lasts until the next call. */
const char *file_text(const char *path);

#endif
