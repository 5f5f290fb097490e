#include "core/dispatch.h"

#include "core/status.h"

bool migrad_isa_available(migrad_isa isa)
{
#ifdef __x86_64__
    if (isa == MIGRAD_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (isa == MIGRAD_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return isa == MIGRAD_ISA_BEST || isa == MIGRAD_ISA_BASELINE;
}

migrad_status migrad_isa_resolve(migrad_isa *isa, migrad_error *error)
{
    if (!migrad_isa_available(*isa))
        return REFUSE(error, "this processor lacks the instruction set asked for (%d)", (int)*isa);
    if (*isa == MIGRAD_ISA_BEST) {
        *isa = MIGRAD_ISA_AVX512;
        while (!migrad_isa_available(*isa))
            (*isa)--;
    }
    return MIGRAD_OK;
}
