#pragma once

#include "blas/kernel/paired_axes.hpp"
#include "blas/kernel/product.hpp"
#include "fusion/kernel/complex_ops.hpp"

// Updates of two arrays at once, which no fused kernel does in place.
namespace ingot::kernel::blas {

template <class T>
struct exchange {
  using element = T;

  INGOT_FN void load() {}
  INGOT_FN pack<T, 2> operator()(T x, T y) const { return {{y, x}}; }
};

template <class T>
struct rotation {
  using element = T;

  number given_cosine;
  number given_sine;
  T cosine = {};
  T sine = {};

  INGOT_FN void load() {
    cosine = given_cosine.get<T>();
    sine = given_sine.get<T>();
  }

  INGOT_FN pack<T, 2> operator()(T x, T y) const {
    if constexpr (is_complex<T>) {
      return {{op::add(T{cosine.re * x.re, cosine.re * x.im}, op::multiply(sine, y)),
               op::subtract(T{cosine.re * y.re, cosine.re * y.im}, op::multiply(op::conj(sine), x))}};
    } else {
      return {{cosine * x + sine * y, cosine * y - sine * x}};
    }
  }
};

/// Each index updates a run of up to `Run` pairs along the fastest axis.
template <class Update, int Run>
struct update_pairs {
  static constexpr const char* source = "blas/kernel/pairs.hpp";
  using T = typename Update::element;

  T* x;
  T* y;
  Update given;
  /// The fastest axis counts runs, and this is that axis in elements.
  paired_axes::axis line;
  paired_axes runs;

  INGOT_FN void operator()(i64 index) const {
    Update update = given;
    update.load();
    const pack<i64, 2> start = runs.offsets(index);
    const i64 left = Run == 1 ? 1 : line.length - index % runs.axes[0].length * Run;
    const i64 count = left < Run ? left : Run;
    T* __restrict first = x + start.at[0];
    T* __restrict second = y + start.at[1];
    const i64 first_step = line.strides[0];
    const i64 second_step = line.strides[1];
    for (i64 i = 0; i < count; ++i) {
      const pack<T, 2> updated = update(first[i * first_step], second[i * second_step]);
      first[i * first_step] = updated.at[0];
      second[i * second_step] = updated.at[1];
    }
  }
};

}  // namespace ingot::kernel::blas
