#pragma once

#include <string_view>

#include "linalg/spectral/parts.hpp"

// Where the methods are chosen. Each takes matrices of a solver's type with one batch axis and any strides,
// which may be empty, badly scaled or not finite.
namespace ingot::detail::dense {

/// Reads the lower triangles, or the upper.
eigen_parts hermitian_spectrum(std::string_view operation, const array& a, bool upper, bool with_vectors);

singular_parts singular_spectrum(std::string_view operation, const array& a, singular_vectors wanted,
                                 bool may_wait);

}  // namespace ingot::detail::dense
