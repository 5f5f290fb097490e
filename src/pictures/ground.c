/* The bottom layer of a map: a value for each cell, the walls and the polygons. */
#include "layers.h"

#include <math.h>

/* A pixel looks for a wall at up to this many places each way, so that thin ones do not vanish. */
enum { MAX_PROBES = 4 };

enum terrain { OPEN, UNKNOWN, BLOCKED };

/* What one pixel covers. */
struct patch {
    double min[2], side[2];
};

struct floor_plan {
    const migrad_space_options *space;
    double cosine, sine; // of the yaw, over the resolution
    int probes;
};

static enum terrain terrain_at(const struct floor_plan *plan, double x, double y)
{
    const migrad_space_options *space = plan->space;
    const double east = x - space->origin[0], north = y - space->origin[1],
                 column = plan->cosine * east + plan->sine * north,
                 row = plan->cosine * north - plan->sine * east;
    if (!(column >= 0 && row >= 0 && column < space->width && row < space->height))
        return UNKNOWN;
    const int8_t value = space->occupancy[(size_t)row * space->width + (size_t)column];
    return value < 0 ? UNKNOWN : value ? BLOCKED : OPEN; // the tool's maps hold only -1, 0 and 100
}

static enum terrain terrain_of(const struct floor_plan *plan, const struct patch *patch)
{
    enum terrain least = BLOCKED;
    for (int row = 0; row < plan->probes; row++) {
        for (int column = 0; column < plan->probes; column++) {
            const enum terrain terrain =
                terrain_at(plan, patch->min[0] + patch->side[0] * (column + 0.5) / plan->probes,
                           patch->min[1] + patch->side[1] * (row + 0.5) / plan->probes);
            if (terrain == BLOCKED)
                return BLOCKED;
            least = terrain < least ? terrain : least;
        }
    }
    return least;
}

/* Picks among the cells whose centres are in the patch, or takes the one under it. */
static double value_of(const struct figure *figure, struct raster cells, const struct patch *patch,
                       double (*pick)(double, double))
{
    size_t first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        const size_t count = axis ? cells.height : cells.width;
        const double per_length = (double)count / (figure->max[axis] - figure->min[axis]),
                     side = patch->side[axis] * per_length,
                     centre = (patch->min[axis] - figure->min[axis]) * per_length + side / 2,
                     reach = side > 1 ? (side - 1) / 2 : 0;
        first[axis] = centre > reach ? (size_t)(centre - reach) : 0;
        last[axis] = centre + reach > 0 ? (size_t)(centre + reach) : 0;
        first[axis] = first[axis] < count ? first[axis] : count - 1;
        last[axis] = last[axis] < count ? last[axis] : count - 1;
    }
    double value = cells.values[first[1] * cells.width + first[0]];
    for (size_t y = first[1]; y <= last[1]; y++) {
        for (size_t x = first[0] + (y == first[1]); x <= last[0]; x++)
            value = pick(value, cells.values[y * cells.width + x]);
    }
    return value;
}

static void fill_image(struct view *view, cairo_surface_t *image, struct raster cells,
                       double (*pick)(double, double))
{
    const struct axes *axes = &view->axes;
    const migrad_space_options *space = view->figure->space;
    const int width = cairo_image_surface_get_width(image),
              height = cairo_image_surface_get_height(image);
    struct patch patch = {
        .side = {(axes->max[0] - axes->min[0]) / width, (axes->max[1] - axes->min[1]) / height}};
    struct floor_plan plan = {0};
    if (space->occupancy)
        plan = (struct floor_plan){
            space, cos(space->yaw) / space->resolution, sin(space->yaw) / space->resolution,
            (int)fmin(ceil(fmax(patch.side[0], patch.side[1]) / space->resolution), MAX_PROBES)};

    uint32_t *pixel = (void *)cairo_image_surface_get_data(image); // its rows have no padding
    double last_value = NAN;
    unsigned colour = PAPER;
    for (int y = 0; pixel && y < height; y++) {
        patch.min[1] = axes->max[1] - (y + 1) * patch.side[1];
        for (int x = 0; x < width; x++) {
            patch.min[0] = axes->min[0] + x * patch.side[0];
            const enum terrain terrain = plan.space ? terrain_of(&plan, &patch) : OPEN;
            if (terrain != OPEN) {
                const enum symbol symbol = terrain == BLOCKED ? WALL : UNMAPPED;
                view->symbols |= 1U << symbol;
                *pixel++ = symbol_colour(symbol);
                continue;
            }
            if (cells.values) {
                const double value = value_of(view->figure, cells, &patch, pick);
                colour = value == last_value ? colour : scale_colour(&view->scale, value);
                last_value = value;
            }
            *pixel++ = colour;
        }
    }
    cairo_surface_mark_dirty(image);
}

static void draw_polygon(struct view *view, const double *corners, size_t count, enum symbol symbol)
{
    const struct axes *axes = &view->axes;
    if (!count)
        return;
    for (size_t corner = 0; corner < count; corner++)
        cairo_line_to(axes->pen, page_x(axes, corners[2 * corner]),
                      page_y(axes, corners[2 * corner + 1]));
    cairo_close_path(axes->pen);
    cairo_set_dash(axes->pen, (double[]){6, 4}, 2, 0);
    stroke_with_halo(axes->pen, symbol_colour(symbol), 1.4);
    cairo_set_dash(axes->pen, NULL, 0, 0);
    view->symbols |= 1U << symbol;
}

void draw_ground(struct view *view, struct raster cells, double (*pick)(double, double))
{
    const struct axes *axes = &view->axes;
    const migrad_space_options *space = view->figure->space;
    if (cells.values || space->occupancy) {
        // one image at the page's own resolution, since viewers blur a coarse one
        cairo_surface_t *image = cairo_image_surface_create(
            CAIRO_FORMAT_RGB24, (int)axes->width * view->detail, (int)axes->height * view->detail);
        fill_image(view, image, cells, pick);
        cairo_save(axes->pen);
        cairo_translate(axes->pen, floor(axes->left), floor(axes->top));
        cairo_scale(axes->pen, 1.0 / view->detail, 1.0 / view->detail);
        cairo_set_source_surface(axes->pen, image, 0, 0);
        cairo_paint(axes->pen);
        cairo_restore(axes->pen);
        cairo_surface_destroy(image);
    }
    draw_polygon(view, space->fence, space->fence_count, FENCE);
    for (size_t i = 0; i < space->keep_out_count; i++)
        draw_polygon(view, space->keep_out[i].corners, space->keep_out[i].corner_count, KEEP_OUT);
}
