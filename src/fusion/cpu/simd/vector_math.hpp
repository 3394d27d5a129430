#pragma once

#include "fusion/cpu/simd/loop.hpp"

// glibc's vector math library, called by its ABI names so that it is used at any optimisation level.
namespace ingot::detail::host::INGOT_ISA {

/// Has a member `run`, for a group, where the library has the operation.
template <opcode Op, class T>
struct vector_math {};

#ifdef __x86_64__

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#define INGOT_FLOAT_PREFIX "_ZGVeN16"
#define INGOT_DOUBLE_PREFIX "_ZGVeN8"
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#define INGOT_FLOAT_PREFIX "_ZGVdN8"
#define INGOT_DOUBLE_PREFIX "_ZGVdN4"
#else
inline constexpr int vector_bytes = 16;
#define INGOT_FLOAT_PREFIX "_ZGVbN4"
#define INGOT_DOUBLE_PREFIX "_ZGVbN2"
#endif

using float_vector = float __attribute__((vector_size(vector_bytes)));
using double_vector = double __attribute__((vector_size(vector_bytes)));

template <class T, class Vector, Vector (*Function)(Vector)>
struct library_group {
  template <int N>
  static INGOT_FN void run(void* out, const void* a, const void* /*b*/, const void* /*c*/) {
    for (std::size_t at = 0; at < N * sizeof(T); at += sizeof(Vector)) {
      Vector values;
      __builtin_memcpy(&values, static_cast<const char*>(a) + at, sizeof(Vector));
      values = Function(values);
      __builtin_memcpy(static_cast<char*>(out) + at, &values, sizeof(Vector));
    }
  }
};

#define INGOT_VECTOR_MATH(name)                                                                       \
  INGOT_API float_vector name##_floats(float_vector) noexcept asm(INGOT_FLOAT_PREFIX "v_" #name "f"); \
  INGOT_API double_vector name##_doubles(double_vector) noexcept asm(INGOT_DOUBLE_PREFIX "v_" #name); \
  template <>                                                                                         \
  struct vector_math<opcode::name, float> : library_group<float, float_vector, name##_floats> {};     \
  template <>                                                                                         \
  struct vector_math<opcode::name, double> : library_group<double, double_vector, name##_doubles> {};

INGOT_VECTOR_MATH(exp)
INGOT_VECTOR_MATH(log)
INGOT_VECTOR_MATH(erf)
INGOT_VECTOR_MATH(tanh)

#endif

}  // namespace ingot::detail::host::INGOT_ISA
