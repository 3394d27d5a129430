#pragma once

#include "fusion/kernel/base.hpp"

// GELU, for one number, a block in cache or an array. Constants have the type Real. Each formula is one chain
// of steps, so a block needs one buffer for it.
namespace ingot::kernel::blas {

template <class Real, class T, class Erfc>
INGOT_FN T gelu(const T& x, Erfc erfc) {
  return erfc(x * static_cast<Real>(-0.70710678118654752)) * Real{0.5} * x;
}

/// (1 + tanh(y)) / 2 is sigmoid(2 y), which does not cancel.
template <class Real, class T, class Sigmoid>
INGOT_FN T gelu_tanh(const T& x, Sigmoid sigmoid) {
  constexpr f64 linear = 1.5957691216057308;
  return sigmoid((x * static_cast<Real>(0.044715 * linear) * x + static_cast<Real>(linear)) * x) * x;
}

}  // namespace ingot::kernel::blas
