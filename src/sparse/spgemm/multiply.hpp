#pragma once

#include <memory>

#include "sparse/csr.hpp"

// Sparse times sparse. The caller has checked that the operands align, and have one type and one device.
namespace ingot::detail::sparse {

namespace spgemm {
struct schedule;
}

/// What a product's values need beside the operands. It depends on their patterns alone.
struct product_layout {
  std::shared_ptr<const pattern> places;
  /// Null on the CPU, and if there is nothing to add up.
  std::shared_ptr<const spgemm::schedule> on_gpu{};
};

struct planned_product {
  product_layout layout;
  array values;
};

/// a b, with an entry wherever a product falls, even if the sum is 0. It waits for the device.
INGOT_API planned_product plan_product(const csr& a, const csr& b);
INGOT_API csr multiply(const csr& a, const csr& b);

/// The same for other values, of any type, on the patterns that the layout was made from. This is not
/// checked.
INGOT_API csr multiply(const product_layout& layout, const csr& a, const csr& b);

}  // namespace ingot::detail::sparse
