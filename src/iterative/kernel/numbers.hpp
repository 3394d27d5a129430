#pragma once

#include "sparse/kernel/product_terms.hpp"

// Vectors hold X, one of the four types. Sums and the methods' scalars are in double precision.
namespace ingot::kernel::krylov {

using algorithm::load;
using algorithm::store;

template <class X>
using wide = choose<is_complex<X>, c128, f64>;
template <class X>
using single = choose<is_complex<X>, c64, f32>;
template <class X>
using real_part = decltype(op::real(X()));

template <class T>
INGOT_FN complex<T> operator+(complex<T> a, complex<T> b) {
  return op::add(a, b);
}
template <class T>
INGOT_FN complex<T> operator-(complex<T> a, complex<T> b) {
  return op::subtract(a, b);
}
template <class T>
INGOT_FN complex<T> operator-(complex<T> a) {
  return op::negative(a);
}
template <class T>
INGOT_FN complex<T> operator*(complex<T> a, complex<T> b) {
  return op::multiply(a, b);
}
template <class T>
INGOT_FN complex<T> operator*(T a, complex<T> b) {
  return {a * b.re, a * b.im};
}
template <class T>
INGOT_FN complex<T> operator/(complex<T> a, complex<T> b) {
  return op::divide(a, b);
}

/// A number in another precision, or a real one as a complex one.
template <class To, class From>
INGOT_FN To as(From value) {
  using part = real_part<To>;
  if constexpr (!is_complex<To>) {
    return static_cast<To>(value);
  } else if constexpr (is_complex<From>) {
    return {static_cast<part>(value.re), static_cast<part>(value.im)};
  } else {
    return {static_cast<part>(value), 0};
  }
}

/// A term of an inner product: conj(a) b.
template <class X>
INGOT_FN wide<X> inner(X a, X b) {
  return op::conj(as<wide<X>>(a)) * as<wide<X>>(b);
}

template <class X>
INGOT_FN f64 square(X a) {
  return op::real(inner(a, a));
}

template <class W>
INGOT_FN bool finite(W a) {
  return is_finite(op::abs(a));
}

/// A step that cannot be taken leaves the vectors as they are, so that no preconditioner is given a NaN.
template <class X, class W>
INGOT_FN X quotient_or_zero(W above, W below) {
  const X quotient = as<X>(above / below);
  return finite(quotient) ? quotient : X{};
}

template <class T>
INGOT_FN void add_to(T& sum, T term) {
  sum = sum + term;
}

}  // namespace ingot::kernel::krylov
