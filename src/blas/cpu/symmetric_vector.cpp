#include "blas/cpu/symmetric_vector.hpp"

#include <bit>
#include <cmath>

#include "core/vectorised.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"

namespace ingot::detail {
namespace {

using kernel::i64;

/// Step is `step` where that is known, and else 0.
template <class T, int Step>
struct triangle {
  const T* a;
  i64 pitch;
  i64 step;
  i64 order;
  bool lower;
  const T* x;

  T at(i64 row, i64 column) const { return a[row * pitch + column * (Step != 0 ? Step : step)]; }

  /// Adds to y the terms of four rows from `top`, and of their mirror images, in the columns clear of them.
  void add_band(i64 top, T* __restrict y) const {
    const T weights[] = {x[top], x[top + 1], x[top + 2], x[top + 3]};
    T first = 0;
    T second = 0;
    T third = 0;
    T fourth = 0;
    const i64 begin = lower ? 0 : top + 4;
    const i64 end = lower ? top : order;
#pragma omp simd reduction(+ : first, second, third, fourth)
    for (i64 j = begin; j < end; ++j) {
      first += at(top, j) * x[j];
      second += at(top + 1, j) * x[j];
      third += at(top + 2, j) * x[j];
      fourth += at(top + 3, j) * x[j];
      y[j] += (at(top, j) * weights[0] + at(top + 1, j) * weights[1]) +
              (at(top + 2, j) * weights[2] + at(top + 3, j) * weights[3]);
    }
    y[top] += first;
    y[top + 1] += second;
    y[top + 2] += third;
    y[top + 3] += fourth;
  }

  /// The same for one row, with its diagonal, and within these columns.
  void add_row(i64 row, i64 begin, i64 end, T* y) const {
    T sum = at(row, row) * x[row];
    for (i64 j = lower ? begin : row + 1; j < (lower ? row : end); ++j) {
      sum += at(row, j) * x[j];
      y[j] += at(row, j) * x[row];
    }
    y[row] += sum;
  }

  void add_rows(i64 row, i64 end, T* y) const {
    for (; row + 4 <= end; row += 4) {
      add_band(row, y);
      for (i64 k = 0; k < 4; ++k) add_row(row + k, row, row + 4, y);
    }
    for (; row < end; ++row) add_row(row, 0, order, y);
  }

  /// Where a part starts, so that all have about the same area.
  i64 first_row(i64 part, i64 parts) const {
    if (part == parts) return order;
    const double share = static_cast<double>(part) / static_cast<double>(parts);
    return static_cast<i64>(static_cast<double>(order) *
                            (lower ? std::sqrt(share) : 1 - std::sqrt(1 - share))) /
           4 * 4;
  }
};

template <class T, int Step>
void add_parts(const array& a, bool lower, const array& x, const array& sums) {
  step call("symmetric product", cpu);
  const triangle<T, Step> half{call.read<T>(a), a.strides()[0], a.strides()[1],
                               a.shape(0),      lower,          call.read<T>(x)};
  T* const first = call.write<T>(sums);
  const i64 parts = sums.shape(0);
  const auto add_part = [=](i64 part) {
    vectorised([=] {
      half.add_rows(half.first_row(part, parts), half.first_row(part + 1, parts), first + part * half.order);
    });
  };
  call.for_each_on_cpu(parts, add_part, 1);
}

template <class T>
void add_parts_of(const array& a, bool lower, const array& x, const array& sums) {
  const i64 step = a.strides()[1];
  (step == 1 ? add_parts<T, 1> : step == 2 ? add_parts<T, 2> : add_parts<T, 0>)(a, lower, x, sums);
}

}  // namespace

array symmetric_times_vector(const array& a, bool lower, const array& x) {
  if (std::abs(a.strides()[0]) < std::abs(a.strides()[1]))
    return symmetric_times_vector(transpose(a), !lower, x);
  // Each part has its own sums, which must stay few beside the triangle.
  const i64 order = a.shape(0);
  const auto parts = static_cast<i64>(std::bit_floor<std::uint64_t>(std::clamp<i64>(order / 192, 1, 64)));
  const array sums = zeros({parts, order}, a.dtype(), cpu);
  (a.dtype() == float32 ? add_parts_of<float> : add_parts_of<double>)(a, lower, packed(x, x.dtype()), sums);
  return parts == 1 ? array(sums(0)) : sum(sums, {.axis = 0});
}

}  // namespace ingot::detail
