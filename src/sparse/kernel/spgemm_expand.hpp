#pragma once

#include "algorithm/kernel/search.hpp"
#include "fusion/kernel/complex_ops.hpp"
#include "sparse/kernel/spgemm_arguments.hpp"

// The steps round the sort of a batch of rows' products. A product's key is its column plus `cols` times its
// row's number in the batch.
namespace ingot::kernel::spgemm {

/// The last of `count` ascending starts that is not above `place`.
INGOT_FN i64 run_holding(const i64* starts, i64 count, i64 place) {
  return algorithm::ranks_in<true>(starts, count, pack<i64, 1>{{place}}).at[0] - 1;
}

/// Rows, with where each one's items start.
struct row_runs {
  const i64* rows;
  const i64* starts;
  i64 count;
};

/// For each entry of a in the batch: its position, its row's number and how many products it has.
template <class Index>
struct list_terms {
  static constexpr const char* source = "sparse/kernel/spgemm_expand.hpp";

  operands<Index, no_value> x;
  row_runs terms;
  pack<i64, 2>* origins;
  i64* lengths;

  INGOT_FN void operator()(i64 i) const {
    const i64 number = run_holding(terms.starts, terms.count, i);
    const i64 at = x.a_offset(terms.rows[number]) + (i - terms.starts[number]);
    const Index k = x.a_column(at);
    origins[i] = {{at, number}};
    lengths[i] = x.b_offset(k + 1) - x.b_offset(k);
  }
};

template <class Index, class T>
struct list_products {
  static constexpr const char* source = "sparse/kernel/spgemm_expand.hpp";

  operands<Index, T> x;
  const pack<i64, 2>* origins;
  const i64* starts;
  i64 terms;
  i64 cols;
  i64* keys;
  T* products;

  INGOT_FN void operator()(i64 i) const {
    const i64 term = run_holding(starts, terms, i);
    const auto [in_a, number] = origins[term].at;
    const i64 in_b = x.b_offset(x.a_column(in_a)) + (i - starts[term]);
    keys[i] = number * cols + x.b_column(in_b);
    products[i] = op::multiply(x.a_value(in_a), x.b_value(in_b));
  }
};

/// Finds where each row's distinct keys start, and gives the row its size if asked.
template <class Index>
struct bound_rows {
  static constexpr const char* source = "sparse/kernel/spgemm_expand.hpp";

  const i64* rows;
  const i64* keys;
  i64 key_count;
  i64 cols;
  i64* starts;
  Index* sizes;

  INGOT_FN void operator()(i64 i) const {
    const auto [first, end] =
        algorithm::ranks_in<false>(keys, key_count, pack<i64, 2>{{i * cols, (i + 1) * cols}}).at;
    starts[i] = first;
    if (sizes != nullptr) sizes[rows[i]] = end - first;
  }
};

template <class Index, class T>
struct place_sums {
  static constexpr const char* source = "sparse/kernel/spgemm_expand.hpp";

  operands<Index, T> x;
  const i64* rows;
  const i64* starts;
  const i64* keys;
  const T* sums;
  i64 cols;

  INGOT_FN void operator()(i64 i) const {
    const i64 number = keys[i] / cols;
    const i64 at = x.c_offset(rows[number]) + (i - starts[number]);
    if (!x.values_only) x.c_column(at) = keys[i] % cols;
    x.c_value(at) = sums[i];
  }
};

}  // namespace ingot::kernel::spgemm
