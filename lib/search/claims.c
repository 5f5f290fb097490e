#include "search/claims.h"

/* In swaths: routes this far apart see little of the same. */
static const double CLAIM_REACH = 1.15;

void migrad_claims_release(const struct chart *chart, struct agent *agent)
{
    while (agent->claim_count) {
        const struct claim claim = agent->claims[--agent->claim_count];
        chart->claimed[claim.node] -= claim.weight;
    }
}

/* Breadth first, so that walls stop a claim. A node's parent is the route's node that reached it.
 */
void migrad_claims_stake(const struct turn *turn, const uint32_t *nodes, size_t count)
{
    struct chart *chart = turn->mission->chart;
    struct agent *agent = turn->agent;
    struct tree *tree = &chart->tree;
    const struct node *all = chart->roadmap.nodes.at;
    const double per_reach = 1 / (CLAIM_REACH * turn->footprint.swath);
    migrad_claims_release(chart, agent);
    tree_clear(tree);
    for (size_t i = 0; i < count && i < MAX_CLAIMS; i++) {
        if (!tree_has(tree, nodes[i]))
            agent->claims[agent->claim_count++] = (struct claim){nodes[i], FULL_CLAIM};
        tree->branches[nodes[i]] = (struct branch){tree->search, nodes[i]};
    }
    for (size_t i = 0; i < agent->claim_count; i++) {
        const struct claim claim = agent->claims[i];
        const uint32_t source = tree->branches[claim.node].parent;
        chart->claimed[claim.node] += claim.weight;
        EACH_EDGE(edge, &chart->roadmap, claim.node)
        {
            if (tree_has(tree, edge->to) || agent->claim_count == MAX_CLAIMS)
                continue;
            const double weight =
                FULL_CLAIM * (1 - distance(all[edge->to].at, all[source].at) * per_reach);
            if (weight >= 1) {
                tree->branches[edge->to] = (struct branch){tree->search, source};
                agent->claims[agent->claim_count++] = (struct claim){edge->to, (uint32_t)weight};
            }
        }
    }
}
