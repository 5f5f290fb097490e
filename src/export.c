#include "export.h"

#include "report.h"
#include "ros_map.h"

static const char *const KINDS[] = {"event", "hazard"};

struct raster belief_from_above(const migrad_belief *belief)
{
    if (!belief)
        return (struct raster){0};
    migrad_belief_summary summary;
    double *values = get_marginals(belief, &summary);
    const size_t layer = summary.cells[0] * summary.cells[1];
    for (size_t cell = layer; cell < summary.cell_count; cell++)
        values[cell % layer] = fmax(values[cell % layer], values[cell]);
    return (struct raster){summary.cells[0], summary.cells[1], values};
}

static migrad_belief *belief_of(migrad_mission *mission, size_t kind)
{
    return kind ? migrad_mission_hazards(mission) : migrad_mission_events(mission);
}

static migrad_status put_detections(FILE *stream, void *mission, migrad_error *error)
{
    fputs("kind,id,x,y,z,probability,radius\n", stream);
    for (size_t kind = 0; kind < LENGTH(KINDS) && belief_of(mission, kind); kind++) {
        const migrad_detection *found;
        size_t count;
        const migrad_status status =
            migrad_belief_detect(belief_of(mission, kind), &found, &count, error);
        if (status != MIGRAD_OK)
            return status;
        for (; count--; found++)
            fprintf(stream, "%s,%zu,%.12g,%.12g,%.12g,%.6g,%.6g\n", KINDS[kind], (size_t)found->id,
                    found->position[0], found->position[1], found->position[2], found->probability,
                    found->radius);
    }
    return MIGRAD_OK;
}

void export_mission(const char *prefix, const struct scenario *scenario, migrad_mission *mission)
{
    if (!prefix)
        return;
    for (size_t kind = 0; kind < LENGTH(KINDS) && belief_of(mission, kind); kind++) {
        const struct raster map = belief_from_above(belief_of(mission, kind));
        write_ros_map(text("%s-%ss", prefix, KINDS[kind]), map, scenario->min, scenario->max);
        free(map.values);
    }
    MUST(migrad_file_replace(text("%s-detections.csv", prefix), put_detections, mission, &failure));
}
