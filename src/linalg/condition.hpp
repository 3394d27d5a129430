#pragma once

#include <cstdint>
#include <functional>

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// The 1-norm of each matrix, which is 0 for an empty one.
array one_norm(const array& a);

/// The larger of each entry's real and imaginary magnitudes. Unlike a modulus, it cannot overflow.
array larger_part(const array& x);

/// The greatest of those in each matrix, which is 0 for an empty one.
array largest_entry(const array& a);

/// Whether each size is within 1 / epsilon of overflow or of underflow. Zero and NaN are not.
array is_extreme(const array& sizes);

/// A power of 2 that takes each size away from those ends: 1 unless it is extreme.
array taming_scale(const array& sizes);

/// For each matrix, the power of 2 that brings its largest entry near 1, or NaN if it is not finite.
array unit_scale(const array& a);

/// The share of the largest singular value up to which others count as zero. The usual epsilon max(m, n)
/// would be 1/8 for a million rows of float32.
double default_cutoff(const array& a);

/// Takes right sides as matrices with the batch's axes, and returns the solutions.
using batch_solver = std::function<array(const array&)>;

/// Hager and Higham's lower bound on the 1-norm condition of matrices of this order and type, which is
/// rarely low by more than a factor of 3. `norm` holds their 1-norms, and gives the batch shape. It is
/// infinite where a solve is not finite, and never waits for the device.
array estimate_condition(const array& norm, std::int64_t order, dtype type, const batch_solver& solve,
                         const batch_solver& solve_adjoint);

}  // namespace ingot::detail::dense
