#pragma once

#include "blas/product_call.hpp"
#include "core/fail.hpp"
#include "core/trace.hpp"
#include "fusion/evaluate.hpp"

namespace ingot::detail::dense {

/// A batch that a library routine is about to write, and the `info` that it reports.
struct library_matrices {
  std::int64_t count;
  int rows;
  int columns;
  int leading;
  /// If not, the library sees the transposes.
  bool column_major;
  std::int64_t item_bytes;
  std::byte* first;
  int* info;

  library_matrices(const char* routine, const array& a, const array& infos, queue& stream)
      : count(a.shape(0)),
        rows(static_cast<int>(a.shape(1))),
        columns(static_cast<int>(a.shape(2))),
        item_bytes(a.strides()[0] * itemsize(a.dtype())),
        first(static_cast<std::byte*>(address_for_write(a, stream))),
        info(static_cast<int*>(address_for_write(infos, stream))) {
    const blas_layout of_transpose = blas_layout_of(columns, rows, a.strides()[2], a.strides()[1]).value();
    leading = static_cast<int>(of_transpose.leading);
    column_major = !of_transpose.transposed;
    const std::int64_t bytes = a.size() * itemsize(a.dtype());
    report_launch(a.device(), {bytes, bytes},
                  [&] { return fmt::format("{} of {} {}", routine, a.shape(), a.dtype()); });
  }

  void* operator[](std::int64_t item) const { return first + item * item_bytes; }
};

}  // namespace ingot::detail::dense
