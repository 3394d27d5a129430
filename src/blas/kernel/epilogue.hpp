#pragma once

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

template <class T>
INGOT_FN T gelu(T x) {
  return x * (T{0.5} * op::erfc(x * static_cast<T>(gelu_slope)));
}

/// (1 + tanh(y)) / 2 is sigmoid(2 y), which does not cancel.
template <class T>
INGOT_FN T gelu_tanh(T x) {
  return x * op::sigmoid(x * (static_cast<T>(gelu_tanh_linear) + static_cast<T>(gelu_tanh_cubic) * x * x));
}

// Each step is a loop of its own under one branch, so that a step that is not asked for costs nothing.
#define INGOT_FOR_EACH_SUM INGOT_UNROLL for (int i = 0; i < N; ++i)

template <class Sum, int N>
INGOT_FN void activate_and_clip(const epilogue& finish, Sum (&sums)[N]) {
  if (finish.function == activation::relu) INGOT_FOR_EACH_SUM sums[i] = op::maximum(sums[i], Sum{0});
  if constexpr (is_float<Sum>) {
    if (finish.function == activation::gelu) INGOT_FOR_EACH_SUM sums[i] = gelu(sums[i]);
    if (finish.function == activation::gelu_tanh) INGOT_FOR_EACH_SUM sums[i] = gelu_tanh(sums[i]);
    if (finish.function == activation::sigmoid) INGOT_FOR_EACH_SUM sums[i] = op::sigmoid(sums[i]);
  }
  if (!finish.clips) return;
  const Sum low = finish.low.get<Sum>();
  const Sum high = finish.high.get<Sum>();
  INGOT_FOR_EACH_SUM sums[i] = op::minimum(op::maximum(sums[i], low), high);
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

/// Turns N sums of one batch item into the values to store, still in the sums' type. place(i) is the position
/// of sum i, which may lie past the last row or column, and read_c(values) gets what c holds at each.
/// `Linear` promises finish.is_linear(), and leaves out the code for the rest.
template <class Out, bool Linear = false, int N, class Place, class Reader>
INGOT_FN void apply_epilogue(const product& work, i64 outer, i64 inner, sum_of<Out> (&sums)[N], Place place,
                             Reader read_c) {
  using Sum = sum_of<Out>;
  const epilogue& finish = work.finish;
  const Sum alpha = finish.alpha.get<Sum>();
  const Sum beta = finish.beta.get<Sum>();
  const bool counts = convert<bool>(alpha);
  INGOT_FOR_EACH_SUM sums[i] = counts ? op::multiply(alpha, sums[i]) : Sum{};
  if (convert<bool>(beta)) {
    Sum old[N];
    read_c(old);
    INGOT_FOR_EACH_SUM sums[i] = op::add(sums[i], op::multiply(beta, old[i]));
  }
  if constexpr (!Linear) {
    if (finish.bias.first != nullptr)
      INGOT_FOR_EACH_SUM sums[i] =
          op::add(sums[i], element_at<Out>(work, finish.bias, outer, inner, place(i)));
    if constexpr (!is_complex<Sum>) activate_and_clip(finish, sums);
  }
}

/// The same, with c read element by element.
template <class Out, bool Linear = false, int N, class Place>
INGOT_FN void apply_epilogue(const product& work, i64 outer, i64 inner, sum_of<Out> (&sums)[N], Place place) {
  apply_epilogue<Out, Linear>(work, outer, inner, sums, place, [&](sum_of<Out>(&old)[N]) {
    INGOT_FOR_EACH_SUM old[i] = element_at<Out>(work, work.c, outer, inner, place(i));
  });
}

#undef INGOT_FOR_EACH_SUM

}  // namespace ingot::kernel::blas
