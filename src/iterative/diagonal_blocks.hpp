#pragma once

#include "sparse/csr.hpp"

// The inverse of a square matrix's diagonal, or of its diagonal blocks. Making one waits for the device, and
// throws singular_error, naming the row, if there is none.
namespace ingot::detail::iterative {

/// A vector of a's type.
INGOT_API array inverse_diagonal(const char* operation, const sparse::csr& a);

/// Contiguous, of shape (blocks, size, size) and a's type. A short last block is filled out with the
/// identity.
INGOT_API array inverse_diagonal_blocks(const char* operation, const sparse::csr& a, int size);

/// The product of those blocks and a contiguous vector, whose type theirs promotes to.
INGOT_API array multiply_blocks(const array& blocks, const array& x);

}  // namespace ingot::detail::iterative
