/* Figure 2 of Schwager et al.: the paths, both maps, the entropy and the information. */
#include "axes.h"
#include "pictures.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { PAGE_WIDTH = 1260, SIDE = 340, GAP = 70, CHART_HEIGHT = 170, MAX_PIXELS = 2 * SIDE };
enum { EVENT_COLOUR = 0x0B5CAD, HAZARD_COLOUR = 0xC8321E, INK = 0x111111 };

/* Tints the area by the root of value / `full`, so that faint mass shows.  A fine raster is shrunk
 * by its maxima. */
static void draw_raster(const struct axes *axes, struct raster raster, double full, unsigned colour)
{
    if (!raster.values)
        return;
    const size_t width = raster.width < MAX_PIXELS ? raster.width : MAX_PIXELS,
                 height = raster.height < MAX_PIXELS ? raster.height : MAX_PIXELS;
    cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)width, (int)height);
    unsigned char *pixels = cairo_image_surface_get_data(mask);
    const size_t stride = (size_t)cairo_image_surface_get_stride(mask);
    for (size_t y = 0; pixels && y < raster.height; y++) {
        unsigned char *row = pixels + (height - 1 - y * height / raster.height) * stride;
        for (size_t x = 0; x < raster.width; x++) {
            const unsigned char tint =
                (unsigned char)(255 * sqrt(fmin(raster.values[y * raster.width + x] / full, 1)));
            unsigned char *pixel = row + x * width / raster.width;
            *pixel = tint > *pixel ? tint : *pixel;
        }
    }
    cairo_surface_mark_dirty(mask);
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(mask);
    cairo_pattern_set_filter(pattern, width < SIDE ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_save(axes->pen);
    cairo_translate(axes->pen, axes->left, axes->top);
    cairo_scale(axes->pen, axes->width / (double)width, axes->height / (double)height);
    set_colour(axes->pen, colour, 1);
    cairo_mask(axes->pen, pattern);
    cairo_restore(axes->pen);
    cairo_pattern_destroy(pattern);
    cairo_surface_destroy(mask);
}

/* What is not free, sampled at the page's resolution. The caller frees it. */
static struct raster sample_walls(const struct axes *axes, const migrad_space_options *space)
{
    const double cosine = cos(space->yaw), sine = sin(space->yaw);
    struct raster walls = {
        MAX_PIXELS, MAX_PIXELS,
        space->occupancy ? calloc((size_t)MAX_PIXELS * MAX_PIXELS, sizeof(double)) : NULL};
    for (size_t y = 0; walls.values && y < MAX_PIXELS; y++) {
        for (size_t x = 0; x < MAX_PIXELS; x++) {
            const double east = axes->min[0] +
                                ((double)x + 0.5) / MAX_PIXELS * (axes->max[0] - axes->min[0]) -
                                space->origin[0];
            const double north = axes->min[1] +
                                 ((double)y + 0.5) / MAX_PIXELS * (axes->max[1] - axes->min[1]) -
                                 space->origin[1];
            const double column = (cosine * east + sine * north) / space->resolution,
                         row = (cosine * north - sine * east) / space->resolution;
            const int value =
                column >= 0 && row >= 0 && column < space->width && row < space->height
                    ? space->occupancy[(size_t)row * space->width + (size_t)column]
                    : -1;
            walls.values[y * MAX_PIXELS + x] = value < 0 ? 0.05 : value / 100.0;
        }
    }
    return walls;
}

/* Greys the walls, and outlines the fence. */
static void draw_place(const struct axes *axes, struct raster walls,
                       const migrad_space_options *space)
{
    draw_raster(axes, walls, 1, INK);
    for (size_t corner = 0; corner < space->fence_count; corner++)
        cairo_line_to(axes->pen, page_x(axes, space->fence[2 * corner]),
                      page_y(axes, space->fence[2 * corner + 1]));
    cairo_close_path(axes->pen);
    cairo_save(axes->pen);
    cairo_set_dash(axes->pen, (double[]){4, 3}, 2, 0);
    cairo_set_line_width(axes->pen, 1);
    set_colour(axes->pen, INK, 1);
    cairo_stroke(axes->pen);
    cairo_restore(axes->pen);
}

enum symbol { CIRCLE, TRIANGLE, CROSS };

