/* A roadmap on a floor plan. Each cell has a node for every separate piece of floor in it, so the
 * roadmap joins exactly what the pixels join, however narrow the door. */
#include "search/roadmap.h"

#include <string.h>

/* A node is in the open, up to this many pixels from a wall, and else near its cell's middle. */
enum { OPEN_ENOUGH = 4 };

static uint32_t cell_at(const struct roadmap *roadmap, uint32_t column, uint32_t row)
{
    double at[3] = {0, 0, roadmap->grid.min[2]};
    floor_centre_at(&roadmap->space->floor, column, row, at);
    return (uint32_t)grid_cell(&roadmap->grid, at);
}

/* Cuts open pixels where they enter another cell. Each stretch is its own piece at first. */
static bool add_stretches(struct roadmap *roadmap, uint32_t row, uint32_t start, uint32_t end)
{
    // most are as long as the one before, so the search for the last pixel starts there
    for (uint32_t length = 1; start < end; start += length) {
        const uint32_t cell = cell_at(roadmap, start, row);
        length = MIN(length, end - start);
        while (cell_at(roadmap, start + length - 1, row) != cell)
            length--;
        while (start + length < end && cell_at(roadmap, start + length, row) == cell)
            length++;
        const struct stretch stretch = {start, start + length, cell,
                                        (uint32_t)roadmap->stretches.count};
        if (!APPEND(roadmap->stretches, stretch))
            return false;
    }
    return true;
}

static bool cut_rows(struct roadmap *roadmap)
{
    const struct floor *floor = &roadmap->space->floor;
    for (uint32_t row = 0; row < floor->height; row++) {
        for (struct span open = {0};
             next_open(floor->drivable + row * floor->width, floor->width, &open);) {
            if (!add_stretches(roadmap, row, (uint32_t)open.start, (uint32_t)open.end))
                return false;
        }
        roadmap->row_starts[row + 1] = (uint32_t)roadmap->stretches.count;
    }
    return true;
}

/* Calls `join` for every two stretches that touch, until it fails. */
static bool each_pair(struct roadmap *roadmap, bool (*join)(struct roadmap *, uint32_t, uint32_t))
{
    const struct stretch *all = roadmap->stretches.at;
    const uint32_t *starts = roadmap->row_starts;
    bool goes_on = true;
    for (size_t row = 0; goes_on && row < roadmap->space->floor.height; row++) {
        for (uint32_t i = starts[row] + 1; i < starts[row + 1]; i++)
            goes_on &= all[i - 1].end < all[i].start || join(roadmap, i - 1, i);
        for (uint32_t below = starts[row - (row > 0)], i = starts[row];
             below < starts[row] && i < starts[row + 1];
             all[below].end < all[i].end ? below++ : i++) {
            if (all[below].start < all[i].end && all[i].start < all[below].end)
                goes_on &= join(roadmap, below, i);
        }
    }
    return goes_on;
}

static uint32_t first_of_piece(struct stretch *all, uint32_t i)
{
    while (all[i].piece != i)
        i = all[i].piece = all[all[i].piece].piece;
    return i;
}

static bool merge_in_cell(struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    struct stretch *all = roadmap->stretches.at;
    if (all[a].cell == all[b].cell) {
        a = first_of_piece(all, a);
        b = first_of_piece(all, b);
        all[MAX(a, b)].piece = MIN(a, b);
    }
    return true;
}

static bool add_piece(struct roadmap *roadmap, uint32_t cell)
{
    struct piece piece = {.merit = -INFINITY, .next = roadmap->cell_pieces[cell]};
    double middle[3];
    grid_centre(&roadmap->grid, cell, middle);
    floor_place(&roadmap->space->floor, middle, piece.middle);
    roadmap->cell_pieces[cell] = (uint32_t)roadmap->pieces.count + 1;
    return APPEND(roadmap->pieces, piece);
}

/* Looks for a better place for the piece's node, outwards from the middle. */
static void try_stretch(const struct floor *floor, struct stretch stretch, uint32_t row,
                        struct piece *piece)
{
    const uint32_t nearest = (uint32_t)clamp(piece->middle[0], stretch.start, stretch.end - 1);
    for (int64_t way = -1; way <= 1; way += 2) {
        for (int64_t column = nearest + (way > 0); column >= stretch.start && column < stretch.end;
             column += way) {
            const double away = sqrt(square((double)column + 0.5 - piece->middle[0]) +
                                     square(row + 0.5 - piece->middle[1]));
            if (2 * OPEN_ENOUGH - away <= piece->merit)
                break;
            const double merit =
                2 * MIN(floor->drivable[row * floor->width + (size_t)column], OPEN_ENOUGH) - away;
            if (merit > piece->merit) {
                piece->merit = merit;
                floor_centre_at(floor, (uint32_t)column, row, piece->at);
            }
        }
    }
}

/* A stretch that points at an earlier one takes its piece. */
static bool number_pieces(struct roadmap *roadmap)
{
    struct stretch *all = roadmap->stretches.at;
    for (uint32_t row = 0, i = 0; row < roadmap->space->floor.height; row++) {
        for (; i < roadmap->row_starts[row + 1]; i++) {
            if (all[i].piece == i && !add_piece(roadmap, all[i].cell))
                return false;
            all[i].piece =
                all[i].piece == i ? (uint32_t)roadmap->pieces.count - 1 : all[all[i].piece].piece;
            try_stretch(&roadmap->space->floor, all[i], row, &roadmap->pieces.at[all[i].piece]);
        }
    }
    return true;
}

static bool note_contact(struct roadmap *roadmap, uint32_t from, uint32_t to)
{
    struct piece *piece = &roadmap->pieces.at[from];
    if (!APPEND(roadmap->contacts, ((struct contact){to, piece->contacts})))
        return false;
    piece->contacts = (uint32_t)roadmap->contacts.count;
    return true;
}

static bool note_contacts(struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    a = roadmap->stretches.at[a].piece;
    b = roadmap->stretches.at[b].piece;
    return a == b || pieces_touch(roadmap, a, b) ||
           (note_contact(roadmap, a, b) && note_contact(roadmap, b, a));
}

bool migrad_pieces_find(struct roadmap *roadmap)
{
    const struct floor *floor = &roadmap->space->floor;
    TAKE(&roadmap->pool, roadmap->row_starts, floor->height + 1);
    TAKE(&roadmap->pool, roadmap->queue, floor->width * floor->height);
    TAKE(&roadmap->pool, roadmap->ways, floor->width * floor->height);
    return TAKE(&roadmap->pool, roadmap->cell_pieces,
                roadmap->grid.cells[0] * roadmap->grid.cells[1]) &&
           cut_rows(roadmap) && each_pair(roadmap, merge_in_cell) && number_pieces(roadmap) &&
           each_pair(roadmap, note_contacts);
}

uint32_t migrad_piece_at(const struct roadmap *roadmap, size_t pixel)
{
    const uint32_t width = (uint32_t)roadmap->space->floor.width, row = (uint32_t)pixel / width,
                   column = (uint32_t)pixel % width;
    const struct stretch *stretch = roadmap->stretches.at + roadmap->row_starts[row];
    for (uint32_t count = roadmap->row_starts[row + 1] - roadmap->row_starts[row]; count > 1;
         count -= count / 2)
        stretch += stretch[count / 2].start <= column ? count / 2 : 0;
    return stretch->piece;
}
