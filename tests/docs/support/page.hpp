#pragma once

#include <map>
#include <string>

namespace ingot_test::support {

/// What a function does with each element type, and where it runs for arrays on a GPU.
struct row {
  /// The cells of the 15 types, as the page has them: "= | f64 | - ...".
  std::string types;
  std::string gpu;
};

/// The rows of docs/support.md, by each function's name below `ingot::`.
std::map<std::string, row> documented_rows();

}  // namespace ingot_test::support
