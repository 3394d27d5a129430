#pragma once

#include "ingot/array.hpp"
#include "ingot/linalg/status.hpp"

// Eigenvalues and singular values. A matrix that holds an infinity or a NaN fails as not_finite.
namespace ingot::linalg {

struct spectrum_options {
  array* status = nullptr;
};

struct svd_options {
  /// Whether u and vh are square. If not, they have min(m, n) columns and rows.
  bool full_matrices = true;
  array* status = nullptr;
};

/// a = u diag(s) vh, where s is real and descends.
struct svd_result {
  array u;
  array s;
  array vh;
};

INGOT_API svd_result svd(const array& a, const svd_options& options = {});
INGOT_API array svdvals(const array& a, const spectrum_options& options = {});

struct eigh_options {
  /// Read the upper triangle instead of the lower. The other may hold anything.
  bool upper = false;
  array* status = nullptr;
};

/// Column i of a matrix of vectors belongs to value i.
struct eig_result {
  array eigenvalues;
  array eigenvectors;
};

/// The real, ascending eigenvalues of a symmetric or Hermitian matrix, and orthonormal eigenvectors.
INGOT_API eig_result eigh(const array& a, const eigh_options& options = {});
INGOT_API array eigvalsh(const array& a, const eigh_options& options = {});

/// The same for a x = lambda b x, where b is positive definite. The vectors have x* b x = I.
INGOT_API eig_result eigh(const array& a, const array& b, const eigh_options& options = {});
INGOT_API array eigvalsh(const array& a, const array& b, const eigh_options& options = {});

/// The eigenvalues of any square matrix, in no set order, and right eigenvectors of length 1. Both are
/// complex.
INGOT_API eig_result eig(const array& a, const spectrum_options& options = {});
INGOT_API array eigvals(const array& a, const spectrum_options& options = {});

}  // namespace ingot::linalg
