#pragma once

#include <string>
#include <string_view>

#include "ingot/array.hpp"

namespace ingot::detail {

/// b = alpha a b, or the same with a's inverse, for a triangular a. They have one type, are apart, and are
/// not empty.
struct triangular_product {
  std::string_view operation;
  bool solve;
  operand alpha;
  array a;
  array b;
  bool lower;
  bool unit_diagonal;
  bool conjugated = false;
};

/// One launch for the whole batch, in any layout. alpha is a number, and the order at most max_small_order().
void apply_small_triangles(const triangular_product& work);

/// The same for a solve on a GPU, with an order up to medium_triangle::max_order().
void solve_medium_triangles(const triangular_product& work);

/// The sources of their GPU kernels.
INGOT_API std::string small_triangular_source(dtype type, int order, bool solve);
INGOT_API std::string medium_triangle_source(dtype type, int order, int columns_per_warp);

}  // namespace ingot::detail
