#pragma once

#include <array>
#include <limits>
#include <optional>

#include "tensor/cuda/thin.hpp"
#include "tensor/step_problem.hpp"

namespace ingot::detail::tensor {

/// A way to run a step. Each list of labels goes from the outermost to the innermost.
struct route {
  einsum_route kind = einsum_route::fused;
  /// An estimate.
  double seconds = std::numeric_limits<double>::infinity();
  /// The layout of each tensor that passes through a copy.
  std::array<std::optional<dims>, 3> staged{};

  /// For a matrix product. One stride runs over each of the last three, and the other labels are in `batch`.
  dims batch{};
  dims rows{};
  dims columns{};
  dims depth{};

  /// For the direct kernel.
  std::shared_ptr<const thin_launch> thin{};
};

/// Whether something is contracted, and something of one operand alone is kept.
bool has_matrices(const step_problem& problem);

/// The route that looks quickest, or that spares copies if the goal is memory.
route choose_route(const step_problem& problem);

/// The best among matrix products.
route matrix_route(const step_problem& problem);

/// What a tensor's pass through a copy counts for.
double staging_seconds(const step_problem& problem, side tensor);

/// Appends the labels of axes that are listed from the innermost outwards.
inline void append_labels(dims& labels, const axis_list& axes) {
  for (std::size_t i = axes.size(); i-- > 0;) labels.push_back(axes[i].label);
}

}  // namespace ingot::detail::tensor
