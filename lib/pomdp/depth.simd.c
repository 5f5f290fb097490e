#include "core/scalar.h"
#include "pomdp/sawtooth.h"
#include "pomdp/scan.h"

/* Ratios only fall, so a vector of points is given up once none can beat the best. */
INLINE double scan_face(const struct face *face, const double *dense, double best, size_t *work)
{
    enum { BETWEEN_CHECKS = 8 };
    for (size_t first = 0; first < face->count; first += LANES) {
        const double *row = face->rows + first;
        const vec depth =
            vec_select(lane_numbers(first) < (double)face->count, vec_load(row), vec_all(0));
        vec ratio = vec_all(1);
        size_t i = 0;
        while (i < face->size && vec_above(depth * ratio, vec_all(best))) {
            for (const size_t end = MIN(i + BETWEEN_CHECKS, face->size); i < end; i++)
                ratio = vec_min(ratio, dense[face->states[i]] * vec_load(row += face->room));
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
        for (uint32_t next = bound->first_faces[belief.index[i]]; next;
             next = bound->faces.at[next - 1].next, ++*work) {
            const struct face *face = &bound->faces.at[next - 1];
            if (!(face->signature & ~signature) && face->size <= belief.count - i)
                known = scan_face(face, dense, known, work);
        }
    }
    for (size_t i = 0; i < belief.count; i++)
        dense[belief.index[i]] = 0;
    return known;
}
