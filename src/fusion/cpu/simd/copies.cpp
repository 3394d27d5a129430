#include <cstdlib>

#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;

// Elements move as plain words, whatever their type, and complex ones are aligned only as their parts are.
using word8 = u8;
using word16 __attribute__((may_alias)) = u16;
using word32 __attribute__((may_alias)) = u32;
using word64 __attribute__((may_alias, aligned(4))) = u64;
using word128 __attribute__((may_alias, aligned(8), vector_size(16))) = u64;

template <int Bytes>
struct word_of;
// clang-format off
template <> struct word_of<1> { using type = word8; };
template <> struct word_of<2> { using type = word16; };
template <> struct word_of<4> { using type = word32; };
template <> struct word_of<8> { using type = word64; };
template <> struct word_of<16> { using type = word128; };
// clang-format on

/// A step of `any` is not known at compile time.
constexpr std::int64_t any = 1 << 30;

template <int Bytes, std::int64_t ToStep, std::int64_t FromStep>
void copy_rows(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
               tile_shape shape) {
  using word = typename word_of<Bytes>::type;
  const std::int64_t to_step = ToStep == any ? to_strides.column : ToStep;
  const std::int64_t from_step = FromStep == any ? from_strides.column : FromStep;
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    word* target = static_cast<word*>(to) + row * to_strides.row;
    const word* source = static_cast<const word*>(from) + row * from_strides.row;
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) target[i * to_step] = source[i * from_step];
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
