#pragma once

#include "support/test.hpp"

// The symmetric and triangular routines in long double, and the check of one call against that.
namespace ingot_test {

enum class routine : std::uint8_t { symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm };

/// One call. The output has `order` rows on the left side, and `other` columns; for a rank update `other` is
/// the inner length.
struct routine_case {
  routine kind;
  ig::dtype type;
  std::int64_t order;
  std::int64_t other;
  /// Call the routine of level 2. `other` is then 1, and the side is the left.
  bool vectors = false;
  ig::dims batch{};
  ig::dims batch_of_a = batch;
  bool left = true;
  bool lower = true;
  bool unit_diagonal = false;
  /// Pass a, or b, as a pending conj().
  bool conjugate_a = false;
  bool conjugate_b = false;
  layout of_a = layout::contiguous;
  layout of_b = layout::contiguous;
  layout of_output = layout::contiguous;
  /// An imaginary part is dropped where the routine takes none.
  std::complex<double> alpha{1.5, -0.5};
  std::complex<double> beta{-2, 0.25};
  bool stored_scalars = false;
};

/// Whatever the routine must ignore holds NaN. Checks the result, the guards and the inputs, and returns the
/// count of launches.
std::int64_t check_routine(const routine_case& given);

/// check_routine() on seeded choices of every field.
void check_random_calls(routine kind, bool vectors, ig::dtype type, int count);

}  // namespace ingot_test
