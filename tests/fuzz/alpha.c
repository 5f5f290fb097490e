#include "fuzz/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_policy((const char *)data, size, NULL, 0);
    return 0;
}
