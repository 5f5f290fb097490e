/* The tables of the corpus. */
#ifndef MIGRAD_TEST_CORPUS_H
#define MIGRAD_TEST_CORPUS_H

#include "support/test.h"

/* The path of a file in the corpus, which lasts until the next call. */
#define CORPUS(format, ...) \
    (snprintf(corpus_path, sizeof corpus_path, "%s/" format, getenv("CORPUS"), __VA_ARGS__), \
     corpus_path)
static char corpus_path[512];

/* Splits a row of a TSV file, counted from 0 after the header. False past the end. */
static inline bool corpus_row(const char *name, int number, char *cells[20])
{
    static char line[1024];
    FILE *file = fopen(CORPUS("%s", name), "r");
    bool found = file;
    for (int i = -1; found && i <= number; i++)
        found = fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    char *rest = line;
    for (int i = 0; i < 20; i++)
        cells[i] = strsep(&rest, "\t\n");
    return found;
}

#endif
