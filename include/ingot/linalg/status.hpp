#pragma once

#include <cstdint>

#include "ingot/array.hpp"

// A solver that can fail waits for the device, and throws for the first matrix that did. If its option
// `status` points at an array, it does neither: that array is rebound to an int32 code for each matrix of the
// batch, and the results of those that failed are unspecified.
namespace ingot::linalg {

/// A positive code is the place, counted from 1, of a pivot that is zero or a minor that is not positive.
enum status_code : std::int32_t {
  success = 0,
  /// An iteration did not converge.
  not_converged = -1,
  /// The matrix holds an infinity or a NaN, which this solver cannot carry through.
  not_finite = -2,
  /// The quick method was not accurate, and only a call that may wait can change to the robust one.
  inaccurate = -3,
};

/// A determinant as sign * exp(logabsdet).
struct slogdet_result {
  array sign;
  array logabsdet;
};

}  // namespace ingot::linalg
