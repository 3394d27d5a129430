#pragma once

#include <functional>
#include <string_view>

#include "ingot/array.hpp"

// Partial pivoting can let entries grow until a solution is worthless. These notice, and mend it.
namespace ingot::detail::dense {

/// Systems a x = b of one solver type. b and x are matrices with every batch axis, and a's broadcast to them.
struct solved_systems {
  array a;
  array b;
  array x;
  /// A linalg::status_code for each system, in the batch's shape.
  array codes;
};

/// For each column, whether that of x is not finite though that of b is.
array has_overflowed(const array& x, const array& b);

/// The codes, with `inaccurate` for each finite system that had none and whose scaled residual is too large.
array with_residual_codes(const solved_systems& systems);

/// Ends a solve by any LU, whose codes mark what is `inaccurate`. With `status` it hands them over. Otherwise
/// it waits, refines those solutions once if it can `solve_again` for other right sides, finds by QR those
/// that are still inaccurate, and throws for any other failure.
array settle_solutions(std::string_view operation, solved_systems systems, array* status,
                       const std::function<array(const array&)>& solve_again = {});

}  // namespace ingot::detail::dense
