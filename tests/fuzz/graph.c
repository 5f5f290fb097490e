#include "fuzz/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char VECTORS[] = "0\n1 2 3 4 5\n\n1\n5 4 3 2 1\n";
    try_policy(VECTORS, sizeof VECTORS - 1, (const char *)data, size);
    return 0;
}
