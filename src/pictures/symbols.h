/* The signs on a map, and the legend that names them. */
#ifndef MIGRAD_PICTURES_SYMBOLS_H
#define MIGRAD_PICTURES_SYMBOLS_H

#include "axes.h"

#include <stddef.h>

enum { INK = 0x111111, PAPER = 0xFFFFFF, UNMAPPED_GREY = 0xA6A6A6 };

/* In the legend's order. Those that can share a map differ in shape as well as in colour. */
enum symbol {
    CONFIRMED_EVENT,
    LIKELY_EVENT,
    POSSIBLE_EVENT,
    LIKELY_HAZARD,
    POSSIBLE_HAZARD,
    EVENT_RADIUS,
    HAZARD_RADIUS,
    TRUE_EVENT,
    TRUE_HAZARD,
    DECOY,
    FIRED,
    SIGHTING,
    BEARING_LINE,
    RANGE_CIRCLE,
    FAILURE,
    LAST_POSITION,
    FENCE,
    KEEP_OUT,
    WALL,
    UNMAPPED,
    SYMBOLS
};

unsigned symbol_colour(enum symbol symbol);

/* At a place on the page. `zoom` is 1 for the usual size. */
void draw_symbol(cairo_t *pen, enum symbol symbol, double x, double y, double zoom);

/* Strokes the current path over a white edge, so that it shows on any ground. */
void stroke_with_halo(cairo_t *pen, unsigned colour, double width);

/* Entries flow from `x` and `y` in lines between `left` and `right`. */
struct legend {
    cairo_t *pen;
    double left, right, x, y;
};

/* Names each symbol whose bit is set. */
void list_symbols(struct legend *legend, unsigned symbols);
/* A line in `count` colours. */
void list_line(struct legend *legend, const unsigned *colours, size_t count, const char *name);

#endif
