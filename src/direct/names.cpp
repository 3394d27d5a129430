#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "ingot/sparse/solve.hpp"

namespace ingot::sparse {
namespace {

// In the order of `method`.
constexpr std::array names = {"automatic", "lu",     "cholesky", "ldl",      "qr", "amg",
                              "cg",        "minres", "gmres",    "bicgstab", "idr"};

}  // namespace

const char* to_string(method how) { return names.at(static_cast<std::size_t>(how)); }

std::vector<std::string> method_names() { return {names.begin(), names.end()}; }

method method_named(std::string_view name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    detail::fail<value_error>("sparse::method_named", "there is no method '{}'; choose one of {}", name,
                              fmt::join(names, ", "));
  }
  return static_cast<method>(found - names.begin());
}

}  // namespace ingot::sparse
