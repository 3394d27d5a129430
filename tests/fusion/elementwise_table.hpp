#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/harness.hpp"

namespace ingot_test {

/// An element-wise operation, and what it means for each kind of type. A null function refuses that kind.
struct elementwise_rule {
  enum class result_kind : std::uint8_t { same, boolean, real };

  const char* name;
  int arity;
  ig::array (*call)(const arrays&);
  /// Exact, before it wraps. Where it is null, integers go to `integers_become`.
  __int128 (*integer)(__int128 a, __int128 b) = nullptr;
  long double (*real)(double a, double b) = nullptr;
  number (*complex)(number a, number b) = nullptr;
  result_kind result = result_kind::same;
  bool takes_booleans = true;
  ig::dtype (*integers_become)(ig::dtype) = nullptr;
  double real_epsilons = 0;
  double complex_epsilons = 0;
  bool signed_zeros = true;

  /// The type that inputs of this common type are computed in, if it is taken.
  std::optional<ig::dtype> working_type(ig::dtype common) const;
  host_array reference(const host_arrays& inputs) const;
  operation as_operation(ig::dtype common) const;
};

const elementwise_rule& rule_named(std::string_view name);

}  // namespace ingot_test
