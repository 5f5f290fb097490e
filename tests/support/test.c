#include "support/test.h"

#include <ftw.h>

migrad_error error;

static TCase *tests;
static char folder[] = "/tmp/migrad-test-XXXXXX";

void register_test(const TTest *test, int runs)
{
    if (!tests)
        tests = tcase_create("all");
    tcase_add_loop_test(tests, test, 0, runs);
}

void expect_status(migrad_status got, migrad_status wanted, const char *words, const char *file,
                   int line)
{
    if (got != wanted || !strstr(error.message, words))
        ck_abort_msg("%s:%d: status %d, wanted %d with '%s': %s", file, line, got, wanted, words,
                     error.message);
}

void expect_near(double got, double wanted, double tolerance, const char *what, const char *file,
                 int line)
{
    if (!(fabs(got - wanted) <= tolerance))
        ck_abort_msg("%s:%d: %s is %.15g, wanted %.15g within %g", file, line, what, got, wanted,
                     tolerance);
}

bool same_bytes(const void *a, const void *b, size_t size)
{
    return !size || memcmp(a, b, size) == 0;
}

double relative_error(const double *got, const double *wanted, size_t count)
{
    double largest = 1e-300, worst = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(wanted[i]));
        worst = isfinite(got[i]) ? fmax(worst, fabs(got[i] - wanted[i])) : INFINITY;
    }
    return worst / largest;
}

const char *scratch_path(const char *name)
{
    static char paths[16][256];
    static size_t next;
    char *path = paths[next++ % LENGTH(paths)];
    snprintf(path, sizeof *paths, "%s/%s", folder, name);
    return path;
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    TRUE(file && fputs(contents, file) >= 0 && fclose(file) == 0);
    return path;
}

const char *file_text(const char *path)
{
    static char *contents;
    static size_t room;
    FILE *file = fopen(path, "rb");
    if (!file)
        ck_abort_msg("cannot read %s", path);
    const bool is_empty = getdelim(&contents, &room, 0, file) < 0;
    fclose(file);
    return is_empty ? "" : contents;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    (void)facts, (void)type, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    if (argc < 1 || !mkdtemp(folder))
        return 1;
    Suite *suite = suite_create(basename(argv[0]));
    tcase_set_timeout(tests, 300);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failed != 0;
}
