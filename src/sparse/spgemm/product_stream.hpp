#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "fusion/kernel/complex_ops.hpp"
#include "sparse/kernel/spgemm_arguments.hpp"

namespace ingot::detail::sparse::spgemm {

/// The products that make a row of a b, on the CPU. A loop over each short row of b would end with a
/// mispredicted branch. So they are copied end to end, each with the same number of vector moves, and one
/// loop reads them all.
template <class Index, class T>
class product_stream {
 public:
  product_stream(const kernel::spgemm::operands<Index, T>& x, std::int64_t b_rows)
      : x_(x), last_safe_end_(x.b_offset(static_cast<Index>(b_rows)) - longest_copied - chunk) {
    const double mean =
        static_cast<double>(x.b_offset(static_cast<Index>(b_rows))) / static_cast<double>(b_rows);
    usual_ =
        mean > longest_copied ? 1 : std::clamp<std::int64_t>(static_cast<std::int64_t>(1.5 * mean), 1, 24);
  }

  /// Calls visit(column, product) in the order of a's columns.
  template <class Visit>
  [[gnu::always_inline]] void for_each(std::int64_t row, Visit visit) {
    // A copy that no store can alias.
    const kernel::spgemm::operands<Index, T> x = x_;
    for (Index at = x.a_offset(row), last = x.a_offset(row + 1); at < last;) {
      const std::int64_t size = usual_ <= 2 ? copy_rows<2>(x, at, last) : copy_rows<chunk>(x, at, last);
      for (std::int64_t i = 0; i < size; ++i) visit(columns_[i], products_[i]);
      if (at == last || size >= capacity) continue;
      const Index k = x.a_column(at);
      const T left = x.a_value(at++);
      for (Index in_b = x.b_offset(k), end = x.b_offset(k + 1); in_b < end; ++in_b)
        visit(x.b_column(in_b), times(left, x.b_value(in_b)));
    }
  }

 private:
  static constexpr bool has_values = !kernel::same<T, kernel::spgemm::no_value>;
  static constexpr std::int64_t chunk = 8;
  static constexpr std::int64_t longest_copied = 40;
  static constexpr std::int64_t capacity = 512;

  static T times([[maybe_unused]] T left, [[maybe_unused]] T right) {
    if constexpr (has_values) {
      return kernel::op::multiply(left, right);
    } else {
      return {};
    }
  }

  /// Advances `at` until the buffer is full or a row is not for copying, and returns how many products it
  /// holds.
  template <int Width>
  [[gnu::always_inline]] std::int64_t copy_rows(const kernel::spgemm::operands<Index, T>& x, Index& at,
                                                Index last) {
    const std::int64_t usual = usual_;
    const std::int64_t last_safe_end = last_safe_end_;
    std::int64_t size = 0;
    for (; at < last && size < capacity; ++at) {
      const std::int64_t first = x.b_offset(x.a_column(at));
      const std::int64_t end = x.b_offset(x.a_column(at) + 1);
      if (end - first > longest_copied || end > last_safe_end) break;
      const T left = x.a_value(at);
      copy<Width>(x, left, first, size);
      for (std::int64_t i = Width; i < std::max(end - first, usual); i += Width)
        copy<Width>(x, left, first + i, size + i);
      size += end - first;
    }
    return size;
  }

  template <int Width>
  [[gnu::always_inline]] void copy(const kernel::spgemm::operands<Index, T>& x, [[maybe_unused]] T left,
                                   std::int64_t from, std::int64_t to) {
    std::memcpy(&columns_[to], static_cast<const Index*>(x.b_columns) + from, Width * sizeof(Index));
    if constexpr (has_values) {
      const T* const right = static_cast<const T*>(x.b_values) + from;
#pragma omp simd
      for (std::int64_t i = 0; i < Width; ++i) products_[to + i] = times(left, right[i]);
    }
  }

  kernel::spgemm::operands<Index, T> x_;
  /// A copy of a row that ends later could read past b.
  std::int64_t last_safe_end_;
  /// A length that few rows of b pass.
  std::int64_t usual_;
  std::array<Index, capacity + longest_copied + chunk> columns_;
  std::array<T, capacity + longest_copied + chunk> products_;
};

}  // namespace ingot::detail::sparse::spgemm
