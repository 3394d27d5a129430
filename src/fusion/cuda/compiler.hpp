#pragma once

#include <string>

#include "ingot/math_mode.hpp"

namespace ingot::detail::cuda {

/// Source that may include the headers in fusion/kernel, and how to compile its arithmetic.
struct translation_unit {
  std::string source;
  math_mode mode{};
};

/// Machine code for an architecture such as 90.
std::string compile(const translation_unit& unit, int architecture);

/// Everything that the result of compile() depends on, as text.
std::string compilation_key(const translation_unit& unit, int architecture);

std::string compiler_version();

}  // namespace ingot::detail::cuda
