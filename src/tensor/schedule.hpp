#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "tensor/cuda/thin.hpp"
#include "tensor/order.hpp"
#include "tensor/placement.hpp"

// An order of steps, with every route and layout chosen.
namespace ingot::detail::tensor {

struct array_form {
  dtype type;
  dims strides;

  friend bool operator==(const array_form&, const array_form&) = default;
};

/// All that a schedule depends on, beside the network and the order.
struct setting {
  std::vector<array_form> operands;
  array_form result;
  /// The type of sums, and of intermediate results.
  dtype sums;
  device where;
  einsum_options options;
};

/// How a step sees one of its tensors.
struct tensor_use {
  /// If it passes through a row-major copy: the tensor with the copy's axes.
  std::optional<view_form> staged;
  /// Of the tensor, or of that copy.
  view_form view;
};

struct scheduled_step {
  einsum_step summary;
  /// The type in which the operands are multiplied.
  dtype input;
  std::array<tensor_use, 3> uses{};
  /// The lengths of its result, from the outermost axis in memory.
  dims shape{};
  /// Whether its result stays pending, for the next step to absorb.
  bool deferred = false;
  std::shared_ptr<const thin_launch> direct{};
};

struct schedule {
  std::vector<scheduled_step> steps;
  double workspace_bytes = 0;
};

schedule make_schedule(const network& whole, const std::vector<pairing>& order, const setting& given);

}  // namespace ingot::detail::tensor
