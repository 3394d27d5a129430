#pragma once

#include <cstdint>

#include "blas/kernel/product.hpp"
#include "ingot/dtype.hpp"

// The pieces of a product that the CPU's own loops keep in cache.
namespace ingot::detail::host {

/// Lengths, or strides in elements, along a block's three axes.
struct block_axes {
  std::int64_t items;
  std::int64_t rows;
  std::int64_t columns;
};

/// The same rectangle of some items of a batch.
struct block {
  void* first;
  dtype type;
  block_axes shape;
  block_axes strides;
};

/// Where a block starts.
struct corner {
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t row;
  std::int64_t column;
};

/// Of an absent bias, whose strides are all 0, it is absent too.
inline block block_of(const kernel::blas::matrices& x, dtype type, const corner& at,
                      const block_axes& shape) {
  const std::int64_t offset = at.outer * x.batch_strides[0] + at.inner * x.batch_strides[1] +
                              at.row * x.row_stride + at.column * x.column_stride;
  return {static_cast<char*>(x.first) + offset * itemsize(type),
          type,
          shape,
          {x.batch_strides[1], x.row_stride, x.column_stride}};
}

inline std::int64_t size_of(const block& x) { return x.shape.items * x.shape.rows * x.shape.columns; }

/// Whether the loops may read one type as the other: signed and unsigned integers wrap alike.
constexpr bool same_storage(dtype a, dtype b) {
  return a == b || (is_integer(a) && is_integer(b) && itemsize(a) == itemsize(b));
}

/// A contiguous block in a buffer. Buffers are padded for the element-wise kernels, which take whole groups.
inline block dense_block(void* buffer, dtype type, const block_axes& shape) {
  return {buffer, type, shape, {shape.rows * shape.columns, shape.columns, 1}};
}

inline block transposed(const block& x) {
  return {x.first,
          x.type,
          {x.shape.items, x.shape.columns, x.shape.rows},
          {x.strides.items, x.strides.columns, x.strides.rows}};
}

/// x as a dense block of this type in `buffer`. A conversion overwrites `spare`.
block gather(const block& x, dtype type, void* buffer, void* spare);

/// Writes a dense block to a target of its shape. A conversion overwrites `spare`.
void scatter(const block& target, const block& dense, void* spare);

/// The count rounded up to what an element-wise kernel takes.
std::int64_t whole_groups(std::int64_t count);

}  // namespace ingot::detail::host
