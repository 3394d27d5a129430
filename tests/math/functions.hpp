#pragma once

#include <span>
#include <vector>

#include "support/host_array.hpp"

namespace ingot_test {

using real = long double;

struct interval {
  double low;
  double high;
};

/// A function of the math library, its value in higher precision, and the error that docs/math.md promises.
/// Functions of one argument ignore the second.
struct math_function {
  const char* name;
  int arity;
  ig::array (*call)(const ig::array& a, const ig::array& b);
  real (*truth)(real a, real b);
  /// Where it is mostly used. It is measured there, and over the whole of each type.
  interval usual;
  /// In ulps, for float32 and float64.
  double bound;
  /// For a function with zeros that no method finds to full relative accuracy: the size of the values round
  /// them. Smaller results are measured in the ulps of this.
  real (*scale)(real a) = nullptr;
  bool signed_zeros = true;
};

/// The same for complex arguments, with errors measured against the larger part of the result.
struct complex_function {
  const char* name;
  int arity;
  ig::array (*call)(const ig::array& a, const ig::array& b);
  number (*truth)(number a, number b);
  double bound;
  /// The error of a general power grows with its arguments, so their parts stay within 4 of zero.
  bool small_arguments = false;
};

std::span<const math_function> real_functions();
std::span<const complex_function> complex_functions();

}  // namespace ingot_test
