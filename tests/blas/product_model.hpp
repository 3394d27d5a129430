#pragma once

#include <numeric>

#include "support/test.hpp"

namespace ingot_test {

inline const std::vector blas_types = {ig::float32, ig::float64, ig::complex64, ig::complex128};

/// Every product a[..., i, k] * b[..., k, j], summed over k.
inline host_array reference_product(const host_arrays& inputs) {
  host_array a = inputs[0];
  host_array b = inputs[1];
  const bool row = a.shape.size() == 1;
  const bool column = b.shape.size() == 1;
  if (row) a.shape.insert(0, 1);
  if (column) b.shape.push_back(1);
  a.shape.push_back(1);
  b.shape.insert(b.shape.size() - 2, 1);
  const ig::dtype type = ig::result_type(a.type, b.type);
  const host_array terms = map_elements({a, b}, type, [](const numbers& x) { return x[0] * x[1]; });
  host_array product = map_axes(terms, {terms.shape.size() - 2}, type, [](const numbers& run) {
    return std::accumulate(run.begin(), run.end(), number{});
  });
  if (row) product.shape.erase(product.shape.size() - 2);
  if (column) product.shape.erase(product.shape.size() - 1);
  return product;
}

}  // namespace ingot_test
