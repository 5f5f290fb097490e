#include "pomdp/scan.h"

struct choice SIMD_NAME(migrad_sheet_best)(const struct sheet *sheet, struct sparse belief)
{
    return scan_sheet((struct scan){sheet, belief, .skip = SIZE_MAX});
}
