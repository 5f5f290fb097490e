/* What is drawn on a map of the area, one layer to a call. */
#ifndef MIGRAD_PICTURES_LAYERS_H
#define MIGRAD_PICTURES_LAYERS_H

#include "pictures.h"
#include "scale.h"
#include "symbols.h"

/* A view of some of the area. Layers note here what its key must explain. */
struct view {
    struct axes axes;
    const struct figure *figure;
    int detail;         // pixels of the ground to a unit of the page
    unsigned symbols;   // a bit for each that was drawn
    struct scale scale; // of what was coloured by value
    bool is_close_up, lacks_memory;
};

/* Whether a place in the area is within the frame. */
static inline bool is_in_view(const struct view *view, double x, double y)
{
    const struct axes *axes = &view->axes;
    return x >= axes->min[0] && x <= axes->max[0] && y >= axes->min[1] && y <= axes->max[1];
}

/* Draws a symbol at a place in the area, if that is in view. */
static inline void put_symbol(struct view *view, enum symbol symbol, double x, double y,
                              double zoom)
{
    if (!is_in_view(view, x, y))
        return;
    draw_symbol(view->axes.pen, symbol, page_x(&view->axes, x), page_y(&view->axes, y), zoom);
    view->symbols |= 1U << symbol;
}

/* ground.c */

/* Colours `cells`, which span the area and may be empty, by the view's scale, under the walls and
 * the polygons. A pixel with several cells shows the one that `pick` prefers. */
void draw_ground(struct view *view, struct raster cells, double (*pick)(double, double));

/* readings.c; the marks must be in order */

void sort_marks(const struct figure *figure);
void draw_paths(struct view *view);
void list_paths(struct legend *legend, const struct figure *figure);
/* Triggers, sightings that have a place, and counts. */
void draw_signals(struct view *view);
/* Sightings that have only a bearing or only a range. */
void draw_partial_sightings(struct view *view);
void draw_last_positions(struct view *view);
void draw_failures(struct view *view);

/* findings.c */

/* How many of the first findings are more likely than not. */
size_t count_likely(const struct estimate *estimate);
void draw_truth(struct view *view, struct point_list points, enum symbol symbol);
void draw_radii(struct view *view, const struct estimate *estimate);
void draw_findings(struct view *view, const struct estimate *estimate);
/* Writes each likely finding's id beside it, where there is room. */
void label_findings(struct view *view, const struct estimate *estimate);

#endif
