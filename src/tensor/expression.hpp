#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingot/tensor.hpp"

namespace ingot::detail::tensor {

/// A label, and where the expression's text has it.
struct token {
  /// A letter's code, or a mode.
  std::int64_t name;
  std::size_t position;
};

/// The labels of one operand, or of the result.
struct term {
  std::size_t position;
  std::vector<token> labels{};
  /// How many labels come before its ellipsis, if it has one.
  std::optional<std::size_t> ellipsis{};
};

struct syntax {
  std::vector<term> operands;
  std::optional<term> result;
};

/// Throws value_error if the text is malformed.
syntax parse(const einsum_expression& expression);

/// The end of an error message: the position, and the text round it with a mark beneath.
std::string point_at(const einsum_expression& expression, std::size_t position);

/// "label 'i'" or "mode 3".
std::string describe(const einsum_expression& expression, const token& label);

}  // namespace ingot::detail::tensor
