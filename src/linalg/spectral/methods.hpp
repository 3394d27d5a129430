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

/// Whether a is a batch on the CPU that eigh_of_many() takes.
bool suits_eigh_of_many(const array& a);
/// Takes what spectral_library::hermitian() does, scaled to near 1, and gives the parts of the transposes.
eigen_parts eigh_of_many(std::string_view operation, const array& a, bool with_vectors);

}  // namespace ingot::detail::dense
