/* Who is evaluated with whom. */
#include "migrad/team.h"

static double gap_squared(const struct team *team, size_t a, size_t b)
{
    return distance_squared(team->members.at[a].robot->pose.position,
                            team->members.at[b].robot->pose.position);
}

static size_t root(struct member *members, size_t member)
{
    while (members[member].cluster != member)
        member = members[member].cluster = members[members[member].cluster].cluster;
    return member;
}

void migrad_team_cluster(struct team *team, double independent_beyond)
{
    struct member *members = team->members.at;
    const size_t count = team->members.count;
    for (size_t a = 0; a < count; a++) {
        members[a].cluster = a;
        members[a].next = count;
        members[a].cluster_size = 0;
        for (size_t b = 0; b < a; b++) {
            if (gap_squared(team, a, b) <= square(independent_beyond)) {
                const size_t ours = root(members, a), theirs = root(members, b);
                members[MAX(ours, theirs)].cluster = MIN(ours, theirs);
            }
        }
    }
    for (size_t a = count; a--;) {
        struct member *first = &members[members[a].cluster = root(members, a)];
        first->cluster_size++;
        if (first != &members[a]) {
            members[a].next = first->next;
            first->next = a;
        }
    }
}

size_t migrad_team_nearest(const struct team *team, size_t member, size_t most,
                           size_t nearest[MAX_GROUP])
{
    struct ranked found[MAX_GROUP + 1] = {{0}};
    struct heap heap = {found, 0};
    for (size_t other = team->members.at[member].cluster; other < team->members.count;
         other = team->members.at[other].next) {
        const double closeness = -gap_squared(team, member, other);
        if (other != member && (heap.count + 1 < most || (heap.count && closeness > found[0].key)))
            heap_push(&heap, closeness, other);
        if (heap.count == most)
            heap_pop(&heap);
    }
    nearest[0] = member;
    for (size_t i = 0; i < heap.count; i++)
        nearest[1 + i] = found[i].item;
    return 1 + heap.count;
}
