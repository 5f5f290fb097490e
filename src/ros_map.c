#include "ros_map.h"

#include "images.h"

enum mode { TRINARY, SCALE, RAW };
enum { FREE = 0, FREE_UP_TO = 19, OCCUPIED = 100, UNKNOWN = -1 };

struct thresholds {
    enum mode mode;
    bool negate;
    double occupied, free;
};

static int8_t classify(double brightness, const struct thresholds *rule)
{
    if (isnan(brightness))
        return UNKNOWN;
    if (rule->mode == RAW)
        return (int8_t)(round(255 * brightness) <= OCCUPIED ? round(255 * brightness) : UNKNOWN);
    // savers write grey 205 for unknown, and then a threshold that would make it free
    if (!rule->negate && rule->mode == TRINARY && fabs(255 * brightness - 205) < 1e-6)
        return UNKNOWN;
    const double darkness = rule->negate ? brightness : 1 - brightness;
    return (int8_t)(darkness > rule->occupied ? OCCUPIED : darkness < rule->free ? FREE : UNKNOWN);
}

struct loading {
    struct thresholds rule;
    migrad_space_options *options;
    int8_t *occupancy;
    struct map_counts counts;
};

static void classify_row(struct raster row, size_t y, void *context)
{
    struct loading *map = context;
    if (!y) {
        map->options->occupancy = map->occupancy = keep(row.width, row.height);
        map->options->width = (uint32_t)row.width;
        map->options->height = (uint32_t)row.height;
    }
    for (size_t x = 0, alike; x < row.width; x += alike) {
        for (alike = 1; x + alike < row.width && row.values[x + alike] == row.values[x];)
            alike++;
        const int8_t value = classify(row.values[x], &map->rule);
        memset(map->occupancy + y * row.width + x, value, alike);
        const bool is_free = value >= FREE && value <= FREE_UP_TO, is_occupied = value > 65;
        map->counts.free += is_free * alike;
        map->counts.occupied += is_occupied * alike;
        map->counts.unknown += (!is_free && !is_occupied) * alike;
    }
}

struct map_counts read_ros_map(const char *path, migrad_space_options *options)
{
    static const char *const MODES[] = {"trinary", "scale", "raw", NULL};
    const struct setting root = open_settings(path), origin = need(root, "origin");
    const struct thresholds rule = {(enum mode)as_choice(get(root, "mode"), MODES, TRINARY),
                                    as_flag(need(root, "negate"), false),
                                    as_between(need(root, "occupied_thresh"), 0, 1, 0),
                                    as_between(need(root, "free_thresh"), 0, 1, 0)};
    if (rule.free > rule.occupied)
        reject(get(root, "free_thresh"), "free_thresh is above occupied_thresh");
    if (list_length(origin) != 3)
        reject(origin, "origin needs [x, y, yaw], with decimal points");
    options->resolution = as_positive(need(root, "resolution"), 0);
    options->origin[0] = as_number(item(origin, 0), 0);
    options->origin[1] = as_number(item(origin, 1), 0);
    options->yaw = strcasestr(as_text(item(origin, 2)), "nan")
                       ? 0
                       : as_number(item(origin, 2), 0); // as some savers write

    struct loading map = {rule, options};
    load_image(need(root, "image"), classify_row, &map);
    close_settings(root);
    return map.counts;
}
