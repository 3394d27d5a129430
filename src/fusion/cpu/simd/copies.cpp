#include <cstdlib>
#include <utility>

#include "fusion/cpu/kernels.hpp"
#include "fusion/cpu/simd/vector.hpp"
#include "fusion/kernel/base.hpp"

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

/// Squares that are turned over in registers.
template <class Word>
struct squares {
  static constexpr int side = vector_bytes / sizeof(Word) < lanes ? vector_bytes / sizeof(Word) : lanes;
  using row [[gnu::vector_size(side * sizeof(Word))]] = Word;

  template <int From, int... I>
  static INGOT_FN row interleaved(row a, row b, std::integer_sequence<int, I...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (From + I / 2 + I % 2 * side)...);
  }

  static INGOT_FN void turn(Word* to, std::int64_t to_pitch, const Word* from, std::int64_t from_pitch) {
    row rows[side];
    INGOT_UNROLL
    for (int i = 0; i < side; ++i) __builtin_memcpy(&rows[i], from + i * from_pitch, sizeof(row));
    INGOT_UNROLL
    for (int turned = 1; turned < side; turned *= 2) {
      row mixed[side];
      INGOT_UNROLL
      for (int i = 0; i < side / 2; ++i) {
        constexpr std::make_integer_sequence<int, side> all;
        mixed[2 * i] = interleaved<0>(rows[i], rows[i + side / 2], all);
        mixed[2 * i + 1] = interleaved<side / 2>(rows[i], rows[i + side / 2], all);
      }
      INGOT_UNROLL
      for (int i = 0; i < side; ++i) rows[i] = mixed[i];
    }
    INGOT_UNROLL
    for (int i = 0; i < side; ++i) __builtin_memcpy(to + i * to_pitch, &rows[i], sizeof(row));
  }

  /// False, with nothing done, unless one side runs along the rows and the other down the columns.
  static bool try_copy(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
                       tile_shape shape) {
    if (to_strides.column != 1 || from_strides.row != 1 || shape.rows < side || shape.columns < side)
      return false;
    // The last squares overlap those before them.
    const auto start = [](std::int64_t at, std::int64_t length) {
      return at + side <= length ? at : length - side;
    };
    for (std::int64_t down = 0; down < shape.rows; down += side) {
      for (std::int64_t across = 0; across < shape.columns; across += side) {
        const std::int64_t i = start(down, shape.rows);
        const std::int64_t j = start(across, shape.columns);
        turn(static_cast<Word*>(to) + i * to_strides.row + j, to_strides.row,
             static_cast<const Word*>(from) + i + j * from_strides.column, from_strides.column);
      }
    }
    return true;
  }
};

template <int Bytes>
void copy_tile(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
               tile_shape shape) {
  if constexpr (Bytes <= 8) {
    if (squares<kernel::unsigned_of<Bytes>>::try_copy(to, to_strides, from, from_strides, shape)) return;
  }
  // Run along the longer side of a thin tile, and otherwise keep off the larger jumps in memory.
  const bool thin = shape.rows < 8 || shape.columns < 8;
  const auto jump = [](std::int64_t a, std::int64_t b) { return std::abs(a) + std::abs(b); };
  if (thin ? shape.rows > shape.columns
           : jump(to_strides.row, from_strides.row) < jump(to_strides.column, from_strides.column)) {
    to_strides = {to_strides.column, to_strides.row};
    from_strides = {from_strides.column, from_strides.row};
    shape = {shape.columns, shape.rows};
  }
  // No vector has lanes of 16 bytes.
  if (Bytes == 16 && to_strides.column == 1 && from_strides.column == 1) {
    return copy_rows<8, 1, 1>(to, {2 * to_strides.row, 1}, from, {2 * from_strides.row, 1},
                              {shape.rows, 2 * shape.columns});
  }
  copy_kernel copy = copy_rows<Bytes, any, any>;
  if (to_strides.column == 1) {
    switch (from_strides.column) {
      case 1: copy = copy_rows<Bytes, 1, 1>; break;
      case 0: copy = copy_rows<Bytes, 1, 0>; break;
      case -1: copy = copy_rows<Bytes, 1, -1>; break;
      // One part of complex numbers, or every other sample.
      case 2: copy = copy_rows<Bytes, 1, 2>; break;
      default: copy = copy_rows<Bytes, 1, any>;
    }
  }
  copy(to, to_strides, from, from_strides, shape);
}

}  // namespace

void count_off(std::int64_t* to, std::int64_t first, tile_strides strides, tile_shape shape) {
  for (std::int64_t row = 0; row < shape.rows; ++row, to += shape.columns) {
    std::int64_t next = first + row * strides.row;
    for (std::int64_t i = 0; i < shape.columns; ++i, next += strides.column) to[i] = next;
  }
}

copy_kernel find_copy(dtype type) {
  constexpr copy_kernel by_size[] = {copy_tile<1>, copy_tile<2>, copy_tile<4>, copy_tile<8>, copy_tile<16>};
  return by_size[__builtin_ctz(itemsize(type))];
}

}  // namespace ingot::detail::host::INGOT_ISA
