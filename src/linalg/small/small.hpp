#pragma once

#include <string>

#include "ingot/linalg/status.hpp"
#include "linalg/factor/lu_parts.hpp"
#include "linalg/kernel/small_problem.hpp"

// Square matrices of small order, one launch for a batch. They may have any strides, and any type: the work
// is done in its solver_type.
namespace ingot::detail::dense {

/// Whether these kernels take a, and are quicker than the library.
bool is_small(const array& a);
/// The same for a system. b is matrices with every batch axis, and a's broadcast to them.
bool is_small(const array& a, const array& b);

struct small_result {
  array values;
  /// A linalg::status_code for each matrix, in the batch's shape.
  array codes;
  /// Whether every code is known to be `success`, which takes a call that was told to wait.
  bool succeeded = false;
};

/// a has one batch axis.
lu_parts small_lu(const array& a);

/// These two give the code `inaccurate` where growth has spoilt a solution. b has the solver's type.
small_result small_solve(const array& a, const array& b, bool wait);
small_result small_inverse(const array& a, bool wait);

/// Reads one triangle, and writes zeros in the other.
small_result small_cholesky(const array& a, bool upper, bool wait);

struct small_determinants {
  /// The determinants or their signs, with NaN where elimination could not be trusted.
  array values;
  array logarithms;
  /// Whether any is NaN. In a recording, which cannot wait, it is false.
  bool needs_second_attempt;
};

small_determinants small_det(const array& a, bool as_logarithms);

/// The source of a GPU kernel.
INGOT_API std::string small_kernel_source(dtype type, int order, kernel::small::task what);

}  // namespace ingot::detail::dense
