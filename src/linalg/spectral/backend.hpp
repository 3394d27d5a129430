#pragma once

#include <string_view>

#include "ingot/array.hpp"
#include "linalg/spectral/parts.hpp"

namespace ingot::detail::dense {

/// What cuSOLVER lacks, or does not do both accurately and quickly.
class lapack_routines {
 public:
  /// Takes a batch as spectral_library does, and gives the parts of the matrices themselves.
  virtual singular_parts decompose(std::string_view operation, const array& a, singular_vectors wanted) = 0;

  /// Real, symmetric tridiagonal matrices, whose diagonals become their eigenvalues. Both lines have n places
  /// for each. The eigenvectors go in `rows`, unless that is empty.
  virtual void tridiagonal(std::string_view operation, const array& diagonals, const array& beside,
                           const array& rows, const array& codes) = 0;

 protected:
  ~lapack_routines() = default;
};

/// Each call takes a stored, contiguous, finite batch that is not empty, and destroys it. The libraries are
/// column-major, so they see the transposes of these matrices.
class spectral_library {
 public:
  /// Reads the upper triangles, and leaves eigenvectors of the transposes in the rows of `a`.
  virtual void hermitian(std::string_view operation, const array& a, bool with_vectors, const array& values,
                         const array& codes) = 0;

  /// Of the transposes, with eigenvectors in the rows of `vectors` unless that is null. A real matrix's
  /// values are n real parts and then n imaginary ones, and a conjugate pair's rows are a real and an
  /// imaginary part.
  virtual void general(std::string_view operation, const array& a, const array& values, const array* vectors,
                       const array& codes) = 0;

  /// Null on a GPU.
  virtual lapack_routines* lapack_only() = 0;

 protected:
  ~spectral_library() = default;
};

spectral_library& lapack_spectra();
spectral_library& cusolver_spectra();

}  // namespace ingot::detail::dense
