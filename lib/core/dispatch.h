/* Choosing at run time among the builds of a *.simd.c file, one per instruction set. */
#ifndef MIGRAD_CORE_DISPATCH_H
#define MIGRAD_CORE_DISPATCH_H

#include <migrad/core.h>

/* Replaces MIGRAD_ISA_BEST by the set that it stands for, and refuses one that cannot run. */
migrad_status migrad_isa_resolve(migrad_isa *isa, migrad_error *error);

/* `type` may be a function type or a const struct of functions. */
#define SIMD_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512

#ifdef __x86_64__
#define SIMD_PICK(isa, name) \
    ((isa) == MIGRAD_ISA_AVX512 ? &name##_avx512 \
     : (isa) == MIGRAD_ISA_AVX2 ? &name##_avx2 \
                                : &name##_baseline)
#else
#define SIMD_PICK(isa, name) ((void)(isa), &name##_baseline)
#endif

#endif
