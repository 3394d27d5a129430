#include <cstdlib>

#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

/// A step of `any` is not known at compile time.
constexpr std::int64_t any = 1 << 30;

template <int Bytes, std::int64_t ToStep, std::int64_t FromStep>
void copy_rows(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
               tile_shape shape) {
  const std::int64_t to_step = ToStep == any ? to_strides.column : ToStep;
  const std::int64_t from_step = FromStep == any ? from_strides.column : FromStep;
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    char* target = static_cast<char*>(to) + row * to_strides.row * Bytes;
    const char* source = static_cast<const char*>(from) + row * from_strides.row * Bytes;
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) {
      __builtin_memcpy(target + i * to_step * Bytes, source + i * from_step * Bytes, Bytes);
    }
  }
}

template <int Bytes>
void copy_tile(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
               tile_shape shape) {
  // Run along the longer side of a thin tile, and otherwise keep off the larger jumps in memory.
  const bool thin = shape.rows < 8 || shape.columns < 8;
  const auto jump = [](std::int64_t a, std::int64_t b) { return std::abs(a) + std::abs(b); };
  if (thin ? shape.rows > shape.columns
           : jump(to_strides.row, from_strides.row) < jump(to_strides.column, from_strides.column)) {
    to_strides = {to_strides.column, to_strides.row};
    from_strides = {from_strides.column, from_strides.row};
    shape = {shape.columns, shape.rows};
  }
  copy_kernel copy = copy_rows<Bytes, any, any>;
  if (to_strides.column == 1) {
    switch (from_strides.column) {
      case 1: copy = copy_rows<Bytes, 1, 1>; break;
      case 0: copy = copy_rows<Bytes, 1, 0>; break;
      case -1: copy = copy_rows<Bytes, 1, -1>; break;
      default: copy = copy_rows<Bytes, 1, any>;
    }
  }
  copy(to, to_strides, from, from_strides, shape);
}

}  // namespace

copy_kernel find_copy(dtype type) {
  constexpr copy_kernel by_size[] = {copy_tile<1>, copy_tile<2>, copy_tile<4>, copy_tile<8>, copy_tile<16>};
  return by_size[__builtin_ctz(itemsize(type))];
}

}  // namespace ingot::detail::host::INGOT_ISA
