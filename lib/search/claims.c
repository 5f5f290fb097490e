/* Each robot claims what its route will see, and the others discount that. */
#include "search/mission.h"

void migrad_claim(migrad_mission *mission, struct agent *agent, const uint32_t *nodes, size_t count,
                  double reach)
{
    while (agent->claim_count) {
        const struct claim claim = agent->claims[--agent->claim_count];
        mission->claimed[claim.node] -= claim.weight;
    }
    // breadth first, so that walls stop a claim; each node remembers the route's node that reached
    // it
    const struct roadmap *roadmap = &mission->roadmap;
    const uint32_t search = next_search(mission);
    for (size_t i = 0; i < count && i < MAX_CLAIMS; i++) {
        if (mission->reached[nodes[i]].search != search)
            agent->claims[agent->claim_count++] = (struct claim){nodes[i], FULL_CLAIM};
        mission->reached[nodes[i]] = (struct reached){search, nodes[i]};
    }
    for (size_t i = 0; i < agent->claim_count; i++) {
        const struct node *node = &roadmap->nodes.at[agent->claims[i].node];
        const uint32_t source = mission->reached[agent->claims[i].node].parent;
        mission->claimed[agent->claims[i].node] += agent->claims[i].weight;
        for (uint32_t edge = node->first_edge;
             edge < node[1].first_edge && agent->claim_count < MAX_CLAIMS; edge++) {
            const uint32_t next = roadmap->edges.at[edge].to;
            if (mission->reached[next].search == search)
                continue;
            const double weight =
                FULL_CLAIM *
                (1 - distance(roadmap->nodes.at[next].at, roadmap->nodes.at[source].at) / reach);
            if (weight >= 1) {
                mission->reached[next] = (struct reached){search, source};
                agent->claims[agent->claim_count++] = (struct claim){next, (uint32_t)weight};
            }
        }
    }
}
