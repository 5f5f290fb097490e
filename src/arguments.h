/* The command line, read through a table of flags. */
#ifndef MIGRAD_ARGUMENTS_H
#define MIGRAD_ARGUMENTS_H

#include "tool.h"

struct word_list {
    const char **at;
    size_t count;
};

/* Exactly one destination is set. A table ends with a NULL name. */
struct flag {
    const char *name, *argument, *help; // a flag with no help is not listed
    bool *on;
    const char **text;
    uint64_t *count;
    double *amount; // finite and not negative
    int *choice;
    const char *const *choices;
    struct word_list *texts; // for a flag that may be repeated
};

struct command_line {
    const char *usage, *summary;
    size_t least, most;    // positional arguments
    const char **files;    // those arguments, NULL-ended
    bool ends_with_output; // the last of them is not an input
    bool json, timing;
    uint64_t threads;
    migrad_isa isa;
};

/* Quits on bad usage, and after --help. */
void read_arguments(int argc, char **argv, const struct flag *flags, struct command_line *line);

#endif
