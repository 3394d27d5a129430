#pragma once

#include <string>

#include "ingot/dtype.hpp"

// Decimal digits of finite floats. Each value is a double that `type`, a real floating type, holds exactly.
namespace ingot::detail {

/// The magnitude d.ddd x 10^exponent. The digits end in zero only for zero itself.
struct decimal {
  std::string digits;
  int exponent = 0;

  /// The digits on each side of the point when written without an exponent.
  std::string whole() const;
  std::string fraction() const;
};

/// The nearest value that `type` holds.
double round_to(dtype type, double value);

/// The fewest digits that read back as `value` in `type`.
decimal shortest_decimal(double value, dtype type);

/// Correctly rounded to `count` significant digits.
decimal rounded_decimal(double value, int count);

}  // namespace ingot::detail
