#include "core/archive.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(size_t) == 8,
               "archives hold little-endian numbers and 64-bit lengths");

bool migrad_archive_require(struct archive *archive, bool sound)
{
    if (!sound && archive->status == MIGRAD_OK)
        archive->status = MIGRAD_ERR_FORMAT;
    return archive->status == MIGRAD_OK;
}

void migrad_archive_bytes(struct archive *archive, void *bytes, size_t size)
{
    if (archive->status != MIGRAD_OK || !size)
        return;
    if (archive->reading) {
        if (migrad_archive_require(archive, size <= (size_t)(archive->end - archive->next))) {
            memcpy(bytes, archive->next, size);
            archive->next += size;
        }
    } else if (RESERVE(archive->written, archive->written.count + size)) {
        memcpy(archive->written.at + archive->written.count, bytes, size);
        archive->written.count += size;
    } else {
        archive->status = MIGRAD_ERR_MEMORY;
    }
}

bool migrad_archive_count(struct archive *archive, size_t *count, size_t item_size)
{
    ARCHIVE(archive, *count);
    return migrad_archive_require(
        archive, !archive->reading || *count <= (size_t)(archive->end - archive->next) / item_size);
}
