/* Rays and nearest places on a floor plan. */
#include "core/scalar.h"
#include "space/floor.h"

#include <string.h>

bool migrad_floor_snap(const struct floor *floor, double position[3], double within)
{
    double place[2];
    floor_place(floor, position, place);
    const double inside[2] = {clamp(place[0], 0, (double)floor->width - 0.5),
                              clamp(place[1], 0, (double)floor->height - 0.5)};
    const size_t pixel = floor_index(floor, inside);
    if (floor->free[pixel] && inside[0] == place[0] && inside[1] == place[1])
        return true;
    const int8_t *way = floor->to_free[pixel];
    if (way[0] == NO_FREE_PIXEL ||
        square(way[0] + inside[0] - place[0]) + square(way[1] + inside[1] - place[1]) >
            square(within * floor->per_length + 1))
        return false;
    floor_centre(floor, (size_t)((ptrdiff_t)pixel + way[0] + way[1] * (ptrdiff_t)floor->width),
                 position);
    return true;
}

double migrad_floor_trace(const struct floor *floor, const uint8_t *layer, const double place[2],
                          const double direction[2], double most)
{
    static const double NUDGE = 1e-5;
    const double inverse[2] = {1 / direction[0], 1 / direction[1]};
    for (double gone = 0; gone < most;) {
        const double at[2] = {place[0] + gone * direction[0], place[1] + gone * direction[1]};
        const size_t pixel = floor_index(floor, at);
        if (pixel == SIZE_MAX || !layer[pixel])
            return gone;
        // to the edge of the open square round this pixel
        double to_edge[2];
        for (int axis = 0; axis < 2; axis++) {
            const double edge =
                (int32_t)at[axis] + (direction[axis] > 0 ? layer[pixel] : 1 - layer[pixel]);
            to_edge[axis] = direction[axis] == 0 ? INFINITY : (edge - at[axis]) * inverse[axis];
        }
        const double step = MIN(to_edge[0], to_edge[1]);
        // through a corner, both pixels beside it must be open
        for (int axis = 0;
             axis < 2 && fabs(to_edge[0] - to_edge[1]) < 4 * NUDGE && gone + step < most; axis++) {
            const double beside[2] = {at[0] + (step + (axis ? -0.01 : 0.01)) * direction[0],
                                      at[1] + (step + (axis ? 0.01 : -0.01)) * direction[1]};
            if (floor_index(floor, beside) == SIZE_MAX || !layer[floor_index(floor, beside)])
                return gone + step;
        }
        gone += step + NUDGE;
    }
    return most;
}

bool migrad_floor_is_clear(const struct floor *floor, const uint8_t *layer, const double from[3],
                           const double to[3])
{
    if (!layer)
        return true;
    double a[2], b[2];
    floor_place(floor, from, a);
    floor_place(floor, to, b);
    const size_t end = floor_index(floor, b);
    const double length = sqrt(square(b[0] - a[0]) + square(b[1] - a[1]));
    if (end == SIZE_MAX || !layer[end])
        return false;
    return length == 0 ||
           migrad_floor_trace(floor, layer, a,
                              (double[2]){(b[0] - a[0]) / length, (b[1] - a[1]) / length},
                              length) == length;
}
