/* A fan of rays, one in each lane. Each leaps to the edge of the open square round its pixel. */
#include "space/sight.h"

#include "core/floats.h"
#include "core/scalar.h"

/* Along one axis of the floor, mirrored so that the rays go up it, and from the eye's pixel. */
struct course {
    ints sign;
    floats start, pace, per_pace, pixel;
};

struct rays {
    struct course along[2];
    floats gone;
};

static struct rays aim(const struct floor *floor, const double place[2], int first)
{
    floats turn;
    for (int lane = 0; lane < WIDTH; lane++)
        turn[lane] = ((float)(first + lane) + 0.5F) * 4 / RAYS;
    const floats east = floats_abs(turn - 2) - 1, rise = 1 - floats_abs(east),
                 north = floats_select(turn < 2, rise, -rise),
                 scale = 1 / floats_sqrt(east * east + north * north);
    const float cos = (float)floor->cos, sin = (float)floor->sin;
    const floats way[2] = {(cos * east + sin * north) * scale, (cos * north - sin * east) * scale};
    struct rays rays = {0};
    for (int axis = 0; axis < 2; axis++) {
        const floats inside = floats_all((float)(place[axis] - (int32_t)place[axis])),
                     pace = floats_max(floats_abs(way[axis]), floats_all(1e-20F));
        const ints is_down = way[axis] < 0;
        rays.along[axis] = (struct course){is_down | 1, floats_select(is_down, 1 - inside, inside),
                                           pace, 1 / pace};
    }
    return rays;
}

/* False once every ray has ended. A leap crosses one edge only, so none slips through a corner. */
static bool leap(struct rays *rays, const struct floor *floor, const double place[2], float most)
{
    const int32_t width = (int32_t)floor->width, height = (int32_t)floor->height;
    const ints column = (int32_t)place[0] + rays->along[0].sign * to_ints(rays->along[0].pixel),
               row = (int32_t)place[1] + rays->along[1].sign * to_ints(rays->along[1].pixel);
    const ints is_inside = (column >= 0) & (column < width) & (row >= 0) & (row < height);
    const floats room =
        to_floats(is_inside & gather_bytes(floor->free, is_inside & (row * width + column)));
    const ints goes_on = (room > 0) & (rays->gone < most);
    floats to_edge[2];
    for (int axis = 0; axis < 2; axis++) {
        const struct course *course = &rays->along[axis];
        to_edge[axis] = (course->pixel + room - course->start) * course->per_pace;
    }
    rays->gone = floats_select(goes_on, floats_min(to_edge[0], to_edge[1]), rays->gone);
    const ints crosses[2] = {to_edge[0] <= to_edge[1], to_edge[0] > to_edge[1]};
    for (int axis = 0; axis < 2; axis++) {
        struct course *course = &rays->along[axis];
        const floats reached = to_floats(to_ints(course->start + rays->gone * course->pace)),
                     beyond = course->pixel + room,
                     within = floats_max(course->pixel, floats_min(reached, beyond - 1));
        course->pixel =
            floats_select(goes_on, floats_select(crosses[axis], beyond, within), course->pixel);
    }
    return mask_bits(goes_on & (rays->gone < most));
}

void SIMD_NAME(migrad_sight_trace)(struct sight *sight, const struct floor *floor,
                                   const double position[3], double reach)
{
    double eye[3], place[2];
    place_eye(floor, position, eye);
    floor_place(floor, eye, place);
    const float most =
        (float)clamp(reach * floor->per_length, 0.01, (double)(floor->width + floor->height));
    *sight = (struct sight){{eye[0], eye[1]}, most * floor->resolution / 255};
    if (floor_index(floor, place) == SIZE_MAX)
        return;
    // the vectors leap in turn, since each leap has to wait for its own last
    struct rays fan[RAYS / WIDTH];
    int going[RAYS / WIDTH], count = RAYS / WIDTH;
    for (int i = 0; i < count; i++)
        fan[going[i] = i] = aim(floor, place, i * WIDTH);
    for (int left = 0; count; count = left, left = 0) {
        for (int i = 0; i < count; i++)
            left += leap(&fan[going[left] = going[i]], floor, place, most);
    }
    for (int i = 0; i < RAYS / WIDTH; i++) {
        const ints depth = 255 - to_ints(255 * (1 - floats_min(fan[i].gone / most, floats_all(1))));
        for (int lane = 0; lane < WIDTH; lane++)
            sight->depth[i * WIDTH + lane] = (uint8_t)depth[lane];
    }
}
