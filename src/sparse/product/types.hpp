#pragma once

#include "sparse/csr.hpp"

namespace ingot::detail::sparse {

template <class T>
inline constexpr dtype element_type = kernel::same<T, kernel::f32>   ? float32
                                      : kernel::same<T, kernel::f64> ? float64
                                      : kernel::same<T, kernel::c64> ? complex64
                                                                     : complex128;

/// Calls function(V(), X()) for a matrix's type and a vector's, to which the matrix's must promote.
template <class Function>
void with_product_types(dtype matrix, dtype vector, Function function) {
  with_value(matrix, [&]<class V>(V) {
    with_value(vector, [&]<class X>(X) {
      if constexpr (kernel::same<V, X> || kernel::same<V, kernel::f32> || kernel::same<X, kernel::c128>) {
        function(V(), X());
      }
    });
  });
}

}  // namespace ingot::detail::sparse
