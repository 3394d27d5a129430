#pragma once

#include <array>

#include "ingot/sparse/krylov.hpp"
#include "iterative/run.hpp"

namespace ingot::detail::iterative {

/// A method's vectors and scalars during one run.
class recurrence {
 public:
  recurrence() = default;
  recurrence(const recurrence&) = delete;
  recurrence& operator=(const recurrence&) = delete;
  virtual ~recurrence() = default;

  /// Queues the run's present iteration, whose last kernel records its residual.
  virtual void iterate() = 0;
  /// The iterate with the least residual, once so many are complete. `best` is as logged.
  virtual array finish(int iterations, int best) = 0;
};

/// A method that keeps its iterate as krylov::progress says.
template <class X>
class short_recurrence : public recurrence {
 public:
  explicit short_recurrence(const run& state) : run_(state), x_{state.zero(), state.blank()} {}

  array finish(int /*iterations*/, int best) override { return x_[best]; }

 protected:
  /// A pass reads one and writes one, and so they are counted.
  krylov::iterates<X> iterates(step& call) const {
    return {const_cast<X*>(call.read<X>(x_[0])), call.write<X>(x_[1])};
  }

  const run& run_;

 private:
  std::array<array, 2> x_;
};

struct problem;
struct column_solution;

/// What the driver must know of a method.
struct method {
  const char* name;
  /// It takes over r, which it may write.
  std::unique_ptr<recurrence> (*start)(const run& state, array r);
  bool needs_hermitian = false;
  /// Its preconditioner may be anything.
  bool is_flexible = false;
  /// Its result depends on the scale of the matrix.
  bool is_stationary = false;
  bool has_restart = false;
  bool has_shadows = false;
  /// If not null, it takes the place of solve_column() and of `start`.
  column_solution (*own_loop)(const problem& task, const array& b, const std::optional<array>& guess,
                              std::int64_t column) = nullptr;
};

/// A method's `start`, given the class of its recurrence and what else that takes.
template <template <class> class Recurrence, auto... Settings>
std::unique_ptr<recurrence> start(const run& state, array r) {
  return sparse::with_value(state.equations.type, [&]<class X>(X) -> std::unique_ptr<recurrence> {
    return std::make_unique<Recurrence<X>>(state, std::move(r), Settings...);
  });
}

/// The driver of every method.
ingot::sparse::krylov_solution solve(const method& how, const ingot::sparse::linear_operator& a,
                                     const array& b, const ingot::sparse::krylov_options& options);

}  // namespace ingot::detail::iterative