static void draw_symbol(cairo_t *pen, enum symbol symbol, double x, double y, double size)
{
    cairo_new_path(pen);
    if (symbol == CIRCLE)
        cairo_arc(pen, x, y, size, 0, 2 * M_PI);
    for (int corner = 0; symbol == TRIANGLE && corner < 3; corner++)
        cairo_line_to(pen, x + 1.3 * size * sin(corner * 2 * M_PI / 3),
                      y - 1.3 * size * cos(corner * 2 * M_PI / 3));
    cairo_close_path(pen);
    for (int side = -1; symbol == CROSS && side < 2; side += 2) {
        cairo_move_to(pen, x - size, y - side * size);
        cairo_line_to(pen, x + size, y + side * size);
    }
    set_colour(pen, 0xFFFFFF, 0.9);
    cairo_set_line_width(pen, 0.7 * size);
    cairo_stroke_preserve(pen);
    set_colour(pen, symbol == TRIANGLE ? HAZARD_COLOUR : INK, 1);
    cairo_set_line_width(pen, 0.3 * size);
    cairo_stroke(pen);
}

static void draw_truth(const struct axes *axes, const struct panel *panel, enum symbol symbol)
{
    for (const double *at = panel->truth; at && at < panel->truth + 3 * panel->truth_count; at += 3)
        draw_symbol(axes->pen, symbol, page_x(axes, at[0]), page_y(axes, at[1]),
                    panel->truth_count > 50 ? 3 : 5.5);
}

static int by_robot_and_step(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    return a->robot != b->robot ? (a->robot > b->robot ? 1 : -1)
                                : (a->step > b->step) - (a->step < b->step);
}

static void draw_paths(const struct axes *axes, const struct figure *figure)
{
    static const unsigned COLOURS[] = {0x0072B2, 0x009E73, 0xE69F00, 0xCC79A7,
                                       0x56B4E9, 0x7A5195, 0x8C6D31};
    cairo_t *pen = axes->pen;
    if (!figure->marks)
        return;
    qsort(figure->marks, figure->mark_count, sizeof *figure->marks, by_robot_and_step);
    const struct mark *end = figure->marks + figure->mark_count;
    cairo_set_line_width(pen, end > figure->marks && end[-1].robot > 20 ? 0.6 : 1.2);
    size_t length = 0;
    for (const struct mark *mark = figure->marks; mark < end; mark++) {
        cairo_line_to(pen, page_x(axes, mark->x), page_y(axes, mark->y));
        const bool ends = mark->failed || mark + 1 == end || mark[1].robot != mark->robot;
        if (ends || ++length % 32 == 0) { // cairo is slow on a long line that crosses itself
            set_colour(pen, COLOURS[mark->robot % (sizeof COLOURS / sizeof *COLOURS)], 1);
            cairo_stroke(pen);
        }
        if (!ends && length % 32 == 0)
            cairo_move_to(pen, page_x(axes, mark->x), page_y(axes, mark->y));
    }
    for (const struct mark *mark = figure->marks; mark < end; mark++) {
        if (mark->failed)
            draw_symbol(pen, CROSS, page_x(axes, mark->x), page_y(axes, mark->y), 4);
    }
}

/* Shades a map from 0 to its largest value, which the title gives. */
static void draw_belief(const struct axes *axes, const struct panel *panel, const char *name,
                        unsigned colour, enum symbol symbol)
{
    double largest = 1e-300;
    for (size_t cell = 0; cell < panel->map.width * panel->map.height; cell++)
        largest = fmax(largest, panel->map.values[cell]);
    draw_raster(axes, panel->map, largest, colour);
    draw_truth(axes, panel, symbol);
    char title[80];
    snprintf(title, sizeof title, panel->map.values ? "%s per cell, 0 to %.2g" : "%s: none", name,
             largest);
    draw_frame(axes, title);
}

