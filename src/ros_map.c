#include "ros_map.h"

#include <errno.h>

enum mode { TRINARY, SCALE, RAW };
enum { FREE = 0, FREE_UP_TO = 19, OCCUPIED = 100, UNKNOWN = -1 };

void load_image(struct setting setting, row_taker take, void *context)
{
    static const char *const FORMATS[] = {"pgm", "pbm",  "ppm", "pnm",  "png", "bmp",
                                          "jpg", "jpeg", "tif", "tiff", "gif", NULL};
    const char *path = as_path(setting), *dot = strrchr(path, '.');
    const int format = dot ? find_word(dot + 1, FORMATS) : -1;
    FILE *file = fopen(path, "rb");
    if (!file)
        reject(setting, "cannot read the image %s: %s", path, strerror(errno));
    if (format < 0)
        reject(setting, "the image %s must end in %s", path, list_words(FORMATS));

    const char *cause = pictures()->read_image(file, FORMATS[format], take, context);
    if (cause)
        reject(setting, "cannot read the image %s: %s", path, cause);
    fclose(file);
}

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

/* ROS pixels are square, and a belief's cells need not be. */
struct drawing {
    struct raster cells;
    const double *min, *max;
    double resolution;
    size_t width, height;
    const char *image;
};

static migrad_status put_image(FILE *stream, void *context, migrad_error *error)
{
    (void)error;
    const struct drawing *map = context;
    fprintf(stream, "P5\n%zu %zu\n255\n", map->width, map->height);
    for (size_t row = map->height; row--;) {
        const size_t y = (size_t)fmin(((double)row + 0.5) * map->resolution /
                                          (map->max[1] - map->min[1]) * (double)map->cells.height,
                                      (double)map->cells.height - 1);
        for (size_t column = 0; column < map->width; column++) {
            const size_t x =
                (size_t)fmin(((double)column + 0.5) * map->resolution /
                                 (map->max[0] - map->min[0]) * (double)map->cells.width,
                             (double)map->cells.width - 1);
            putc_unlocked((int)round(255 * (1 - map->cells.values[y * map->cells.width + x])),
                          stream);
        }
    }
    return MIGRAD_OK;
}

static migrad_status put_description(FILE *stream, void *context, migrad_error *error)
{
    (void)error;
    const struct drawing *map = context;
    fputs("image: '", stream);
    for (const char *c = map->image; *c; c++)
        fprintf(stream, *c == '\'' ? "'%c" : "%c", *c);
    // with these thresholds, `scale` loads each probability as a percentage
    fprintf(stream,
            "'\nmode: scale\nresolution: %.15g\norigin: [%.15g, %.15g, 0.0]\nnegate: "
            "0\noccupied_thresh: 0.999\nfree_thresh: 0.001\n",
            map->resolution, map->min[0], map->min[1]);
    return MIGRAD_OK;
}

void write_ros_map(const char *prefix, struct raster probabilities, const double min[2],
                   const double max[2])
{
    const double width = max[0] - min[0], height = max[1] - min[1];
    const char *image = text("%s.pgm", prefix), *slash = strrchr(image, '/');
    struct drawing map = {
        probabilities, min, max,
        fmin(width / (double)probabilities.width, height / (double)probabilities.height),
        .image = slash ? slash + 1 : image};
    map.width = (size_t)round(width / map.resolution);
    map.height = (size_t)round(height / map.resolution);
    MUST(migrad_file_replace(image, put_image, &map, &failure));
    MUST(migrad_file_replace(text("%s.yaml", prefix), put_description, &map, &failure));
}
