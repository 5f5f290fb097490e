/* One vector type for *.simd.c files, which are compiled once for each instruction set. */
#ifndef MIGRAD_CORE_SIMD_H
#define MIGRAD_CORE_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

// the Makefile names the set, since the user's own flags may enable wider ones
#if defined(SIMD_avx512)
#define LANES 8
#define SIMD_NAME(name) name##_avx512
#define SIMD_SLEEF(function, ulp) Sleef_##function##d8_##ulp##avx512f
#define SIMD_CALL(operation) _mm512_##operation##_pd
#define SIMD_SLEEF_FLOATS(function, ulp) Sleef_##function##f16_##ulp##avx512f
#define SIMD_CALL_FLOATS(operation) _mm512_##operation##_ps
#elif defined(SIMD_avx2)
#define LANES 4
#define SIMD_NAME(name) name##_avx2
#define SIMD_SLEEF(function, ulp) Sleef_##function##d4_##ulp##avx2
#define SIMD_CALL(operation) _mm256_##operation##_pd
#define SIMD_SLEEF_FLOATS(function, ulp) Sleef_##function##f8_##ulp##avx2
#define SIMD_CALL_FLOATS(operation) _mm256_##operation##_ps
#elif defined(__x86_64__)
#define LANES 2
#define SIMD_NAME(name) name##_baseline
#define SIMD_SLEEF(function, ulp) Sleef_##function##d2_##ulp##sse2
#define SIMD_CALL(operation) _mm_##operation##_pd
#define SIMD_SLEEF_FLOATS(function, ulp) Sleef_##function##f4_##ulp##sse2
#define SIMD_CALL_FLOATS(operation) _mm_##operation##_ps
#else
#define LANES 2
#define SIMD_NAME(name) name##_baseline
#define SIMD_SLEEF(function, ulp) Sleef_##function##d2_##ulp##advsimd
#define SIMD_CALL(operation) v##operation##q_f64
#define SIMD_SLEEF_FLOATS(function, ulp) Sleef_##function##f4_##ulp##advsimd
#define SIMD_CALL_FLOATS(operation) v##operation##q_f32
#endif

#define INLINE static inline __attribute__((always_inline))

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t vec_mask __attribute__((vector_size(LANES * sizeof(double))));

INLINE vec vec_all(double value)
{
    return value - (vec){0};
}

INLINE vec vec_load(const double *from)
{
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void vec_store(double *to, vec value)
{
    memcpy(to, &value, sizeof value);
}

INLINE vec vec_select(vec_mask mask, vec yes, vec no)
{
    return (vec)((mask & (vec_mask)yes) | (~mask & (vec_mask)no));
}

INLINE vec vec_max(vec a, vec b)
{
    return SIMD_CALL(max)(a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return SIMD_CALL(min)(a, b);
}

/* Bit i is set where lane i of `a` is above that of `b`. */
INLINE unsigned vec_above(vec a, vec b)
{
#if defined(SIMD_avx512)
    return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
#elif defined(__x86_64__)
    return (unsigned)SIMD_CALL(movemask)((vec)(a > b));
#else
    return (unsigned)(a[0] > b[0]) | (unsigned)(a[1] > b[1]) << 1;
#endif
}

INLINE double vec_sum(vec value)
{
#if defined(SIMD_avx512)
    return _mm512_reduce_add_pd(value);
#elif defined(SIMD_avx2)
    return (value[0] + value[2]) + (value[1] + value[3]);
#else
    return value[0] + value[1];
#endif
}

INLINE double vec_largest(vec value)
{
#if defined(SIMD_avx512)
    return _mm512_reduce_max_pd(value);
#else
    double largest = value[0];
    for (int lane = 1; lane < LANES; lane++)
        largest = value[lane] > largest ? value[lane] : largest;
    return largest;
#endif
}

// these need <sleef.h>
#define vec_log(value) SIMD_SLEEF(log, u35)(value)
#define vec_log1p(value) SIMD_SLEEF(log1p, u10)(value)
#define vec_exp(value) SIMD_SLEEF(exp, u10)(value)

#endif
