#pragma once

#include "fusion/cpu/simd/loop.hpp"
#include "fusion/cpu/simd/vector.hpp"
#ifdef __AVX512F__
#include "fusion/cpu/simd/erf_pieces.hpp"
#include "fusion/cpu/simd/tanh_pieces.hpp"
#endif

// glibc's vector math library, called by its ABI names so that it is used at any optimisation level.
namespace ingot::detail::host::INGOT_ISA {

/// Has a member `run`, for a group, where the library has the operation.
template <opcode Op, class T>
struct vector_math {};

#ifdef __x86_64__

#if defined(__AVX512F__)
#define INGOT_FLOAT_PREFIX "_ZGVeN16"
#define INGOT_DOUBLE_PREFIX "_ZGVeN8"
#elif defined(__AVX2__)
#define INGOT_FLOAT_PREFIX "_ZGVdN8"
#define INGOT_DOUBLE_PREFIX "_ZGVdN4"
#else
#define INGOT_FLOAT_PREFIX "_ZGVbN4"
#define INGOT_DOUBLE_PREFIX "_ZGVbN2"
#endif

using float_vector = float __attribute__((vector_size(vector_bytes)));
using double_vector = double __attribute__((vector_size(vector_bytes)));

template <class T, class Vector, auto Function>
struct library_group {
  static INGOT_FN Vector load(const void* values, std::size_t at) {
    Vector loaded;
    __builtin_memcpy(&loaded, static_cast<const char*>(values) + at, sizeof(Vector));
    return loaded;
  }

  template <int N>
  static INGOT_FN void run(void* out, const void* a, const void* b, const void* /*c*/) {
    for (std::size_t at = 0; at < N * sizeof(T); at += sizeof(Vector)) {
      Vector values = load(a, at);
      if constexpr (requires { Function(values); }) {
        values = Function(values);
      } else {
        values = Function(values, load(b, at));
      }
      __builtin_memcpy(static_cast<char*>(out) + at, &values, sizeof(Vector));
    }
  }
};

#define INGOT_VECTOR_FUNCTION(name, T, symbol, ...)                     \
  INGOT_API T##_vector name##_##T##s(__VA_ARGS__) noexcept asm(symbol); \
  template <>                                                           \
  struct vector_math<opcode::name, T> : library_group<T, T##_vector, name##_##T##s> {};
#define INGOT_VECTOR_MATH_1(name)                                                     \
  INGOT_VECTOR_FUNCTION(name, float, INGOT_FLOAT_PREFIX "v_" #name "f", float_vector) \
  INGOT_VECTOR_FUNCTION(name, double, INGOT_DOUBLE_PREFIX "v_" #name, double_vector)
#define INGOT_VECTOR_MATH_2(name)                                                                    \
  INGOT_VECTOR_FUNCTION(name, float, INGOT_FLOAT_PREFIX "vv_" #name "f", float_vector, float_vector) \
  INGOT_VECTOR_FUNCTION(name, double, INGOT_DOUBLE_PREFIX "vv_" #name, double_vector, double_vector)

INGOT_VECTOR_MATH_1(exp)
INGOT_VECTOR_MATH_1(exp2)
INGOT_VECTOR_MATH_1(exp10)
INGOT_VECTOR_MATH_1(expm1)
INGOT_VECTOR_MATH_1(log)
INGOT_VECTOR_MATH_1(log2)
INGOT_VECTOR_MATH_1(log10)
INGOT_VECTOR_MATH_1(log1p)
INGOT_VECTOR_MATH_1(cbrt)
INGOT_VECTOR_MATH_1(sin)
INGOT_VECTOR_MATH_1(cos)
INGOT_VECTOR_MATH_1(tan)
INGOT_VECTOR_MATH_1(asin)
INGOT_VECTOR_MATH_1(acos)
INGOT_VECTOR_MATH_1(atan)
INGOT_VECTOR_MATH_1(sinh)
INGOT_VECTOR_MATH_1(cosh)
INGOT_VECTOR_MATH_1(asinh)
INGOT_VECTOR_MATH_1(acosh)
INGOT_VECTOR_MATH_1(atanh)
INGOT_VECTOR_MATH_1(erfc)
INGOT_VECTOR_MATH_2(atan2)
INGOT_VECTOR_MATH_2(hypot)
INGOT_VECTOR_MATH_2(pow)

#ifdef __AVX512F__
template <>
struct vector_math<opcode::erf, float> : library_group<float, float_vector, erf_by_pieces> {};
INGOT_VECTOR_FUNCTION(erf, double, INGOT_DOUBLE_PREFIX "v_erf", double_vector)
template <>
struct vector_math<opcode::tanh, float> : library_group<float, float_vector, tanh_by_pieces> {};
INGOT_VECTOR_FUNCTION(tanh, double, INGOT_DOUBLE_PREFIX "v_tanh", double_vector)

// One instruction each. The masked forms spare GCC a false warning about an undefined vector.
#define INGOT_EXPONENT_INSTRUCTIONS(T, suffix, every_lane)                               \
  INGOT_FN T##_vector scaled_##T##s(T##_vector x, T##_vector n) {                        \
    return _mm512_maskz_scalef_##suffix(every_lane, x, n);                               \
  }                                                                                      \
  INGOT_FN T##_vector exponents_of_##T##s(T##_vector x) {                                \
    return _mm512_maskz_getexp_##suffix(every_lane, x);                                  \
  }                                                                                      \
  template <>                                                                            \
  struct vector_math<opcode::ldexp, T> : library_group<T, T##_vector, scaled_##T##s> {}; \
  template <>                                                                            \
  struct vector_math<opcode::logb, T> : library_group<T, T##_vector, exponents_of_##T##s> {};
INGOT_EXPONENT_INSTRUCTIONS(float, ps, 0xffff)
INGOT_EXPONENT_INSTRUCTIONS(double, pd, 0xff)
#else
INGOT_VECTOR_MATH_1(erf)
INGOT_VECTOR_MATH_1(tanh)
#endif

#endif

}  // namespace ingot::detail::host::INGOT_ISA
