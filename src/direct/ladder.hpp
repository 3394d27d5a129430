#pragma once

#include "core/queue.hpp"
#include "direct/refine.hpp"
#include "ingot/math_mode.hpp"

namespace ingot::detail::direct {

/// The factorisation of one matrix. It stands on the quickest rung that has not failed, and climbs when one
/// does. Its public functions take turns, so threads may share it.
class ladder {
 public:
  /// Checks the matrix and chooses the rungs, but factors nothing yet.
  ladder(std::string_view operation, const std::shared_ptr<plan>& shared, const ingot::sparse::matrix& a);
  ladder(const ladder&) = delete;
  ladder& operator=(const ladder&) = delete;
  ~ladder();

  const std::shared_ptr<plan>& shared() const { return shared_; }
  const csr& matrix() const { return a_; }

  /// Leaves the first rung's analysis with the plan.
  void analyze();
  void factor();
  /// Gives the factors' memory back to the plan. They are made again if they are needed.
  void release();

  ingot::sparse::solution solve(const array& b);
  ingot::sparse::solve_report report();

  // These are in examine.cpp.
  linalg::slogdet_result slogdet();
  ingot::sparse::inertia inertia();
  double cond();
  ingot::sparse::triangular_factors triangles();
  double pivot_growth();

 private:
  class turn;

  ladder(std::string_view operation, std::shared_ptr<plan> shared, csr a);

  /// Factors on the present rung or a later one. False if none is left.
  bool stand();
  void drop_cholesky();
  /// Drops QR as the last resort if a dense row would fill its R. Returns whether it did.
  bool drop_costly_qr();
  void give_up(std::string_view reason);
  void skip_while(const std::function<bool(const rung&)>& is_useless);
  /// Climbs until b is solved. After an error it stands where it did, since b may have been to blame.
  refined solve_rows(const array& b);
  refined climb(const array& b);
  [[noreturn]] void fail_as_singular(std::string_view sign) const;
  void add_requested(ingot::sparse::solve_report& report);

  /// The present factors if they solve a trial system well with no refinement, and otherwise null.
  const factors* sound_factors();
  const factors& host_factors(kind how, bool open, std::string_view purpose);
  void require_square(std::string_view what) const;

  std::recursive_mutex mutex_;
  std::string_view operation_;
  std::shared_ptr<plan> shared_;
  csr a_;
  std::optional<csr> adjoint_;
  std::optional<array> null_basis_;
  /// The notes and times so far.
  ingot::sparse::solve_report history_;
  std::vector<rung> rungs_;
  std::size_t present_ = 0;
  std::optional<factors> factors_;
  /// For what the present factors cannot tell.
  std::optional<factors> host_factors_;
  /// The same matrix in double precision, for right sides that have it.
  std::unique_ptr<ladder> wider_;
};

/// One public call's hold on a ladder, in the accurate math mode.
class ladder::turn {
 public:
  explicit turn(ladder& self) : lock_(self.mutex_), accurate_({}) {
    refuse_if_recording(self.operation_, "a direct solver checks its work on the host");
  }

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  math_scope accurate_;
};

}  // namespace ingot::detail::direct
