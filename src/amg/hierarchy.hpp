#pragma once

#include <vector>

#include "amg/aggregation.hpp"
#include "amg/coarsest.hpp"
#include "iterative/linear_map.hpp"

namespace ingot::detail::amg {

struct level {
  plan_ptr a;
  relaxation_ptr smoother;
  plan_ptr prolongation;
  plan_ptr restriction;
  /// These two serve new values. The block size is the unknowns at each point.
  transfer made;
  int block_size;
};

class hierarchy final : public iterative::linear_map {
 public:
  /// With `earlier`, which has the same pattern, it keeps that one's transfers.
  hierarchy(const csr& a, const amg_options& options, const hierarchy* earlier = nullptr);

  array apply(const array& x) const override;
  bool is_linear() const override { return cycle_ != ingot::sparse::cycle::k; }
  bool keeps_symmetry() const override;
  double setup_seconds() const override { return report_.setup_seconds; }

  const amg_options& options() const { return options_; }
  const sparse::pattern& places() const { return *places_; }
  const ingot::sparse::amg_report& report() const { return report_; }

 private:
  /// Returns false if single precision, which nobody asked for, is not enough.
  bool build(const csr& given, dtype level_type, const hierarchy* earlier);
  transfer transfer_for(const level_matrix& fine, near_null_space& space) const;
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

relaxation_ptr make_smoother(const level_matrix& level, const transfer& made, int block_size,
                             const amg_options& options);

}  // namespace ingot::detail::amg
