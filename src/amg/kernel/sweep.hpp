#pragma once

#include "amg/kernel/rows.hpp"
#include "sparse/kernel/product_rows.hpp"

namespace ingot::kernel::amg {

/// The finish of amg::sweep().
template <class T>
struct finish_sweep {
  static constexpr const char* source = "amg/kernel/sweep.hpp";
  const T* b;
  const T* weights;
  const T* x;
  const T* earlier;
  real_of<T> step;
  real_of<T> keep;
  real_of<T> momentum;
  T* out;

  INGOT_FN void operator()(i64 row, T sum) const {
    T value = op::subtract(b != nullptr ? b[row] : T{}, sum);
    if (weights != nullptr) value = op::multiply(weights[row], value);
    value = scaled(value, step);
    if (x != nullptr) value = op::add(value, scaled(x[row], keep));
    if (earlier != nullptr) value = op::add(value, scaled(earlier[row], momentum));
    out[row] = value;
  }
};

}  // namespace ingot::kernel::amg
