/* A roadmap on a floor plan. Each cell has a node for every separate piece of floor in it, so the
 * roadmap joins exactly what the space's mesh joins, however narrow the door. */
#include "search/roadmap.h"

#include <string.h>

/* A node is in the open, up to this many pixels from a wall, and else near its cell's middle. */
enum { OPEN_ENOUGH = 4 };

static uint32_t cell_at(const struct roadmap *roadmap, uint32_t column, uint32_t row)
{
    double at[3] = {0, 0, roadmap->grid.min[2]};
    floor_centre_at(&roadmap->space->driving.mesh, column, row, at);
    return (uint32_t)grid_cell(&roadmap->grid, at);
}

/* Cuts a run where it enters another cell. Each stretch is its own piece at first. */
static bool add_stretches(struct roadmap *roadmap, uint32_t row, uint32_t start, uint32_t end)
{
    // most are as long as the one before, so the search for the last point starts there
    for (uint32_t length = 1; start < end; start += length) {
        const uint32_t cell = cell_at(roadmap, start, row);
        length = MIN(length, end - start);
        while (cell_at(roadmap, start + length - 1, row) != cell)
            length--;
        while (start + length < end && cell_at(roadmap, start + length, row) == cell)
            length++;
        const struct stretch stretch = {row, start, start + length, cell,
                                        (uint32_t)roadmap->stretches.count};
        if (!APPEND(roadmap->stretches, stretch))
            return false;
    }
    return true;
}

static bool cut_rows(struct roadmap *roadmap)
{
    const struct driving *driving = &roadmap->space->driving;
    for (uint32_t row = 0; row < driving->mesh.height; row++) {
        for (uint32_t i = driving->row_starts[row]; i < driving->row_starts[row + 1]; i++) {
            if (!add_stretches(roadmap, row, driving->runs.at[i].start, driving->runs.at[i].end))
                return false;
        }
        roadmap->row_starts[row + 1] = (uint32_t)roadmap->stretches.count;
    }
    return true;
}

/* Whether two stretches touch only at their corners, and no third one fills the gap beside them. */
static bool are_diagonal(const struct roadmap *roadmap, uint32_t left, uint32_t right)
{
    const struct stretch *all = roadmap->stretches.at;
    const bool left_goes_on =
        left + 1 < roadmap->row_starts[all[left].row + 1] && all[left + 1].start == all[left].end;
    const bool right_goes_on =
        right > roadmap->row_starts[all[right].row] && all[right - 1].end == all[right].start;
    return all[left].end == all[right].start && !left_goes_on && !right_goes_on;
}

static bool is_clear_across(const struct roadmap *roadmap, uint32_t left, uint32_t right)
{
    const struct stretch *a = &roadmap->stretches.at[left], *b = &roadmap->stretches.at[right];
    double from[3] = {0}, to[3] = {0};
    mesh_position(&roadmap->space->driving, (struct mesh_point){a->end - 1, a->row}, from);
    mesh_position(&roadmap->space->driving, (struct mesh_point){b->start, b->row}, to);
    return roadmap_is_clear(roadmap, from, to);
}

/* Whether a robot can step between two stretches in rows that are next to each other. */
static inline bool meet(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    const struct stretch *all = roadmap->stretches.at;
    const uint32_t left = all[a].start < all[b].start ? a : b, right = left == a ? b : a;
    return all[right].start < all[left].end ||
           (are_diagonal(roadmap, left, right) && is_clear_across(roadmap, left, right));
}

bool migrad_stretches_meet(const struct roadmap *roadmap, uint32_t a, uint32_t b)
{
    const struct stretch *all = roadmap->stretches.at;
    return all[a].row == all[b].row ? all[a].end == all[b].start || all[b].end == all[a].start
                                    : meet(roadmap, a, b);
}

/* Calls `join` for every two stretches that meet, until it fails. */
static bool each_pair(struct roadmap *roadmap, bool (*join)(struct roadmap *, uint32_t, uint32_t))
{
    const struct stretch *all = roadmap->stretches.at;
    const uint32_t *starts = roadmap->row_starts;
    bool goes_on = true;
    for (size_t row = 0; goes_on && row < roadmap->space->driving.mesh.height; row++) {
        for (uint32_t i = starts[row] + 1; i < starts[row + 1]; i++)
            goes_on &= all[i - 1].end < all[i].start || join(roadmap, i - 1, i);
        for (uint32_t first = starts[row - (row > 0)], i = starts[row]; i < starts[row + 1]; i++) {
            while (first < starts[row] && all[first].end < all[i].start)
                first++;
            for (uint32_t below = first; below < starts[row] && all[below].start <= all[i].end;
                 below++)
                goes_on &= !meet(roadmap, below, i) || join(roadmap, below, i);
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
    floor_place(&roadmap->space->driving.mesh, middle, piece.middle);
    roadmap->cell_pieces[cell] = (uint32_t)roadmap->pieces.count + 1;
    return APPEND(roadmap->pieces, piece);
}

/* Looks for a better place for the piece's node, outwards from the middle. */
static void try_stretch(const struct driving *driving, struct stretch stretch, struct piece *piece)
{
    const double spacing = 1.0 / driving->points_per_pixel;
    const uint32_t nearest = (uint32_t)clamp(piece->middle[0], stretch.start, stretch.end - 1);
    for (int64_t way = -1; way <= 1; way += 2) {
        for (int64_t column = nearest + (way > 0); column >= stretch.start && column < stretch.end;
             column += way) {
            const double away = spacing * sqrt(square((double)column + 0.5 - piece->middle[0]) +
                                               square(stretch.row + 0.5 - piece->middle[1]));
            if (2 * OPEN_ENOUGH - away <= piece->merit)
                break;
            const struct mesh_point point = {(uint32_t)column, stretch.row};
            const double merit = 2 * clamp(mesh_room(driving, point), 0, OPEN_ENOUGH) - away;
            if (merit > piece->merit) {
                piece->merit = merit;
                mesh_position(driving, point, piece->at);
            }
        }
    }
}

/* A stretch that points at an earlier one takes its piece. */
static bool number_pieces(struct roadmap *roadmap)
{
    struct stretch *all = roadmap->stretches.at;
    for (uint32_t i = 0; i < roadmap->stretches.count; i++) {
        if (all[i].piece == i && !add_piece(roadmap, all[i].cell))
            return false;
        all[i].piece =
            all[i].piece == i ? (uint32_t)roadmap->pieces.count - 1 : all[all[i].piece].piece;
        try_stretch(&roadmap->space->driving, all[i], &roadmap->pieces.at[all[i].piece]);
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
    struct pool *pool = &roadmap->pool;
    TAKE(pool, roadmap->row_starts, roadmap->space->driving.mesh.height + 1);
    return TAKE(pool, roadmap->cell_pieces, roadmap->grid.cells[0] * roadmap->grid.cells[1]) &&
           cut_rows(roadmap) && each_pair(roadmap, merge_in_cell) && number_pieces(roadmap) &&
           each_pair(roadmap, note_contacts) &&
           TAKE(pool, roadmap->queue, roadmap->stretches.count) &&
           TAKE(pool, roadmap->onward, roadmap->stretches.count);
}

uint32_t migrad_stretch_from(const struct roadmap *roadmap, uint32_t row, uint32_t column)
{
    uint32_t low = roadmap->row_starts[row], high = roadmap->row_starts[row + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (roadmap->stretches.at[middle].end > column)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
