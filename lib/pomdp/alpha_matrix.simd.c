#include "pomdp/scan.h"

struct choice SIMD_NAME(migrad_matrix_best)(const struct alpha_matrix *matrix, struct sparse belief)
{
    return scan_matrix((struct scan){matrix, belief, .skip = SIZE_MAX});
}
