#pragma once

#include "ingot/indexing.hpp"

namespace ingot::detail::algorithm {

enum class write_rule : bool { replace, add };

/// An array and indices into it, checked and brought to the form of gather_scatter.hpp.
struct index_plan {
  const char* operation;
  array indexed;
  /// Its shape as (outer, length, inner).
  dims lines;
  array indices;
  /// Of what is selected, as the user sees it.
  dims shape;
  index_mode mode;

  /// As take() selects.
  static index_plan whole_axis(const char* operation, const array& x, const array& indices,
                               std::optional<int> axis, index_mode mode);
  /// As take_along_axis() selects.
  static index_plan each_line(const char* operation, const array& x, const array& indices,
                              std::optional<int> axis, index_mode mode);

  array read() const;
  void write(operand values, write_rule rule, bool deterministic) const;
};

}  // namespace ingot::detail::algorithm
