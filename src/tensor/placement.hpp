#pragma once

#include <initializer_list>

#include "tensor/network.hpp"

namespace ingot::detail::tensor {

/// A view that starts at a tensor's first element.
struct view_form {
  dims shape;
  dims strides;
};

/// Where a tensor's elements lie: a stride for each of its labels, from the outermost to the innermost.
struct placement {
  dims labels;
  dims strides;

  /// Of an array whose axes have these labels. Axes that share one become their diagonal.
  static placement of(const dims& axes, const dims& strides);
  /// Row-major in this order.
  static placement dense(const network& whole, const dims& labels);

  /// 0 for a label that it lacks.
  std::int64_t stride(std::int64_t label) const;

  /// An axis for each of `single`, of length 1 where it lacks the label, and then one for each of `joined`,
  /// over whose labels one stride must run.
  view_form view(const network& whole, const dims& single,
                 std::initializer_list<const dims*> joined = {}) const;
};

}  // namespace ingot::detail::tensor
