#include "belief/intensity.h"

#include <string.h>

enum { AT_ONCE = 256, STRIP = 64, PAGE = 512 };

/* Stands in for the log of 0, which could be neither interpolated nor outweighed. */
static const double RULED_OUT = -40;

struct batch {
    size_t count, cells[AT_ONCE];
    double points[AT_ONCE][3];
};

static void fold_batch(const struct intensity *intensity, const struct likelihood *model,
                       const struct trial *trial, struct batch *batch)
{
    double chance[AT_ONCE];
    // a cell on a sharp edge is only partly cleared
    migrad_pose pose = trial->pose;
    pose.position_error =
        hypot(pose.position_error, intensity->is_sharp * intensity->grid.side[0] / 3);
    if (migrad_likelihood_evaluate(model, &pose, batch->points[0], batch->count, chance, NULL, NULL,
                                   NULL) == MIGRAD_OK) {
        for (size_t i = 0; i < batch->count; i++)
            chance[i] = 1 - chance[i];
        model->math->log(chance, batch->count);
        for (size_t i = 0; i < batch->count; i++)
            intensity->logs[batch->cells[i]] += trial->exposure * MAX(chance[i], RULED_OUT);
    }
    batch->count = 0;
}

void migrad_intensity_fold(const struct intensity *intensity, const struct likelihood *model,
                           const struct trial *trial, double reach, size_t band, size_t bands)
{
    const struct grid *grid = &intensity->grid;
    const double *at = trial->pose.position;
    reach += intensity->is_sharp * grid->side[0];
    const struct window window = grid_window(grid, at, at, reach);
    const struct floor *floor = &model->space->floor;
    struct sight sight = {.unit = 0};
    if (bands > 1 && window.low[1] / STRIP == window.high[1] / STRIP &&
        window.low[1] / STRIP % bands != band)
        return;
    const struct likelihood seeing = migrad_likelihood_at(model, &trial->pose, reach, &sight);
    struct batch batch;
    batch.count = 0;
    for (size_t z = window.low[2]; z <= window.high[2]; z++) {
        for (size_t y = window.low[1]; y <= window.high[1]; y++) {
            const double along_y = grid_middle(grid, 1, y), along_z = grid_middle(grid, 2, z);
            const double half =
                sqrt(square(reach) - square(along_y - at[1]) - square(along_z - at[2]));
            if (!(half >= 0) || y / STRIP % bands != band)
                continue;
            const size_t row = grid_index(grid, 0, y, z), last = grid_along(grid, 0, at[0] + half);
            for (size_t x = grid_along(grid, 0, at[0] - half); x <= last; x++) {
                memcpy(batch.points[batch.count],
                       (double[3]){grid_middle(grid, 0, x), along_y, along_z},
                       sizeof *batch.points);
                batch.cells[batch.count] = row + x;
                // a cell in a wall stands for the floor beside it, which is interpolated from it
                batch.count += !floor->free || migrad_floor_snap(floor, batch.points[batch.count],
                                                                 1.5 * grid->side[0]);
                if (batch.count == AT_ONCE)
                    fold_batch(intensity, &seeing, trial, &batch);
            }
        }
    }
    fold_batch(intensity, &seeing, trial, &batch);
}

double migrad_intensity_at(const struct intensity *intensity, const double position[3])
{
    const struct grid *grid = &intensity->grid;
    if (intensity->is_sharp)
        return intensity->logs[grid_cell(grid, position)];
    // the outermost half cell is extrapolated
    size_t corner = 0, step[3] = {0}, stride = 1;
    double share[3] = {0};
    for (int axis = 0; axis < (grid->dimensions == 3 ? 3 : 2); stride *= grid->cells[axis++]) {
        const double along = (position[axis] - grid->min[axis]) * grid->per_side[axis] - 0.5;
        const int32_t last = MAX((int32_t)grid->cells[axis] - 2, 0),
                      low = MIN((int32_t)MAX(along, 0), last);
        corner += (size_t)low * stride;
        step[axis] = grid->cells[axis] > 1 ? stride : 0;
        share[axis] = along - low;
    }
    double layers[2] = {0};
    for (size_t z = 0; z <= (step[2] > 0); z++) {
        const double *south = intensity->logs + corner + z * step[2], *north = south + step[1];
        const double low = south[0] + share[0] * (south[step[0]] - south[0]);
        layers[z] = low + share[1] * (north[0] + share[0] * (north[step[0]] - north[0]) - low);
    }
    return MIN(step[2] ? layers[0] + share[2] * (layers[1] - layers[0]) : layers[0], 0);
}

/* Pages that no reading has touched take one byte. */
void migrad_intensity_archive(struct intensity *intensity, struct archive *archive)
{
    for (size_t first = 0; first < intensity->grid.count; first += PAGE) {
        double *page = intensity->logs + first;
        const size_t count = MIN(intensity->grid.count - first, PAGE);
        uint8_t is_touched = 0;
        for (size_t i = 0; !archive->reading && i < count; i++)
            is_touched |= page[i] != 0;
        ARCHIVE(archive, is_touched);
        migrad_archive_bytes(archive, page, is_touched ? count * sizeof *page : 0);
        for (size_t i = 0; archive->reading && is_touched && i < count; i++)
            migrad_archive_require(archive, page[i] <= 0 && page[i] > -1e100);
    }
}
