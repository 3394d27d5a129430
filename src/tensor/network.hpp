#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ingot/tensor.hpp"

namespace ingot::detail::tensor {

/// Stands for the label of an axis of length 1, which broadcasts and so takes no part.
inline constexpr std::int64_t no_label = -1;

/// An expression bound to shapes. Labels are numbered from 0, and each axis under an ellipsis has one.
struct network {
  /// By label.
  std::vector<std::int64_t> lengths;
  /// The label of each axis.
  std::vector<dims> operands;
  dims result;
  dims result_shape;

  bool is_empty() const { return std::ranges::find(lengths, 0) != lengths.end(); }

  template <class Labels>
  double size_of(const Labels& labels) const {
    double size = 1;
    for (const auto label : labels) size *= static_cast<double>(lengths[label]);
    return size;
  }
};

/// Throws, pointing at the label, if the expression is malformed or does not suit the operands.
network bind(const einsum_expression& expression, std::span<const array> operands);

inline bool contains(const dims& labels, std::int64_t label) {
  return std::find(labels.begin(), labels.end(), label) != labels.end();
}

/// Each label of these axes, once.
dims distinct_labels(const dims& axes);

}  // namespace ingot::detail::tensor
