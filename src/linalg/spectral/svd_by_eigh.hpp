#pragma once

#include <string_view>

#include "ingot/export.hpp"
#include "linalg/spectral/parts.hpp"

// Two backward stable routes from a Hermitian eigenproblem to the thin SVD, in array code. Each takes a batch
// of finite matrices with entries near 1, and with no fewer rows than columns.
namespace ingot::detail::dense {

/// From the eigenvectors of a* a, refined and then checked. Single precision needs no check, and so takes
/// `may_wait` as false too.
INGOT_API singular_parts svd_by_gram(std::string_view operation, const array& a, bool with_vectors,
                                     bool may_wait);

/// From the eigenvectors of [0 a; a* 0], for square matrices. It is slower, and has no choices to make.
INGOT_API singular_parts svd_by_augmenting(std::string_view operation, const array& a, bool with_vectors);

}  // namespace ingot::detail::dense
