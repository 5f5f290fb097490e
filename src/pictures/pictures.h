/* The module for plots and images. */
#ifndef MIGRAD_PICTURES_H
#define MIGRAD_PICTURES_H

#include <migrad/belief.h>

/* Rows run from the bottom up. */
struct raster {
    size_t width, height;
    double *values;
};

/* Takes each row of an image in turn, from the bottom up. `row` has the image's size, and that one
 * row's values: brightness from 0 to 1, or NaN where a pixel is not opaque. */
typedef void (*row_taker)(struct raster row, size_t y, void *context);

struct mark {
    double x, y;
    size_t step;
    uint32_t robot;
    bool failed;
};

/* What a sensor reported, other than nothing. It is at the robot, but for a PLACED_SIGHTING. */
struct signal {
    enum signal_kind { TRIGGER, PLACED_SIGHTING, BEARING_ONLY, RANGE_ONLY, COUNT_RATE } kind;
    double x, y;
    union {
        struct {
            double range, bearing; // along the ground, and from the x axis
        };
        struct {
            double counts, duration;
        };
    };
};

enum series { EVENT_UNCERTAINTY, HAZARD_UNCERTAINTY, INFORMATION, SERIES };

struct sample {
    double step, values[SERIES]; // NaN where there is none
};

struct point_list {
    const double *at; // x, y, z
    size_t count;
};

struct finding {
    migrad_detection detection;
    bool is_confirmed;
};

/* One belief, and the truth that it is about. */
struct estimate {
    struct raster map;        // its marginals; no values if there is no such belief
    struct finding *findings; // most probable first
    size_t finding_count;
    struct point_list truth;
    bool is_sampled; // its series is then an expected count, and not an entropy
};

struct figure {
    double min[2], max[2];
    bool has_height;                   // the maps then look down through the area
    const migrad_space_options *space; // for its map and polygons
    struct estimate events, hazards;
    struct raster coverage;
    struct point_list decoys;
    struct mark *marks; // drawing reorders them
    size_t mark_count;
    struct signal *signals;
    size_t signal_count;
    struct sample *samples;
    size_t sample_count;
};

struct fit_figure;

/* Each returns NULL, or the cause of its failure. */
struct pictures {
    const char *(*plot)(FILE *stream, const char *format, const struct figure *figure);
    /* Refuses a stream whose format, known by its content, is not named in `formats`. */
    const char *(*read_image)(FILE *stream, const char *formats, row_taker take, void *context);
    const char *(*plot_fit)(FILE *stream, const char *format, const struct fit_figure *figure);
};

const char *read_image(FILE *stream, const char *formats, row_taker take, void *context);
const char *plot_figure(FILE *stream, const char *format, const struct figure *figure);
const char *plot_fit(FILE *stream, const char *format, const struct fit_figure *figure);

#endif
