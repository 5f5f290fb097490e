/* The way round a corner, stretch by stretch, between nodes that do not see each other. */
#include "search/roadmap.h"

#include <string.h>

/* A breadth-first search from the goal. The roadmap's `onward` gives each stretch that it has
 * reached the next one on the way there, counted from 1. */
struct corner_search {
    const struct roadmap *roadmap;
    uint32_t pieces[3]; // it stays in these
    size_t count;       // of the roadmap's `queue`
};

static void reach(struct corner_search *search, uint32_t stretch, uint32_t from)
{
    search->roadmap->queue[search->count++] = stretch;
    search->roadmap->onward[stretch] = from + 1;
}

static void reach_neighbours(struct corner_search *search, uint32_t from)
{
    const struct roadmap *roadmap = search->roadmap;
    const struct stretch *all = roadmap->stretches.at, *own = &all[from];
    for (uint32_t row = own->row - (own->row > 0);
         row <= own->row + 1 && row < roadmap->space->driving.mesh.height; row++) {
        for (uint32_t i = migrad_stretch_from(roadmap, row, own->start - (own->start > 0));
             i < roadmap->row_starts[row + 1] && all[i].start <= own->end; i++) {
            const uint32_t piece = all[i].piece, *pieces = search->pieces;
            if (!roadmap->onward[i] &&
                (piece == pieces[0] || piece == pieces[1] || piece == pieces[2]) &&
                migrad_stretches_meet(roadmap, i, from))
                reach(search, i, from);
        }
    }
}

static struct mesh_point nearest_in(const struct stretch *stretch, struct mesh_point point)
{
    return (struct mesh_point){MAX(stretch->start, MIN(point.column, stretch->end - 1)),
                               stretch->row};
}

/* Makes a point the corner if a robot can drive there from somewhere else. */
static bool try_corner(const struct roadmap *roadmap, const double from[3], struct mesh_point point,
                       double corner[3])
{
    double at[3] = {0, 0, from[2]};
    mesh_position(&roadmap->space->driving, point, at);
    if (distance_squared(from, at) == 0 || !roadmap_is_clear(roadmap, from, at))
        return false;
    memcpy(corner, at, sizeof at);
    return true;
}

/* Follows the way that the search found. Each of its points sees the next, so the last one in view
 * is further on than `from`. */
static bool look_along(const struct roadmap *roadmap, const double from[3], struct mesh_point point,
                       struct mesh_point goal, double corner[3])
{
    const struct stretch *all = roadmap->stretches.at;
    bool is_found = try_corner(roadmap, from, point, corner);
    for (uint32_t own = migrad_stretch_from(roadmap, point.row, point.column), next;
         (next = roadmap->onward[own] - 1) != own; own = next) {
        const struct mesh_point leaving = nearest_in(&all[own], nearest_in(&all[next], point));
        point = nearest_in(&all[next], leaving);
        is_found |=
            try_corner(roadmap, from, point, corner) || try_corner(roadmap, from, leaving, corner);
    }
    return try_corner(roadmap, from, goal, corner) || is_found;
}

bool migrad_roadmap_corner(const struct roadmap *roadmap, const double from[3], uint32_t via,
                           uint32_t to, double corner[3])
{
    const struct driving *driving = &roadmap->space->driving;
    const struct node *nodes = roadmap->nodes.at;
    struct mesh_point entry, goal;
    if (!space_has_obstacles(roadmap->space) || !migrad_driving_enter(driving, from, &entry) ||
        !migrad_driving_enter(driving, nodes[to].at, &goal))
        return false;
    const uint32_t first = migrad_stretch_from(roadmap, entry.row, entry.column),
                   last = migrad_stretch_from(roadmap, goal.row, goal.column);
    struct corner_search search = {
        roadmap, {nodes[to].piece, nodes[via].piece, roadmap->stretches.at[first].piece}};
    reach(&search, last, last);
    for (size_t i = 0; i < search.count && !roadmap->onward[first]; i++)
        reach_neighbours(&search, roadmap->queue[i]);

    const bool is_found = roadmap->onward[first] && look_along(roadmap, from, entry, goal, corner);
    while (search.count)
        roadmap->onward[roadmap->queue[--search.count]] = 0;
    return is_found;
}
