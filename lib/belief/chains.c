#include "belief/chains.h"

#include <string.h>

bool migrad_chains_reserve(struct chains *chains, size_t more)
{
    for (struct chain *chain = chains->all; chain < chains->all + chains->count; chain++) {
        if (chain->count + more > chain->points.capacity &&
            !RESERVE(chain->points, 2 * (chain->count + more)))
            return false;
    }
    return true;
}

static uint32_t *head_of(const struct chains *chains, size_t chain, const double at[3])
{
    return &chains->heads[grid_cell(&chains->tiles, at) * chains->count + chain];
}

void migrad_chains_add(const struct chains *chains, size_t chain, const double at[3],
                       double support)
{
    struct chain *own = &chains->all[chain];
    const uint32_t slot = own->free ? own->free : (uint32_t)++own->points.count;
    uint32_t *head = head_of(chains, chain, at);
    own->free = own->free ? own->points.at[slot - 1].next : 0;
    own->points.at[slot - 1] = (struct point){{at[0], at[1], at[2]}, (float)support, *head};
    own->count++;
    *head = slot;
}

void migrad_chains_remove(const struct chains *chains, size_t chain, struct point *point)
{
    struct chain *own = &chains->all[chain];
    uint32_t *link = head_of(chains, chain, point->at);
    while (&own->points.at[*link - 1] != point)
        link = &own->points.at[*link - 1].next;
    const uint32_t slot = *link;
    *link = point->next;
    point->next = own->free;

    own->free = slot;
    own->count--;
}

/* Tile by tile, each list from its far end, so that adding the points in turn restores the order.
 */
static void write_list(const struct chain *chain, uint32_t slot, struct archive *archive)
{
    size_t length = 0;
    for (uint32_t next = slot; next; next = chain->points.at[next - 1].next)
        length++;
    while (length--) {
        uint32_t next = slot;
        for (size_t i = 0; i < length; i++)
            next = chain->points.at[next - 1].next;
        ARCHIVE(archive, chain->points.at[next - 1].at);
        ARCHIVE(archive, chain->points.at[next - 1].support);
    }
}

static void read_chain(struct chains *chains, size_t chain, size_t count, struct archive *archive)
{
    struct chain *own = &chains->all[chain];
    own->points.count = own->count = own->free = 0;
    if (!RESERVE(own->points, count))
        archive->status = MIGRAD_ERR_MEMORY;
    for (struct point point = {0}; count--;) {
        ARCHIVE(archive, point.at);
        ARCHIVE(archive, point.support);
        const struct grid *tiles = &chains->tiles;
        bool is_sound = point.support >= 0;
        for (int axis = 0; axis < 3; axis++)
            is_sound &= fabs(point.at[axis] - tiles->min[axis]) <=
                        tiles->side[axis] * (double)(tiles->cells[axis] + 1);
        if (migrad_archive_require(archive, is_sound))
            migrad_chains_add(chains, chain, point.at, point.support);
    }
}

void migrad_chains_archive(struct chains *chains, struct archive *archive)
{
    if (archive->reading)
        memset(chains->heads, 0, chains->tiles.count * chains->count * sizeof *chains->heads);
    for (size_t chain = 0; chain < chains->count; chain++) {
        size_t count = chains->all[chain].count;
        if (migrad_archive_count(archive, &count, 3 * sizeof(double)) && archive->reading)
            read_chain(chains, chain, count, archive);
        for (size_t tile = 0; !archive->reading && tile < chains->tiles.count; tile++)
            write_list(&chains->all[chain], chains->heads[tile * chains->count + chain], archive);
    }
}

void migrad_chains_free(struct chains *chains)
{
    for (size_t chain = 0; chains->all && chain < chains->count; chain++)
        free(chains->all[chain].points.at);
}
