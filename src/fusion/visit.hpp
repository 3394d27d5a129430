#pragma once

#include "fusion/kernel/base.hpp"
#include "ingot/dtype.hpp"

// clang-format off
#define INGOT_KERNEL_TYPES(X)                                                                  \
  X(boolean, bool) X(int8, i8) X(int16, i16) X(int32, i32) X(int64, i64)                       \
  X(uint8, u8) X(uint16, u16) X(uint32, u32) X(uint64, u64)                                    \
  X(float16, f16) X(bfloat16, bf16) X(float32, f32) X(float64, f64) X(complex64, c64) X(complex128, c128)
// clang-format on

namespace ingot::kernel {

/// Calls function.operator()<T, Type>() with the kernels' C++ type for a run-time element type.
template <class Function>
constexpr auto visit(dtype type, Function function) {
#define INGOT_VISIT_CASE(Type, T) \
  case Type: return function.template operator()<T, Type>();
  switch (type) { INGOT_KERNEL_TYPES(INGOT_VISIT_CASE) }
  __builtin_unreachable();
}

/// That type's name in generated code.
constexpr const char* source_name(dtype type) {
#define INGOT_SOURCE_NAME(Type, T) #T,
  constexpr const char* names[] = {INGOT_KERNEL_TYPES(INGOT_SOURCE_NAME)};
  return names[static_cast<int>(type)];
}

}  // namespace ingot::kernel
