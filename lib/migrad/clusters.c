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
    struct ranked *by_x = team->by_x.at;
    for (size_t a = 0; a < count; a++) {
        members[a].cluster = a;
        members[a].next = count;
        members[a].cluster_size = 0;
        by_x[a] = (struct ranked){members[a].robot->pose.position[0], a};
    }
    sort_descending(by_x, count);
    for (size_t i = 0; i < count; i++) {
        members[by_x[i].item].rank = i;
        for (size_t j = i + 1; j < count && by_x[i].key - by_x[j].key <= independent_beyond; j++) {
            if (gap_squared(team, by_x[i].item, by_x[j].item) <= square(independent_beyond)) {
                const size_t ours = root(members, by_x[i].item),
                             theirs = root(members, by_x[j].item);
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
    const struct member *members = team->members.at;
    const struct ranked *by_x = team->by_x.at, own = by_x[members[member].rank];
    for (int way = -1; way <= 1; way += 2) {
        for (size_t rank = members[member].rank + (size_t)way; rank < team->members.count;
             rank += (size_t)way) {
            const size_t other = by_x[rank].item;
            const double furthest = heap.count + 1 < most ? INFINITY : -found[0].key,
                         gap = gap_squared(team, member, other);
            if (square(by_x[rank].key - own.key) >= furthest)
                break;
            if (gap < furthest && members[other].cluster == members[member].cluster)
                heap_push(&heap, -gap, other);
            if (heap.count == most)
                heap_pop(&heap);
        }
    }
    nearest[0] = member;
    for (size_t i = 0; i < heap.count; i++)
        nearest[1 + i] = found[i].item;
    return 1 + heap.count;
}
