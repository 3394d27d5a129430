#pragma once

#include <optional>

#include "ingot/array.hpp"
#include "ingot/matmul.hpp"
#include "ingot/nn/activation.hpp"

// The fully connected layer.
namespace ingot::nn {

/// The result is activation(alpha * sums + bias).
struct linear_options {
  /// One value for each output.
  std::optional<array> bias{};
  nn::activation activation{};
  double alpha = 1;
  /// The result's type. By default the operands' common type, but int32 for narrower integers.
  std::optional<ingot::dtype> dtype{};
  product_precision precision = product_precision::full;
};

/// A fully connected layer: x of shape (..., inputs) and weights (outputs, inputs) give (..., outputs).
INGOT_API array linear(const array& x, const array& weights, const linear_options& options = {});

}  // namespace ingot::nn
