#pragma once

#include <string>

namespace ingot::detail::cuda {

/// Machine code for an architecture such as 90. The source may include the headers in fusion/kernel.
std::string compile(const std::string& source, int architecture);

/// Everything that the result of compile() depends on, as text.
std::string compilation_key(const std::string& source, int architecture);

std::string compiler_version();

}  // namespace ingot::detail::cuda
