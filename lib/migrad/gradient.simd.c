#define TANGENTS 0
#include "migrad/objectives.h"

void SIMD_NAME(migrad_gradient_kernel)(const struct group *group, struct group_result *result)
{
    evaluate_group(group, result);
}
