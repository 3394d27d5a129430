#pragma once

#include <vector>

#include "amg/aggregation.hpp"
#include "amg/coarsest.hpp"
#include "iterative/linear_map.hpp"

namespace ingot::detail::amg {

using plan_ptr = std::shared_ptr<const sparse::product_plan>;

/// How a level meets the next. It outlives a change of values.
struct level_link {
  plan_ptr prolongation;
  plan_ptr restriction;
  std::optional<array> is_coarse;
  /// The unknowns at each point of the finer level.
  int block_size;
  /// Whether the prolongation takes a constant to a constant.
  bool keeps_constants;
};

struct level {
  plan_ptr a;
  relaxation_ptr smoother;
  level_link link;
};

class hierarchy final : public iterative::linear_map {
 public:
  /// With `earlier`, which has the same pattern, it keeps that one's links.
  hierarchy(const csr& a, const amg_options& options, const hierarchy* earlier = nullptr);

  array apply(const array& x) const override;
  bool is_linear() const override { return cycle_ != ingot::sparse::cycle::k; }
  bool keeps_symmetry() const override;
  double setup_seconds() const override { return report_.setup_seconds; }

  const amg_options& options() const { return options_; }
  const sparse::pattern& places() const { return *places_; }
  const ingot::sparse::amg_report& report() const { return report_; }

 private:
  /// Returns false if a level lost something to rounding and `is_trial` is set.
  bool build(csr a, const hierarchy* earlier, bool is_trial);
  level_link link_for(const level_matrix& fine, near_null_space& space) const;
  void describe(const csr& last);

  array cycle(std::size_t depth, const array& b, std::optional<array> x, ingot::sparse::cycle shape) const;
  array correction(std::size_t depth, const array& b, ingot::sparse::cycle shape) const;
  array krylov_correction(std::size_t depth, const array& b) const;

  amg_options options_;
  std::shared_ptr<const sparse::pattern> places_;
  bool is_hermitian_;
  ingot::sparse::cycle cycle_;
  /// The levels are those of `factor_` s a s, where s is `scale_`.
  double factor_ = 1;
  std::optional<array> scale_;
  std::vector<level> levels_;
  /// Absent if the last level needs no correction.
  std::optional<coarsest_solver> coarsest_;
  ingot::sparse::amg_report report_;
};

void check_options(const csr& a, const amg_options& options);
bool is_classical(ingot::sparse::coarsening method);
relaxation_ptr make_smoother(const level_matrix& level, const level_link& link, const amg_options& options);

}  // namespace ingot::detail::amg
