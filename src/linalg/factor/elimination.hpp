#pragma once

#include <functional>

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// The steps of LU or LDL, for factorization::factor_guarded().
struct elimination {
  /// With every entry filled in.
  std::function<array(const array&)> whole;
  std::function<array(const array&)> one_norm;
  /// Sets the object's factors and codes. The flag lets it overwrite the matrices.
  std::function<void(const array&, bool)> factor;
  /// Whether each square matrix got an entry past its limit or a NaN, or has a subnormal pivot, whose
  /// reciprocal the libraries would overflow on.
  std::function<array(const array& limits)> failed;
};

}  // namespace ingot::detail::dense
