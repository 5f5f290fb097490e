#include "symbols.h"

#include <math.h>
#include <stdbool.h>

enum { LINE_HEIGHT = 19, KEY_WIDTH = 20, ENTRY_GAP = 14 };
enum { EVENT_RED = 0xD7301F, HAZARD_PURPLE = 0x8E0F8E, SIGNAL_INDIGO = 0x332288 };

enum shape { CIRCLE, TRIANGLE, SQUARE, DIAMOND, STAR, PLUS, CROSS, LINE, DASHES };

/* A dot has no edge, and an outline no inside. */
enum finish { SOLID, HOLLOW, OUTLINE, DOT };

static const struct style {
    const char *name;
    enum shape shape;
    enum finish finish;
    unsigned colour;
    double size;
} STYLES[SYMBOLS] = {[CONFIRMED_EVENT] = {"confirmed", STAR, SOLID, 0xFFC400, 8},
                     [LIKELY_EVENT] = {"likely event", CIRCLE, SOLID, EVENT_RED, 4},
                     [POSSIBLE_EVENT] = {"possible event", CIRCLE, HOLLOW, EVENT_RED, 3},
                     [LIKELY_HAZARD] = {"likely hazard", TRIANGLE, SOLID, HAZARD_PURPLE, 6},
                     [POSSIBLE_HAZARD] = {"possible hazard", TRIANGLE, HOLLOW, HAZARD_PURPLE, 4.5},
                     [EVENT_RADIUS] = {"95% radius", CIRCLE, OUTLINE, EVENT_RED, 7},
                     [HAZARD_RADIUS] = {"hazard's 95% radius", CIRCLE, OUTLINE, HAZARD_PURPLE, 7},
                     [TRUE_EVENT] = {"true event", PLUS, OUTLINE, INK, 7.5},
                     [TRUE_HAZARD] = {"true hazard", TRIANGLE, OUTLINE, INK, 10},
                     [DECOY] = {"decoy", DIAMOND, OUTLINE, 0x5A3A00, 7},
                     [FIRED] = {"sensor fired", CIRCLE, DOT, SIGNAL_INDIGO, 2.3},
                     [SIGHTING] = {"sighting", SQUARE, DOT, SIGNAL_INDIGO, 1.6},
                     [BEARING_LINE] = {"bearing seen", LINE, OUTLINE, SIGNAL_INDIGO, 7},
                     [RANGE_CIRCLE] = {"range seen", CIRCLE, OUTLINE, SIGNAL_INDIGO, 7},
                     [FAILURE] = {"robot failed", CROSS, OUTLINE, 0x000000, 7},
                     [LAST_POSITION] = {"last position", SQUARE, OUTLINE, 0x004466, 7},
                     [FENCE] = {"fence", DASHES, OUTLINE, INK, 8},
                     [KEEP_OUT] = {"keep out", DASHES, OUTLINE, 0xB3001B, 8},
                     [WALL] = {"wall", SQUARE, DOT, INK, 7},
                     [UNMAPPED] = {"unmapped", SQUARE, DOT, UNMAPPED_GREY, 7}};

unsigned symbol_colour(enum symbol symbol)
{
    return STYLES[symbol].colour;
}

static void trace(cairo_t *pen, enum shape shape, double x, double y, double size)
{
    static const int CORNERS[] = {
        [TRIANGLE] = 3, [SQUARE] = 4, [DIAMOND] = 4, [STAR] = 10, [PLUS] = 4, [CROSS] = 4};
    cairo_new_path(pen);
    if (shape == CIRCLE) {
        cairo_arc(pen, x, y, size, 0, 2 * M_PI);
    } else if (shape == LINE || shape == DASHES) {
        for (int side = -1; side < 2; side += 2) {
            cairo_move_to(pen, x + side * size, y);
            cairo_line_to(pen, x + (shape == DASHES ? side * size / 4 : 0), y);
        }
    } else {
        const bool has_spokes = shape == PLUS || shape == CROSS;
        for (int corner = 0; corner < CORNERS[shape]; corner++) {
            const double turn =
                             (corner + (shape == SQUARE || shape == CROSS) / 2.0) / CORNERS[shape],
                         reach = shape == STAR && corner % 2 ? size / 2 : size;
            if (has_spokes)
                cairo_move_to(pen, x, y);
            cairo_line_to(pen, x + reach * sin(2 * M_PI * turn), y - reach * cos(2 * M_PI * turn));
        }
        if (!has_spokes)
            cairo_close_path(pen);
    }
}

void stroke_with_halo(cairo_t *pen, unsigned colour, double width)
{
    set_colour(pen, PAPER, 0.8);
    cairo_set_line_width(pen, fmin(2.2 * width, width + 1.8));
    cairo_stroke_preserve(pen);
    set_colour(pen, colour, 1);
    cairo_set_line_width(pen, width);
    cairo_stroke(pen);
}

void draw_symbol(cairo_t *pen, enum symbol symbol, double x, double y, double zoom)
{
    const struct style *style = &STYLES[symbol];
    trace(pen, style->shape, x, y, style->size * zoom);
    set_colour(pen, style->finish == HOLLOW ? PAPER : style->colour, 1);
    if (style->finish != OUTLINE)
        cairo_fill_preserve(pen);
    if (style->finish == SOLID) {
        set_colour(pen, style->shape == STAR ? INK : PAPER, 1);
        cairo_set_line_width(pen, 0.9);
        cairo_stroke(pen);
    } else if (style->finish != DOT) {
        stroke_with_halo(pen, style->colour, (style->shape == CROSS ? 2.4 : 1.4) * zoom);
    }
    cairo_new_path(pen);
}

/* Writes an entry's name, and returns the x of its key. */
static double add_entry(struct legend *legend, const char *name)
{
    cairo_text_extents_t extents;
    cairo_text_extents(legend->pen, name, &extents);
    if (legend->x > legend->left && legend->x + KEY_WIDTH + extents.x_advance > legend->right) {
        legend->x = legend->left;
        legend->y += LINE_HEIGHT;
    }
    const double x = legend->x;
    set_colour(legend->pen, INK, 1);
    legend->x +=
        KEY_WIDTH + put_text(legend->pen, x + KEY_WIDTH, legend->y + 4, 0, name) + ENTRY_GAP;
    return x + 8;
}

void list_symbols(struct legend *legend, unsigned symbols)
{
    for (enum symbol symbol = 0; symbol < SYMBOLS; symbol++) {
        if (symbols >> symbol & 1) {
            const double x = add_entry(legend, STYLES[symbol].name);
            draw_symbol(legend->pen, symbol, x, legend->y, fmin(8 / STYLES[symbol].size, 1));
        }
    }
}

void list_line(struct legend *legend, const unsigned *colours, size_t count, const char *name)
{
    const double x = add_entry(legend, name);
    const double piece = 16 / (double)count;
    for (size_t i = 0; i < count; i++) {
        set_colour(legend->pen, colours[i], 1);
        cairo_rectangle(legend->pen, x - 8 + piece * (double)i, legend->y - 1.5, piece, 3);
        cairo_fill(legend->pen);
    }
}
