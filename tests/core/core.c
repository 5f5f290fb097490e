#include "core/dispatch.h"
#include "core/file.h"
#include "core/heap.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/status.h"
#include "core/vector.h"
#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(older_and_newer_structs_are_adopted)
{
    uint64_t ours[3], older[2] = {16, 7}, newer[4] = {32, 7, 8, 0};
    OK(migrad_adopt(ours, sizeof ours, older, "options", &error));
    TRUE(ours[1] == 7 && ours[2] == 0);
    OK(migrad_adopt(ours, sizeof ours, newer, "options", &error));
    TRUE(ours[2] == 8);
    newer[3] = 1;
    REFUSED(migrad_adopt(ours, sizeof ours, newer, "options", &error), "lacks");
    older[0] = 0;
    REFUSED(migrad_adopt(ours, sizeof ours, older, "options", &error), "set `size`");
}

TEST_EACH(vector_functions_match_libm, 3)
{
    migrad_isa isa = (migrad_isa)(1 + _i);
    if (!migrad_isa_available(isa)) {
        REFUSED(migrad_isa_resolve(&isa, &error), "lacks");
        return;
    }
    double powers[19], logs[19];
    for (int i = 0; i < 19; i++)
        powers[i] = logs[i] = -0.05 * i;
    SIMD_PICK(isa, migrad_vector_math)->exp(powers, 19);
    SIMD_PICK(isa, migrad_vector_math)->log1p(logs, 19);
    for (int i = 0; i < 19; i++) {
        NEAR(powers[i], exp(-0.05 * i), 1e-15);
        NEAR(logs[i], log1p(-0.05 * i), 1e-15);
    }
}

TEST(random_streams_have_the_right_moments_and_differ_by_name)
{
    struct random random = random_stream(1, RANDOM_TESTS, 0, 0),
                  other = random_stream(1, RANDOM_TESTS, 1, 0);
    TRUE(random_bits(&random) != random_bits(&other));
    double uniform = 0, squares = 0;
    for (int i = 0; i < 100000; i++) {
        uniform += random_uniform(&random);
        squares += pow(random_normal(&random), 2);
    }
    NEAR(uniform / 100000, 0.5, 0.004);
    NEAR(squares / 100000, 1, 0.02);
}

TEST(heap_sorts)
{
    struct ranked items[101];
    for (uint64_t i = 0; i < 101; i++)
        items[i] = (struct ranked){(double)(i * 37 % 101), i * 37 % 101};
    sort_descending(items, 101);
    for (uint64_t i = 0; i < 101; i++)
        TRUE(items[i].item == 100 - i);
}

TEST(a_pool_aligns_and_refuses_overflow)
{
    struct pool pool = {0};
    TRUE((uintptr_t)migrad_pool_take(&pool, 3, 1) % CACHE_LINE == 0);
    TRUE(!migrad_pool_take(&pool, SIZE_MAX / 4, 8) && pool.failed);
    migrad_pool_free(&pool);
}

static migrad_status write_text(FILE *stream, void *text, migrad_error *failure)
{
    fputs(text, stream);
    return strcmp(text, "half") ? MIGRAD_OK : REFUSE(failure, "gave up");
}

TEST(a_full_disk_leaves_the_old_file_whole)
{
    const char *path = scratch_file("full", "old");
    struct rlimit usual;
    TRUE(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    const migrad_status status = migrad_file_replace(path, write_text, "too long", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    FAILS(status, MIGRAD_ERR_IO, "cannot write");
    ck_assert_str_eq(file_text(path), "old");
}

TEST(a_file_is_replaced_whole_or_not_at_all)
{
    const char *path = scratch_file("old", "old"), *link = scratch_path("link");
    REFUSED(migrad_file_replace(path, write_text, "half", &error), "gave up");
    ck_assert_str_eq(file_text(path), "old");
    TRUE(symlink(path, link) == 0);
    OK(migrad_file_replace(link, write_text, "new", &error));
    ck_assert_str_eq(file_text(path), "new");
    FAILS(migrad_file_replace("/dev/full", write_text, "new", &error), MIGRAD_ERR_IO, "No space");
    FAILS(migrad_file_replace(scratch_path("no/such"), write_text, "new", &error), MIGRAD_ERR_IO,
          "no/such");
    char *bytes;
    size_t size;
    FAILS(migrad_file_read(path, 2, &bytes, &size, &error), MIGRAD_ERR_LIMIT, "limit");
}
