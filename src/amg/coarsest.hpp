#pragma once

#include <optional>

#include "amg/rounding.hpp"
#include "amg/sweep.hpp"
#include "ingot/sparse/direct.hpp"

namespace ingot::detail::amg {

/// The direct solve on the last level.
class coarsest_solver {
 public:
  /// Up to so many rows it keeps a dense inverse in double precision, which the host works out.
  static constexpr std::int64_t dense_limit = 1000;

  /// Directions that are only rounding errors are left out.
  coarsest_solver(const csr& a, const rounding& errors, bool deterministic);

  array solve(const array& b) const;
  bool left_any_out() const { return left_any_out_; }

 private:
  plan_ptr inverse_;
  std::optional<ingot::sparse::factorization> factors_;
  bool left_any_out_ = false;
};

}  // namespace ingot::detail::amg
