#pragma once

#include <string>

#include "linalg/kernel/spectra_arguments.hpp"
#include "linalg/spectral/parts.hpp"

// Ingot's own eigh and SVD, which solve a whole batch of small matrices in one launch. Each takes matrices of
// a solver's type with one batch axis and any strides, which may be badly scaled or not finite, but not
// empty.
namespace ingot::detail::dense {

/// Whether these can take the batch, and are quicker than the device's library.
bool suits_batched_eigh(const array& a, bool with_vectors);
bool suits_batched_svd(const array& a, singular_vectors wanted);

eigen_parts batched_eigh(const array& a, bool upper, bool with_vectors);
singular_parts batched_svd(const array& a, singular_vectors wanted);

/// The source of a GPU kernel, with so many threads for each matrix. An order of 0 stands for any shape.
INGOT_API std::string spectra_source(kernel::spectra::problem kind, dtype type, int members, int order);

}  // namespace ingot::detail::dense
