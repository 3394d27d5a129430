#pragma once

#include <optional>

#include "amg/strength.hpp"
#include "amg/sweep.hpp"
#include "ingot/sparse/direct.hpp"

namespace ingot::detail::amg {

/// The direct solve on the last level.
class coarsest_solver {
 public:
  /// Up to so many rows it keeps a dense inverse, which the host works out.
  static constexpr std::int64_t dense_limit = 1000;

  /// Directions in which a is under `cutoff` of the masses are rounding errors, and are left out.
  coarsest_solver(const csr& a, const array& masses, double cutoff, bool deterministic);

  array solve(const array& b) const;
  bool left_any_out() const { return left_any_out_; }

 private:
  std::shared_ptr<const sparse::product_plan> inverse_;
  std::optional<ingot::sparse::factorization> factors_;
  bool left_any_out_ = false;
};

}  // namespace ingot::detail::amg
