/* Differentiating the gradient's own code gives the Fisher terms that Remark 3 omits. */
#define TANGENTS HESSIAN_COLUMNS
#include "migrad/kernel.h"
#include "migrad/objectives.h"

void SIMD_NAME(migrad_hessian_kernel)(const struct group *group, struct group_result *result)
{
    evaluate_group(group, result);
}