static void draw_chart(struct axes axes, const struct figure *figure, enum series first,
                       enum series last, const char *title)
{
    static const unsigned COLOURS[SERIES] = {EVENT_COLOUR, HAZARD_COLOUR, INK};
    static const char *const NAMES[SERIES] = {"events", "hazards", ""};
    const struct sample *end = figure->samples + figure->sample_count;
    axes.max[0] = figure->sample_count > 1 ? end[-1].step : 1;
    axes.max[1] = 1e-9;
    for (const struct sample *sample = figure->samples; sample < end; sample++)
        axes.max[1] = fmax(axes.max[1], 1.05 * fmax(sample->values[first], sample->values[last]));
    draw_frame(&axes, title);
    put_text(axes.pen, axes.left + axes.width / 2, axes.top + axes.height + 34, 0.5, "step");
    for (enum series series = first; series <= last; series++) {
        set_colour(axes.pen, COLOURS[series], 1);
        if (figure->sample_count && !isnan(figure->samples->values[series]))
            put_text(axes.pen, axes.left + axes.width - 8, axes.top + 16 + 15 * series, 1,
                     NAMES[series]);
        for (const struct sample *sample = figure->samples; sample < end; sample++) {
            if (!isnan(sample->values[series]))
                cairo_line_to(axes.pen, page_x(&axes, sample->step),
                              page_y(&axes, sample->values[series]));
        }
        cairo_stroke(axes.pen);
    }
}

static void draw_legend(const struct axes *axes)
{
    static const char *const NAMES[] = {"true event", "true hazard", "failure"};
    double x = axes->left + 6;
    for (enum symbol symbol = CIRCLE; symbol <= CROSS; symbol++) {
        draw_symbol(axes->pen, symbol, x, axes->top + axes->height + 33, 4.5);
        set_colour(axes->pen, INK, 1);
        x += 34 + put_text(axes->pen, x + 11, axes->top + axes->height + 37, 0, NAMES[symbol]);
    }
}

static void draw_page(struct axes map, const struct figure *figure)
{
    cairo_t *pen = map.pen;
    set_colour(pen, 0xFFFFFF, 1);
    cairo_paint(pen);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_BEVEL);
    const struct raster walls = sample_walls(&map, figure->space);
    for (int panel = 0; panel < 3; panel++) {
        struct axes each = map;
        each.left += panel * (SIDE + GAP);
        draw_place(&each, walls, figure->space);
    }
    free(walls.values);
    draw_paths(&map, figure);
    draw_truth(&map, &figure->events, CIRCLE);
    draw_truth(&map, &figure->hazards, TRIANGLE);
    draw_frame(&map, "Paths");
    draw_legend(&map);
    map.left += SIDE + GAP;
    draw_belief(&map, &figure->events, "P(event)", EVENT_COLOUR, CIRCLE);
    map.left += SIDE + GAP;
    draw_belief(&map, &figure->hazards, "P(hazard)", HAZARD_COLOUR, TRIANGLE);

    struct axes chart = {pen, GAP, map.top + map.height + 85, 1.5 * SIDE + 0.5 * GAP, CHART_HEIGHT,
                         {0}, {0}};
    draw_chart(chart, figure, EVENT_UNCERTAINTY, HAZARD_UNCERTAINTY,
               figure->is_sampled ? "Expected number" : "Entropy (nats)");
    chart.left += chart.width + GAP;
    draw_chart(chart, figure, INFORMATION, INFORMATION, "Mutual information (nats)");
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned length)
{
    return fwrite(bytes, 1, length, stream) == length ? CAIRO_STATUS_SUCCESS
                                                      : CAIRO_STATUS_WRITE_ERROR;
}

const char *plot_figure(FILE *stream, const char *format, const struct figure *figure)
{
    const double aspect = (figure->max[1] - figure->min[1]) / (figure->max[0] - figure->min[0]);
    struct axes map = {NULL,
                       GAP,
                       40,
                       SIDE / fmax(aspect, 1),
                       SIDE * fmin(aspect, 1),
                       {figure->min[0], figure->min[1]},
                       {figure->max[0], figure->max[1]}};
    const double height = ceil(map.height) + CHART_HEIGHT + 175;
    const bool is_png = !strcasecmp(format, "png");
    cairo_surface_t *page =
        is_png
            ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, PAGE_WIDTH, (int)height)
            : (strcasecmp(format, "svg")
                   ? cairo_pdf_surface_create_for_stream
                   : cairo_svg_surface_create_for_stream)(write_bytes, stream, PAGE_WIDTH, height);
    map.pen = cairo_create(page);
    draw_page(map, figure);
    cairo_status_t status = cairo_status(map.pen);
    cairo_destroy(map.pen);
    if (!status && is_png)
        status = cairo_surface_write_to_png_stream(page, write_bytes, stream);
    cairo_surface_finish(page);
    status = status ? status : cairo_surface_status(page);
    cairo_surface_destroy(page);
    return status ? cairo_status_to_string(status) : NULL;
}
