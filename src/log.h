/* Logs of readings. */
#ifndef MIGRAD_LOG_H
#define MIGRAD_LOG_H

#include "scenario.h"

struct log_entry {
    migrad_reading reading; // `robot` counts the names in the order that they appear
    double interval;        // the seconds that it stands for, or 0 if that is not known
    size_t line;
};

void read_log(const char *path, const struct scenario *scenario,
              void (*take)(const struct log_entry *entry, void *context), void *context);

void write_log_header(FILE *stream, const struct scenario *scenario);
void write_log_row(FILE *stream, const struct scenario *scenario, const migrad_reading *reading);

#endif
