/* The envelope round an archive: docs/formats.md describes it. */
#ifndef MIGRAD_CORE_CHECKPOINT_H
#define MIGRAD_CORE_CHECKPOINT_H

#include "core/archive.h"

enum checkpoint_kind { CHECKPOINT_BELIEF = 1, CHECKPOINT_MISSION = 2 };

struct subject {
    enum checkpoint_kind kind;
    uint64_t fingerprint; // of the options that it was created with
    void (*archive)(void *object, struct archive *archive);
    void *object;
};

/* Changing any one word of the input changes the result. */
uint64_t migrad_checksum(uint64_t sum, const void *bytes, size_t size);

/* For fingerprints. Rounded, so that the last bits of another processor do not matter. */
uint64_t migrad_checksum_numbers(uint64_t sum, const double *numbers, size_t count);

migrad_status migrad_checkpoint_write(const struct subject *subject, migrad_checkpoint *checkpoint,
                                      migrad_error *error);

/* The object is fresh, and after a failure is fit only to be destroyed. */
migrad_status migrad_checkpoint_read(const struct subject *subject,
                                     const migrad_checkpoint *checkpoint, migrad_error *error);

#endif
