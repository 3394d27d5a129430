#pragma once

#include <cstdint>

#include "ingot/array.hpp"

// What every method gives. Each array has one batch axis, and `codes` has an int32 linalg::status_code for
// each matrix. Vectors that were not asked for are left null. Vectors may have any strides.
namespace ingot::detail::dense {

struct eigen_parts {
  array values;
  /// In columns.
  array vectors;
  array codes;
};

enum class singular_vectors : std::uint8_t { none, thin, full };

struct singular_parts {
  array u;
  array values;
  array vh;
  array codes;
};

}  // namespace ingot::detail::dense
