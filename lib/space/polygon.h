/* Which places are inside a polygon, by the even-odd rule. */
#ifndef MIGRAD_SPACE_POLYGON_H
#define MIGRAD_SPACE_POLYGON_H

#include "space/box.h"
#include "space/floor.h"

/* With no corners, it holds every place. */
struct polygon {
    const double *corners; // as x, y
    size_t count;
};

/* The corner at which the edge from `corner` ends. */
static inline const double *polygon_next(struct polygon polygon, size_t corner)
{
    return polygon.corners + (corner + 1 < polygon.count ? 2 * corner + 2 : 0);
}

/* The x at which the edge from `corner` crosses the line at `y`, or infinity if it does not. */
static inline double polygon_crossing(struct polygon polygon, size_t corner, double y)
{
    const double *a = polygon.corners + 2 * corner, *b = polygon_next(polygon, corner);
    return (a[1] <= y) == (b[1] <= y) ? INFINITY
                                      : a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
}

static inline bool polygon_holds(struct polygon polygon, const double at[3])
{
    bool is_inside = !polygon.count;
    for (size_t corner = 0; corner < polygon.count; corner++)
        is_inside ^= polygon_crossing(polygon, corner, at[1]) <= at[0];
    return is_inside;
}

/* The part of `area` that the polygon spans along x and y. */
static inline struct box polygon_bounds(struct polygon polygon, const struct box *area)
{
    struct box box = *area;
    for (size_t i = 0; i < 2 * polygon.count; i++) {
        const double along = polygon.corners[i];
        box.low[i % 2] = i < 2 ? along : MIN(box.low[i % 2], along);
        box.high[i % 2] = i < 2 ? along : MAX(box.high[i % 2], along);
    }
    return box_within(box, area);
}

/* Refuses too few corners or too many, and any that is not finite. */
migrad_status migrad_polygon_check(struct polygon polygon, const char *name, migrad_error *error);

/* Sets the `free` pixels of `floor` to 1 where they are wholly inside the fence, if there is one,
 * and touch no keep-out polygon. They must be 0 at first. False if memory runs out. */
bool migrad_polygons_draw(const struct floor *floor, const migrad_space_options *options);

#endif
