#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "amg/grid/axis.hpp"
#include "ingot/replay.hpp"
#include "iterative/column.hpp"

namespace ingot::detail::amg {

inline constexpr const char* grid_operation = "poisson_solver";

/// A geometric V cycle in single precision. Its levels have the matrix over the finest's greatest strength.
class grid_levels final : public iterative::linear_map {
 public:
  grid_levels(const dims& grid, const grid_axes& axes, device location);

  array apply(const array& x) const override;
  double setup_seconds() const override { return setup_seconds_; }

  /// Cycles until the task's stopping rule is met.
  iterative::column_solution solve(const iterative::problem& task, const array& b,
                                   const std::optional<array>& guess) const;

  const dims shape;
  const grid_axes finest;
  const bool is_singular;

 private:
  /// The arrays of a kernel::grid::axis_tables.
  struct axis_arrays {
    grid_axis fine;
    grid_axis coarse;
    array links;
    array from_parents;
    array from_children;
  };
  using level = std::array<axis_arrays, 3>;

  /// A cycle from r to z that costs one launch.
  struct recorded_cycle {
    array r;
    array z;
    std::optional<recording> work;
    /// How many the last solve took.
    int last_count = 0;
  };

  array cycle(std::size_t depth, const array& b) const;
  template <class Leg>
  void run_leg(step& call, const level& here, const Leg& leg) const;

  /// What a cycle's result is multiplied by.
  double gain_;
  std::vector<level> levels_;
  array last_inverse_;
  double setup_seconds_;
  /// Solves take turns with it.
  mutable std::mutex mutex_;
  mutable std::atomic<std::thread::id> solving_thread_;
  mutable recorded_cycle recorded_;
};

}  // namespace ingot::detail::amg
