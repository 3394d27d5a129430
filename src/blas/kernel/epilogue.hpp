#pragma once

#include "blas/kernel/gelu.hpp"
#include "blas/kernel/product.hpp"
#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/kernel/elementary_ops.hpp"
#include "fusion/kernel/special_ops.hpp"

// What a product's kernel does to its sums before it stores them.
namespace ingot::kernel::blas {

struct position {
  i64 row;
  i64 column;
};

/// The functions that an epilogue calls, to the precision of the sums.
template <class T>
struct full_math {
  static INGOT_FN T maximum(T x, T y) { return op::maximum(x, y); }
  static INGOT_FN T minimum(T x, T y) { return op::minimum(x, y); }
  static INGOT_FN T sigmoid(T x) { return op::sigmoid(x); }
  static INGOT_FN T erfc(T x) { return op::erfc(x); }
};

// Each step is a loop of its own under one branch, so that a step that is not asked for costs nothing.
#define INGOT_FOR_EACH_SUM INGOT_UNROLL for (int i = 0; i < N; ++i)

template <class Math, class Sum, int N>
INGOT_FN void activate_and_clip(const epilogue& finish, Sum (&sums)[N]) {
  if (finish.function == activation::relu) INGOT_FOR_EACH_SUM sums[i] = Math::maximum(sums[i], Sum{0});
  if constexpr (is_float<Sum>) {
    if (finish.function == activation::gelu)
      INGOT_FOR_EACH_SUM sums[i] = gelu<Sum>(sums[i], [](Sum x) { return Math::erfc(x); });
    if (finish.function == activation::gelu_tanh)
      INGOT_FOR_EACH_SUM sums[i] = gelu_tanh<Sum>(sums[i], [](Sum x) { return Math::sigmoid(x); });
    if (finish.function == activation::sigmoid) INGOT_FOR_EACH_SUM sums[i] = Math::sigmoid(sums[i]);
  }
  if (!finish.clips) return;
  const Sum low = finish.low.get<Sum>();
  const Sum high = finish.high.get<Sum>();
  INGOT_FOR_EACH_SUM sums[i] = Math::minimum(Math::maximum(sums[i], low), high);
}

/// An element of c or the bias. One past the last row or column reads the last, so that no load needs a
/// branch.
template <class Out>
INGOT_FN sum_of<Out> element_at(const product& work, const matrices& from, i64 outer, i64 inner,
                                position at) {
  const u32 row = op::minimum(static_cast<u32>(at.row), static_cast<u32>(work.m - 1));
  const u32 column = op::minimum(static_cast<u32>(at.column), static_cast<u32>(work.n - 1));
  return convert<sum_of<Out>>(
      from.item<const Out>(outer, inner)[row * from.row_stride + column * from.column_stride]);
}

/// The epilogue up to the bias. read(x, values) gets what x, which is c or the bias, holds at each sum.
/// `Linear` promises finish.is_linear(), and leaves out the code for the rest.
template <bool Linear = false, class Sum, int N, class Reader>
INGOT_FN void scale_and_add(const product& work, Sum (&sums)[N], Reader read) {
  const epilogue& finish = work.finish;
  const Sum alpha = finish.alpha.get<Sum>();
  const Sum beta = finish.beta.get<Sum>();
  INGOT_FOR_EACH_SUM sums[i] = op::multiply(alpha, sums[i]);
  if (!convert<bool>(alpha)) INGOT_FOR_EACH_SUM sums[i] = Sum{};
  if (convert<bool>(beta)) {
    Sum old[N];
    read(work.c, old);
    INGOT_FOR_EACH_SUM sums[i] = op::add(sums[i], op::multiply(beta, old[i]));
  }
  if (!Linear && finish.bias.first != nullptr) {
    Sum bias[N];
    read(finish.bias, bias);
    INGOT_FOR_EACH_SUM sums[i] = op::add(sums[i], bias[i]);
  }
}

/// Turns N sums into the values to store, still in the sums' type.
template <bool Linear = false, class Sum, int N, class Reader>
INGOT_FN void apply_epilogue(const product& work, Sum (&sums)[N], Reader read) {
  scale_and_add<Linear>(work, sums, read);
  if constexpr (!Linear && !is_complex<Sum>) activate_and_clip<full_math<Sum>>(work.finish, sums);
}

/// The same for one batch item, read element by element. place(i) is the position of sum i, which may lie
/// past the last row or column.
template <class Out, bool Linear = false, int N, class Place>
INGOT_FN void apply_epilogue(const product& work, i64 outer, i64 inner, sum_of<Out> (&sums)[N], Place place) {
  apply_epilogue<Linear>(work, sums, [&](const matrices& x, sum_of<Out>(&found)[N]) {
    INGOT_FOR_EACH_SUM found[i] = element_at<Out>(work, x, outer, inner, place(i));
  });
}

#undef INGOT_FOR_EACH_SUM

}  // namespace ingot::kernel::blas
