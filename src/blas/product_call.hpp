#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "blas/kernel/product.hpp"
#include "core/queue.hpp"
#include "ingot/matmul.hpp"

namespace ingot::detail {

/// Libraries take 32-bit sizes.
inline constexpr std::int64_t max_blas_length = INT32_MAX;

/// A product that is ready to launch.
struct product_call : kernel::blas::product {
  std::string_view operation;
  /// The type of a and b. It is not boolean.
  dtype input;
  /// The type of c and the bias: `input`, or float32 for a 16-bit float, or int32 for int8.
  dtype output;
  product_method method;
  queue* stream;

  std::int64_t items() const { return batch[0] * batch[1]; }
  std::int64_t bytes_read() const { return items() * (m + n) * k * itemsize(input); }
  std::int64_t bytes_written() const { return items() * m * n * itemsize(output); }
  double multiplications() const { return static_cast<double>(items() * m * n) * static_cast<double>(k); }
};

/// The same work written as c' = b' a'.
INGOT_API product_call transposed(product_call call);

/// Whether neighbours along a column of c lie closer than those along a row.
bool runs_by_columns(const product_call& call);
/// The call, or its transpose if that holds.
product_call along_rows_of_c(const product_call& call);

INGOT_API product_call with_longer_batch_axis_inner(product_call call);

/// Counts and traces its launch. `how` names the kernel or the library.
INGOT_API void report_product(const product_call& call, std::string_view how);

/// A matrix as BLAS takes it: row-major, or column-major if `transposed`.
struct blas_layout {
  std::int64_t leading;
  bool transposed;
};

/// How BLAS can take a matrix of these lengths and strides in place, if it can.
inline std::optional<blas_layout> blas_layout_of(std::int64_t rows, std::int64_t columns,
                                                 std::int64_t row_stride, std::int64_t column_stride) {
  for (const bool transposed : {false, true}) {
    const std::int64_t leading = rows == 1 ? columns : row_stride;
    if ((columns == 1 || column_stride == 1) && leading >= columns && leading <= max_blas_length) {
      return blas_layout{leading, transposed};
    }
    std::swap(rows, columns);
    std::swap(row_stride, column_stride);
  }
  return std::nullopt;
}

inline std::optional<blas_layout> blas_layout_of(const kernel::blas::matrices& x, std::int64_t rows,
                                                 std::int64_t columns) {
  return blas_layout_of(rows, columns, x.row_stride, x.column_stride);
}

/// The same, if no batch stride is negative either.
inline std::optional<blas_layout> library_layout(const kernel::blas::matrices& x, std::int64_t rows,
                                                 std::int64_t columns) {
  if (x.batch_strides[0] < 0 || x.batch_strides[1] < 0) return std::nullopt;
  return blas_layout_of(x, rows, columns);
}

}  // namespace ingot::detail
