#pragma once

#include "fusion/kernel/complex_ops.hpp"

namespace ingot::kernel::blas {

/// sum + a b. On the CPU, whose baseline has no fused instruction, a real value may be a vector of numbers.
template <class T>
INGOT_FN T plus_product(T sum, T a, T b) {
#ifdef __CUDACC__
  return op::multiply_add(a, b, sum);
#else
  if constexpr (requires { a.im; }) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
  } else {
    return sum + a * b;
  }
#endif
}

}  // namespace ingot::kernel::blas
