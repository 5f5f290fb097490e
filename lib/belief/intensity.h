/* What the readings that did not trigger have left of a Poisson prior.
 *
 * Each multiplies the intensity by 1 − k exactly, so it is added to a grid of logarithms and
 * forgotten. Values stand at the cells' centres, and are interpolated between them. */
#ifndef MIGRAD_BELIEF_INTENSITY_H
#define MIGRAD_BELIEF_INTENSITY_H

#include "belief/belief.h"

struct intensity {
    struct grid grid;
    double *logs;
    bool is_sharp; // a shape has an edge, which interpolating logarithms would move outwards
};

/* Adds a trial to every `bands`th strip of rows, so that threads can share the work. */
void migrad_intensity_fold(const struct intensity *intensity, const struct likelihood *model,
                           const struct trial *trial, double reach, size_t band, size_t bands);

double migrad_intensity_at(const struct intensity *intensity, const double position[3]);

void migrad_intensity_archive(struct intensity *intensity, struct archive *archive);

#endif
