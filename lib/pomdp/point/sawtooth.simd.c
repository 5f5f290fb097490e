#include "pomdp/point/sawtooth.h"
#include "core/scalar.h"
#include "pomdp/scan.h"

/* Ratios only fall, so a vector of points is given up once none can beat the best. */
INLINE double scan_group(const struct support_group *group, const double *dense, double best,
                         size_t *work)
{
    enum { BETWEEN_CHECKS = 8 };
    for (size_t first = 0; first < group->count; first += LANES) {
        const double *row = group->rows + first;
        const vec depth =
            vec_select(lane_numbers(first) < (double)group->count, vec_load(row), vec_all(0));
        vec ratio = vec_all(1);
        size_t i = 0;
        while (i < group->size && vec_above(depth * ratio, vec_all(best))) {
            for (const size_t end = MIN(i + BETWEEN_CHECKS, group->size); i < end; i++)
                ratio = vec_min(ratio, dense[group->states[i]] * vec_load(row += group->room));
        }
        if (vec_above(depth * ratio, vec_all(best)))
            best = vec_largest(depth * ratio);
        *work += i + 4;
    }
    return best;
}

double SIMD_NAME(migrad_sawtooth_depth)(const struct sawtooth *bound, struct sparse belief,
                                        double known, double *dense, size_t *work)
{
    const uint64_t signature = signature_of(belief);
    for (size_t i = 0; i < belief.count; i++)
        dense[belief.index[i]] = belief.value[i];
    for (size_t i = 0; i < belief.count; i++) {
        for (uint32_t next = bound->first_groups[belief.index[i]]; next;
             next = bound->groups.at[next - 1].next, ++*work) {
            const struct support_group *group = &bound->groups.at[next - 1];
            if (!(group->signature & ~signature) && group->size <= belief.count - i)
                known = scan_group(group, dense, known, work);
        }
    }
    for (size_t i = 0; i < belief.count; i++)
        dense[belief.index[i]] = 0;
    return known;
}
