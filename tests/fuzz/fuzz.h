#ifndef MIGRAD_FUZZ_H
#define MIGRAD_FUZZ_H

#include <migrad/migrad.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void insist(bool holds)
{
    if (!holds)
        abort();
}

#endif
