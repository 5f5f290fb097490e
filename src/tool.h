/* What every part of the tool needs: ending on an error, memory that cannot fail, and a clock. */
#ifndef MIGRAD_TOOL_H
#define MIGRAD_TOOL_H

#include <migrad/migrad.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAD_INPUT = 1, BAD_USAGE = 2 };

#define LENGTH(array) (sizeof(array) / sizeof *(array))

__attribute__((format(printf, 2, 3), noreturn)) void quit(int status, const char *format, ...);

/* Quits with the library's message unless the call succeeds. The call passes `&failure`. */
#define MUST(call) \
    do { \
        migrad_error failure; \
        if ((call) != MIGRAD_OK) \
            quit(BAD_INPUT, "%s", failure.message); \
    } while (0)

/* Zeroed memory, and a formatted string, that last until the tool ends. One thread only. */
__attribute__((returns_nonnull)) void *keep(size_t count, size_t size);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text(const char *format, ...);

/* realloc() that quits if memory runs out. */
__attribute__((returns_nonnull)) void *resize(void *array, size_t count, size_t size);

/* The index of `word` in a NULL-ended list, in any letter case, or -1. */
int find_word(const char *word, const char *const *words);

/* "a, b or c", leaving out empty words. */
const char *list_words(const char *const *words);

/* "1 robot", "2 robots". */
const char *counted(uint64_t count, const char *noun);

bool has_extension(const char *path, const char *extension);

double seconds_now(void);

/* A line of progress on standard error, if that is a terminal. "" clears it. */
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);

#endif
