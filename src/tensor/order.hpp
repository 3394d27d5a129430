#pragma once

#include <optional>
#include <vector>

#include "tensor/network.hpp"

namespace ingot::detail::tensor {

/// Tensors are numbered as in einsum_step.
struct pairing {
  int left;
  std::optional<int> right;
  /// Those of its result.
  dims labels;
};

/// The steps that contract a network that is not empty. A label of one operand alone is summed by a step of
/// its own. Throws size_error if no order is found whose intermediate results can be addressed.
std::vector<pairing> choose_order(const network& whole, einsum_goal goal);

}  // namespace ingot::detail::tensor
