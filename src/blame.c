#include "blame.h"

const struct option_key SPACE_KEYS[] = {
    {"min", "area.min"},
    {"max", "area.max"},
    {"occupancy", "map"},
    {"robot_radius", "team.radius"},
    {0},
};

const struct option_key MISSION_KEYS[] = {
    {"events.sensors", "sensor"},
    {"events.sensors", "sensors"},
    {"events.failure", "failure"},
    {"hazards.failure", "failure"},
    {"events.refine.cells", "events.refine"},
    {"hazards.refine.cells", "hazards.refine"},
    {"events.kind", "events.belief"},
    {"hazards.kind", "hazards.belief"},
    {"events.expected", "events.prior.expected"},
    {"hazards.expected", "hazards.prior.expected"},
    {"max_risk", "team.max_risk"},
    {"loss_price", "team.loss_price"},
    {"risk_budget", "team.risk_budget"},
    {0},
};

const struct option_key WORLD_KEYS[] = {
    {"events", "truth.events"},
    {"event_count", "truth.events"},
    {"hazards", "truth.hazards"},
    {"hazard_count", "truth.hazards"},
    {"decoys", "truth.decoys"},
    {"decoy_count", "truth.decoys"},
    {"strengths", "truth.strengths"},
    {"clearance", "truth.clearance"},
    {"sensors", "truth.sensor"},
    {"starts", "team.start"},
    {"base", "team.base"},
    {"robot_count", "team.robots"},
    {0},
};

/* As far down the path as the file goes. It has no node if the file lacks even the first key. */
static struct setting follow(struct setting parent, const char *path)
{
    const size_t length = strcspn(path, ".");
    const struct setting found = get(parent, text("%.*s", (int)length, path));
    const struct setting deeper =
        found.node && path[length] ? follow(found, path + length + 1) : found;
    return deeper.node ? deeper : found;
}

void reject_option(struct setting root, const struct option_key *keys, const char *otherwise,
                   const migrad_error *error)
{
    const char *option = migrad_error_field(error);
    struct setting found = {0};
    for (; keys->option && !found.node; keys++) {
        if (!strcmp(keys->option, option))
            found = follow(root, keys->key);
    }
    if (!found.node)
        found = follow(root, option);
    reject(found.node ? found : get(root, otherwise), "%s", error->message);
}
