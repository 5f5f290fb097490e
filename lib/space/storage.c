#include "space/storage.h"

#include "core/scalar.h"

/* All that a space is made from. Of its map, only which pixels are free matters. */
struct description {
    migrad_space_options options;
    uint64_t fingerprint;
    LIST(double) fence;
    LIST(migrad_zone) keep_out;
    LIST(double) keep_out_corners; // of one polygon after another
    LIST(uint8_t) free;            // a bit for each pixel
};

static void archive_description(struct description *description, struct archive *archive)
{
    migrad_space_options *options = &description->options;
    ARCHIVE_FIELD(archive, "fingerprint", description->fingerprint);
    ARCHIVE_FIELD(archive, "min", options->min);
    ARCHIVE_FIELD(archive, "max", options->max);
    ARCHIVE_FIELD(archive, "robot_radius", options->robot_radius);
    ARCHIVE_LIST(archive, "fence", description->fence);
    ARCHIVE_FIRST_COLUMN(archive, "keep_out_counts", description->keep_out, corner_count);
    ARCHIVE_LIST(archive, "keep_out", description->keep_out_corners);
    ARCHIVE_FIELD(archive, "width", options->width);
    ARCHIVE_FIELD(archive, "height", options->height);
    ARCHIVE_FIELD(archive, "resolution", options->resolution);
    ARCHIVE_FIELD(archive, "origin", options->origin);
    ARCHIVE_FIELD(archive, "yaw", options->yaw);
    ARCHIVE_LIST(archive, "free", description->free);
}

/* False if memory runs out. */
static bool gather_corners(struct description *description)
{
    for (size_t i = 0; i < description->keep_out.count; i++) {
        const migrad_zone *zone = &description->keep_out.at[i];
        for (size_t number = 0; number < 2 * zone->corner_count; number++) {
            if (!APPEND(description->keep_out_corners, zone->corners[number]))
                return false;
        }
    }
    return true;
}

/* Points each keep-out polygon at its corners. False if their numbers do not agree. */
static bool share_out_corners(const struct description *description)
{
    size_t used = 0;
    for (size_t i = 0; i < description->keep_out.count; i++) {
        migrad_zone *zone = &description->keep_out.at[i];
        if (!zone->corner_count ||
            zone->corner_count > (description->keep_out_corners.count - used) / 2)
            return false;
        zone->size = sizeof *zone;
        zone->corners = description->keep_out_corners.at + used;
        used += 2 * zone->corner_count;
    }
    return used == description->keep_out_corners.count;
}

void migrad_space_write(const migrad_space *space, struct archive *archive)
{
    const size_t pixels = space->floor.free ? space->floor.width * space->floor.height : 0;
    struct description description = {
        space->given,
        space->fingerprint,
        {(double *)space->given.fence, 2 * space->given.fence_count},
        {(migrad_zone *)space->given.keep_out, space->given.keep_out_count}};
    if (archive_has_room(archive, gather_corners(&description) &&
                                      RESIZE(description.free, divide_up(pixels, 8)))) {
        for (size_t byte = 0; byte < description.free.count; byte++) {
            unsigned bits = 0;
            for (size_t pixel = 8 * byte; pixel < MIN(8 * byte + 8, pixels); pixel++)
                bits |= (unsigned)(space->floor.free[pixel] != 0) << pixel % 8;
            description.free.at[byte] = (uint8_t)bits;
        }
        archive_description(&description, archive);
    }
    free(description.keep_out_corners.at);
    free(description.free.at);
}

static migrad_space *create(const struct description *description, struct archive *archive)
{
    migrad_space_options options = description->options;
    const size_t pixels = description->free.count ? (size_t)options.width * options.height : 0;
    if (!archive_require(archive, description->free.count == divide_up(pixels, 8) &&
                                      share_out_corners(description)))
        return NULL;
    int8_t *occupancy = pixels ? malloc(pixels) : NULL;
    if (!archive_has_room(archive, occupancy || !pixels))
        return NULL;
    for (size_t pixel = 0; pixel < pixels; pixel++)
        occupancy[pixel] = description->free.at[pixel / 8] >> pixel % 8 & 1 ? 0 : OCCUPIED;
    options.size = sizeof options;
    options.occupancy = occupancy;
    options.fence = description->fence.at;
    options.fence_count = description->fence.count / 2;
    options.keep_out = description->keep_out.at;
    options.keep_out_count = description->keep_out.count;
    migrad_space *space = NULL;
    archive_has_room(archive, migrad_space_create(&options, &space, NULL) != MIGRAD_ERR_MEMORY);
    free(occupancy);
    if (archive_require(archive, space && space->fingerprint == description->fingerprint))
        return space;
    migrad_space_destroy(space);
    return NULL;
}

/* Other threads may be restoring onto the same owner. */
static void hand_over(migrad_space *space, migrad_space *owner)
{
    migrad_space *next = atomic_load(&owner->restored);
    do
        atomic_store(&space->restored, next);
    while (!atomic_compare_exchange_weak(&owner->restored, &next, space));
}

const migrad_space *migrad_space_read(const migrad_space *owner, struct archive *archive)
{
    struct description description = {0};
    archive_description(&description, archive);
    const migrad_space *known = owner;
    while (known && known->fingerprint != description.fingerprint)
        known = atomic_load(&known->restored);
    migrad_space *made = known ? NULL : create(&description, archive);
    if (made)
        hand_over(made, (migrad_space *)owner);
    free(description.fence.at);
    free(description.keep_out.at);
    free(description.keep_out_corners.at);
    free(description.free.at);
    return archive->status != MIGRAD_OK ? NULL : known ? known : made;
}
