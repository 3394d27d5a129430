#pragma once

#include <iosfwd>

#include "math/functions.hpp"

// Measures a function's error in units in the last place, on the default device.
namespace ingot_test {

struct worst_case {
  /// Infinite where NaN is missing or out of place, or a zero has the wrong sign.
  double ulps = 0;
  number a;
  number b;
  number actual;
  number expected;
};

std::ostream& operator<<(std::ostream& out, const worst_case& worst);

/// Seeded arguments for one function in one type, and the true results.
class trial {
 public:
  /// Every special value (in every pairing) and `count` others: spread over the usual interval, over every
  /// exponent, and close to the interval's ends and to whole numbers. With a count of 2^16 or more, a
  /// function of one 16-bit argument gets every value there is.
  trial(const math_function& function, ig::dtype type, int count);
  /// Finite arguments: small, of any exponent, and close to the axes and to 1, -1, i and -i.
  trial(const complex_function& function, ig::dtype type, int count);
  /// What the fast mode is measured on: float32 in the usual interval, with results below 1 measured in the
  /// ulps of 1.
  static trial everyday(const math_function& function, int count);

  worst_case run() const;

 private:
  trial(ig::array (*call)(const ig::array&, const ig::array&), ig::dtype type);
  void add(number a, number b);
  void find_truth(const math_function& function);

  ig::array (*call_)(const ig::array&, const ig::array&);
  host_array a_;
  host_array b_;
  numbers expected_;
  std::vector<real> scales_;
  bool signed_zeros_ = false;
};

/// The bound for a type. The 16-bit types round a float32 result.
double bound_in(ig::dtype type, const math_function& function);

}  // namespace ingot_test
