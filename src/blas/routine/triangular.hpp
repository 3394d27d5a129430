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

/// The source of its GPU kernel.
INGOT_API std::string small_triangular_source(dtype type, int order, bool solve);

}  // namespace ingot::detail
