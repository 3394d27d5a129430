#pragma once

#include <cstdint>
#include <regex>
#include <stdexcept>
#include <string>

namespace bench {

/// A product that Ingot and cuBLAS are both timed on, with normally distributed elements.
struct product_case {
  std::string type;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  bool a_transposed;
  bool b_transposed;

  /// From a name such as "float32.100x200x300", for m, n and k, which may end in ".tn", ".nt" or ".tt".
  explicit product_case(const std::string& name) {
    std::smatch parts;
    if (!std::regex_match(name, parts, std::regex(R"((\w+)\.(\d+)x(\d+)x(\d+)(?:\.([nt])([nt]))?)"))) {
      throw std::runtime_error("no such case");
    }
    type = parts[1];
    m = std::stoll(parts[2]);
    n = std::stoll(parts[3]);
    k = std::stoll(parts[4]);
    a_transposed = parts[5] == "t";
    b_transposed = parts[6] == "t";
  }

  /// Between two synchronisations, whose own cost would hide that of a small product.
  int calls() const { return m * n * k <= 1 << 30 && m * k + k * n + m * n <= 1 << 23 ? 20 : 1; }
};

inline product_case large_product(const std::string& type) { return product_case(type + ".8192x8192x8192"); }

}  // namespace bench
