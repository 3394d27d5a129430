#include "blas/cpu/block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/shape.hpp"
#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host {
namespace {

constexpr int square_bytes = 16;

struct axis {
  std::int64_t length;
  std::int64_t to;
  std::int64_t from;
};

void join(axis& inner, axis& outer) {
  if (inner.length == 1) return std::swap(inner, outer);
  if (outer.to != inner.to * inner.length || outer.from != inner.from * inner.length) return;
  inner.length *= outer.length;
  outer.length = 1;
}

/// The first or the second halves of x and y, interleaved.
template <int Half, class Vector, std::size_t... Lane>
Vector zip(Vector x, Vector y, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(x, y, (Lane / 2 + (Lane % 2 * 2 + Half) * sizeof...(Lane) / 2)...);
}

/// From contiguous columns to contiguous rows, by squares that are turned in registers. The last square along
/// each axis overlaps the one before it.
template <class Word>
void turn(const block& to, const block& from) {
  using vector [[gnu::vector_size(square_bytes)]] = Word;
  constexpr int side = square_bytes / sizeof(Word);
  constexpr int rounds = std::countr_zero(unsigned{side});
  const auto [items, rows, columns] = to.shape;
  const block_axes out = to.strides;
  const block_axes in = from.strides;
  auto* target = static_cast<Word*>(to.first);
  const auto* source = static_cast<const Word*>(from.first);
  for (std::int64_t item = 0; item < items; ++item, target += out.items, source += in.items) {
    for (std::int64_t left = 0; left < columns; left += side) {
      const std::int64_t column = std::min(left, columns - side);
      for (std::int64_t top = 0; top < rows; top += side) {
        const std::int64_t row = std::min(top, rows - side);
        vector lines[side];
        INGOT_UNROLL for (int i = 0; i < side; ++i) {
          std::memcpy(&lines[i], source + (column + i) * in.columns + row, square_bytes);
        }
        INGOT_UNROLL for (int round = 0; round < rounds; ++round) {
          vector before[side];
          INGOT_UNROLL for (int i = 0; i < side; ++i) before[i] = lines[i];
          INGOT_UNROLL for (int i = 0; i < side / 2; ++i) {
            lines[2 * i] = zip<0>(before[i], before[i + side / 2], std::make_index_sequence<side>());
            lines[2 * i + 1] = zip<1>(before[i], before[i + side / 2], std::make_index_sequence<side>());
          }
        }
        INGOT_UNROLL for (int i = 0; i < side; ++i) {
          std::memcpy(target + (row + i) * out.rows + column, &lines[i], square_bytes);
        }
      }
    }
  }
}

/// False, with nothing done, unless turn() can do the copy.
bool copy_by_turning(const block& to, const block& from) {
  const int bytes = itemsize(to.type);
  if (to.strides.columns != 1 || from.strides.rows != 1 || bytes == square_bytes ||
      std::min(to.shape.rows, to.shape.columns) * bytes < square_bytes) {
    return false;
  }
  constexpr std::array by_size = {turn<kernel::u8>, turn<kernel::u16>, turn<kernel::u32>, turn<kernel::u64>};
  by_size[std::countr_zero(static_cast<unsigned>(bytes))](to, from);
  return true;
}

void copy(const block& to, const block& from) {
  if (copy_by_turning(to, from) || copy_by_turning(transposed(to), transposed(from))) return;
  std::array<axis, 3> axes = {{{to.shape.items, to.strides.items, from.strides.items},
                               {to.shape.rows, to.strides.rows, from.strides.rows},
                               {to.shape.columns, to.strides.columns, from.strides.columns}}};
  auto& [outer, rows, columns] = axes;
  join(columns, rows);
  join(rows, outer);
  join(columns, rows);
  // The kernel takes two axes, and the shorter of the others is left to the loop round it.
  if (rows.length < outer.length) std::swap(rows, outer);
  const copy_kernel copy_tile = kernels().copy(to.type);
  const int bytes = itemsize(to.type);
  for (std::int64_t i = 0; i < outer.length; ++i) {
    copy_tile(static_cast<char*>(to.first) + i * outer.to * bytes, {rows.to, columns.to},
              static_cast<const char*>(from.first) + i * outer.from * bytes, {rows.from, columns.from},
              {rows.length, columns.length});
  }
}

/// Whether a conversion can run on x where it lies, one row at a time.
bool has_whole_rows(const block& x) {
  return x.shape.items == 1 && x.strides.columns == 1 && x.shape.columns % lanes == 0;
}

void convert_rows(const block& to, const block& from, std::int64_t rows, std::int64_t length) {
  const elementwise_kernel convert = kernels().conversion(to.type, from.type);
  for (std::int64_t row = 0; row < rows; ++row) {
    const char* source = static_cast<const char*>(from.first) + row * from.strides.rows * itemsize(from.type);
    convert(static_cast<char*>(to.first) + row * to.strides.rows * itemsize(to.type), source, source, source,
            1, length);
  }
}

}  // namespace

std::int64_t whole_groups(std::int64_t count) { return divide_up(count, lanes) * lanes; }

block gather(const block& x, dtype type, void* buffer, void* spare) {
  const block dense = dense_block(buffer, type, x.shape);
  if (same_storage(type, x.type)) {
    copy(dense, x);
  } else if (has_whole_rows(x)) {
    convert_rows(dense, x, x.shape.rows, x.shape.columns);
  } else {
    convert_rows(dense, gather(x, x.type, spare, nullptr), 1, whole_groups(size_of(x)));
  }
  return dense;
}

void scatter(const block& target, const block& dense, void* spare) {
  if (same_storage(target.type, dense.type)) return copy(target, dense);
  const block converted = dense_block(spare, target.type, target.shape);
  convert_rows(converted, dense, 1, whole_groups(size_of(dense)));
  copy(target, converted);
}

}  // namespace ingot::detail::host
