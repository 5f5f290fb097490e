/* An object's state as bytes. One function per object both writes and reads it, so the two agree.
 */
#ifndef MIGRAD_CORE_ARCHIVE_H
#define MIGRAD_CORE_ARCHIVE_H

#include "core/memory.h"

#include <migrad/core.h>

/* After the first failure, every operation does nothing. */
struct archive {
    bool reading;
    LIST(char) written;
    const char *next, *end; // what is left to read
    migrad_status status;
};

void migrad_archive_bytes(struct archive *archive, void *bytes, size_t size);

/* Transfers a length, and refuses one whose items could not be in what is left. */
bool migrad_archive_count(struct archive *archive, size_t *count, size_t item_size);

/* Marks the archive malformed unless `sound`; true if all is well so far. */
bool migrad_archive_require(struct archive *archive, bool sound);

#define ARCHIVE(archive, value) migrad_archive_bytes(archive, &(value), sizeof(value))
#define ARCHIVE_LIST(archive, list) \
    do { \
        size_t length = (list).count; \
        if (!migrad_archive_count(archive, &length, sizeof *(list).at)) \
            break; \
        if (RESIZE(list, length)) \
            migrad_archive_bytes(archive, (list).at, length * sizeof *(list).at); \
        else \
            (archive)->status = MIGRAD_ERR_MEMORY; \
    } while (0)

#endif
