#pragma once

#include "sparse/kernel/product_rows.hpp"

namespace ingot::kernel::spmv {

template <class T>
struct coefficient {
  T value;
  /// If not null, it is here on the GPU instead.
  const T* stored;

  INGOT_FN T get() const {
#ifdef __CUDACC__
    if (stored != nullptr) return *stored;
#endif
    return value;
  }
};

/// The finish y = alpha sum + beta y. What a zero multiplies is ignored, and what a one multiplies is kept.
template <class X>
struct scaled_sum {
  static constexpr const char* source = "sparse/kernel/product_scaled.hpp";
  coefficient<X> alpha;
  coefficient<X> beta;
  X* y;
  i64 row_stride;
  i64 column_stride;

  static INGOT_FN bool is(X value, int number) { return op::real(value) == number && op::imag(value) == 0; }
  static INGOT_FN X times(X factor, X value) {
    if (is(factor, 0)) return X{};
    return is_complex<X> && is(factor, 1) ? value : op::multiply(factor, value);
  }

  /// Updates N neighbours in memory.
  template <int N>
  INGOT_FN void update(X* first, pack<X, N> sums) const {
    const X a = alpha.get();
    const X b = beta.get();
    for (X& sum : sums.at) sum = times(a, sum);
    if (!is(b, 0)) {
      const auto old = load<pack<X, N>>(first);
      for (int i = 0; i < N; ++i) sums.at[i] = op::add(sums.at[i], times(b, old.at[i]));
    }
    store(first, sums);
  }

  INGOT_FN void operator()(i64 row, X sum) const { update<1>(y + row * row_stride, {{sum}}); }
};

}  // namespace ingot::kernel::spmv
