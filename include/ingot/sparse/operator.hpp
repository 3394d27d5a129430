#pragma once

#include <memory>

#include "ingot/sparse/matrix.hpp"

namespace ingot::detail::iterative {
class linear_map;
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

/// Anything that takes a vector to a vector: a matrix, or a preconditioner, which stands for an inverse.
class INGOT_API linear_operator {
 public:
  /// A handle to nothing.
  linear_operator() = default;
  explicit linear_operator(std::shared_ptr<const detail::iterative::linear_map> map) : map_(std::move(map)) {}

  const std::shared_ptr<const detail::iterative::linear_map>& map() const { return map_; }

 private:
  std::shared_ptr<const detail::iterative::linear_map> map_;
};

}  // namespace ingot::sparse
