#pragma once

#include "blas/kernel/paired_axes.hpp"
#include "blas/kernel/product.hpp"
#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/convert.hpp"

namespace ingot::kernel::blas {

/// What is added to beta c: nothing, the sums, or the sums and their own transpose.
enum class addend : u8 { none, sums, mirrored_sums };

/// The end of a rank update, which touches one triangle of each c. An index takes a tile of `height` rows and
/// `width` columns. The sums are row-major.
template <class T>
struct write_triangle {
  static constexpr const char* source = "blas/kernel/write_triangle.hpp";
  static constexpr int height = 8;

  T* c;
  const T* sums;
  number given_beta;
  i64 row_stride;
  i64 column_stride;
  i64 order;
  i64 width;
  i64 tiles_down;
  i64 tiles_across;
  addend added;
  bool lower;
  bool hermitian;
  /// Of c, and then of the sums.
  paired_axes items;

  INGOT_FN T updated(const T* old, T beta, const T* from, i64 i, i64 j) const {
    T value = added == addend::none ? T{} : from[i * order + j];
    if (added == addend::mirrored_sums) {
      T mirror = from[j * order + i];
      if constexpr (is_complex<T>) mirror.im = hermitian ? -mirror.im : mirror.im;
      value = op::add(value, mirror);
    }
    const bool keeps = convert<bool>(beta);
    if constexpr (is_complex<T>) {
      if (hermitian) {
        if (keeps) value = op::add(value, T{beta.re * old->re, beta.re * old->im});
        return {value.re, i == j ? 0 : value.im};
      }
    }
    return keeps ? op::add(value, op::multiply(beta, *old)) : value;
  }

  INGOT_FN void operator()(i64 index) const {
    const i64 band = index / tiles_across;
    const i64 item = band / tiles_down;
    const i64 top = (band - item * tiles_down) * height;
    const i64 left = (index - band * tiles_across) * width;
    const pack<i64, 2> start = items.offsets(item);
    const T beta = given_beta.get<T>();
    const i64 end = op::minimum(left + width, lower ? op::minimum(top + height, order) : order);
    INGOT_ROLLED
    for (i64 j = lower ? left : op::maximum(left, top); j < end; ++j) {
      T* const column = c + start.at[0] + top * row_stride + j * column_stride;
      const int first = lower ? op::maximum(j - top, i64{0}) : 0;
      const int count = (lower ? order : j + 1) - top;
      // All the loads come first, so that they are in flight together.
      T values[height] = {};
      INGOT_UNROLL
      for (int i = 0; i < height; ++i) {
        if (i >= first && i < count)
          values[i] = updated(column + i * row_stride, beta, sums + start.at[1], top + i, j);
      }
      INGOT_UNROLL
      for (int i = 0; i < height; ++i) {
        if (i >= first && i < count) column[i * row_stride] = values[i];
      }
    }
  }
};

}  // namespace ingot::kernel::blas
