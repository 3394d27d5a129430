#pragma once

#include "sparse/kernel/entries.hpp"
#include "sparse/kernel/product_terms.hpp"

namespace ingot::kernel::krylov {

/// Copies a row's part of its diagonal block into blocks that start as zero.
template <class I, class Word>
struct copy_block_row {
  static constexpr const char* source = "iterative/kernel/diagonal_blocks.hpp";
  entrywise::rows_view<I> a;
  const Word* values;
  i64 size;
  Word* blocks;

  INGOT_FN void operator()(i64 row) const {
    const i64 first = row - row % size;
    for (i64 at = a.place(static_cast<I>(row), static_cast<I>(first));
         at < a.offsets[row + 1] && a.columns[at] < first + size; ++at) {
      blocks[row * size + a.columns[at] - first] = values[at];
    }
  }
};

template <class V, class X>
struct multiply_block_row {
  static constexpr const char* source = "iterative/kernel/diagonal_blocks.hpp";
  const V* blocks;
  const X* x;
  i64 rows;
  i64 size;
  X* y;

  INGOT_FN void operator()(i64 row) const {
    const i64 first = row - row % size;
    const i64 count = spmv::lesser(size, rows - first);
    X sum{};
    for (i64 j = 0; j < count; ++j) sum = op::add(sum, spmv::term(blocks[row * size + j], x[first + j]));
    y[row] = sum;
  }
};

}  // namespace ingot::kernel::krylov
