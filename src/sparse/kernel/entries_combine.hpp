#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "sparse/kernel/entries.hpp"

namespace ingot::kernel::entrywise {

/// Marks the entries of b that a lacks, and finds where they would be in a.
template <class Index>
struct mark_extra {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  rows_view<Index> a;
  const Index* b_columns;
  Index* places;
  bool* extra;

  INGOT_FN void operator()(Index row, Index k) const {
    const Index place = a.place(row, b_columns[k]);
    const bool lacking = !a.holds(row, b_columns[k], place);
    places[k] = place;
    extra[k] = lacking;
  }
};

/// An entry of a goes as many places further as b has extra entries before it, and gets b's value added.
template <class Index, class T>
struct place_sum {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  const Index* a_columns;
  const T* a_values;
  rows_view<Index> b;
  const T* b_values;
  const Index* extra_before;
  Index* columns;
  T* values;

  INGOT_FN void operator()(Index row, Index k) const {
    const Index column = a_columns[k];
    const T own = a_values[k];
    const Index in_b = b.place(row, column);
    const Index at = k + extra_before[in_b];
    values[at] = b.holds(row, column, in_b) ? op::add(own, b_values[in_b]) : own;
    columns[at] = column;
  }
};

template <class Index, class T>
struct place_extra {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  const Index* b_columns;
  const T* b_values;
  const Index* places;
  const Index* extra_before;
  Index* columns;
  T* values;

  INGOT_FN void operator()(i64 k) const {
    if (extra_before[k + 1] == extra_before[k]) return;
    const Index at = places[k] + extra_before[k];
    const T value = b_values[k];
    columns[at] = b_columns[k];
    values[at] = value;
  }
};

/// Either vector of factors may be null.
template <class Index, class T>
struct scale_entry {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  const Index* columns;
  const T* values;
  const T* row_factors;
  const T* column_factors;
  T* scaled;

  INGOT_FN void operator()(Index row, Index k) const {
    T value = values[k];
    if (row_factors != nullptr) value = op::multiply(row_factors[row], value);
    if (column_factors != nullptr) value = op::multiply(value, column_factors[columns[k]]);
    scaled[k] = value;
  }
};

template <class Index, class T>
struct kron_entry {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  rows_view<Index> a;
  const T* a_values;
  rows_view<Index> b;
  const T* b_values;
  Index b_rows;
  Index b_cols;
  const Index* offsets;
  Index* columns;
  T* values;

  INGOT_FN void operator()(Index row, Index k) const {
    const Index b_first = b.offsets[row % b_rows];
    const Index b_length = b.offsets[row % b_rows + 1] - b_first;
    const Index in_a = a.offsets[row / b_rows] + (k - offsets[row]) / b_length;
    const Index in_b = b_first + (k - offsets[row]) % b_length;
    const T product = op::multiply(a_values[in_a], b_values[in_b]);
    columns[k] = a.columns[in_a] * b_cols + b.columns[in_b];
    values[k] = product;
  }
};

/// The position of each entry among the values of a block matrix.
template <class Index>
struct place_in_block {
  static constexpr const char* source = "sparse/kernel/entries_combine.hpp";

  const Index* columns;
  rows_view<Index> blocks;
  Index height;
  Index width;
  i64* places;

  INGOT_FN void operator()(Index row, Index k) const {
    const i64 block = blocks.place(row / height, columns[k] / width);
    places[k] = (block * height + row % height) * width + columns[k] % width;
  }
};

}  // namespace ingot::kernel::entrywise
