#include "belief/hypotheses.h"

#include "core/scalar.h"
#include "core/status.h"

void migrad_table_clear(const struct table *table, size_t set, size_t count)
{
    for (size_t plane = 0; plane < table_plane_count(table); plane++) {
        for (size_t i = set; i < set + count; i++)
            table->planes[plane * table->stride + i] = plane == 0;
    }
}

static void store(const struct table *table, size_t set, double chance, const double *gradient,
                  const double *hessian)
{
    table->planes[set] = 1 - chance;
    for (size_t a = 0; table->order > 0 && a < table->axis_count; a++) {
        table_first(table, a)[set] = -gradient[table->axes[a]];
        for (size_t b = 0; table->order > 1 && b < table->axis_count; b++)
            table_second(table, a, b)[set] = -hessian[AXES * table->axes[a] + table->axes[b]];
    }
}

migrad_status migrad_table_points(const struct table *table, size_t set,
                                  const struct likelihood *model, const migrad_pose *pose,
                                  const double *points, size_t count, migrad_error *error)
{
    enum { AT_ONCE = 64 };
    double chance[AT_ONCE], gradient[AT_ONCE * AXES], hessian[AT_ONCE * AXES_SQUARED];
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const size_t batch = MIN(count - first, AT_ONCE);
        TRY(migrad_likelihood_evaluate(model, pose, points + 3 * first, batch, chance,
                                       table->order > 0 ? gradient : NULL,
                                       table->order > 1 ? hessian : NULL, error));
        for (size_t i = 0; i < batch; i++)
            store(table, set + first + i, chance[i], gradient + AXES * i,
                  hessian + AXES_SQUARED * i);
    }
    return MIGRAD_OK;
}
