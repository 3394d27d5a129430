#include <cmath>

#include "amg/grid/levels.hpp"
#include "amg/kernel/grid_residual.hpp"
#include "fusion/arguments.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/memory.hpp"
#include "ingot/stream.hpp"
#include "iterative/operator.hpp"

// x += cycle(b - a x). A cycle gains so much that a Krylov method would cost more than it saved. One pass
// adds the correction and finds the true residual, so a solve does nothing else.
namespace ingot::detail::amg {
namespace {

namespace grid = kernel::grid;
using ingot::sparse::stop_reason;
using iterative::unit_scale;

/// It has stagnated once so many cycles in a row have each left more than this share of the residual.
constexpr int patience = 3;
constexpr double least_progress = 0.8;

struct point {
  array x;
  /// Of the part of the residual that x can change, and of the whole.
  double norm;
  double whole_norm;
  /// Zero unless the matrix is singular.
  double mean_of_x;
};

struct correction {
  const array* z = nullptr;
  double gain = 0;
  double mean_of_x = 0;
};

/// Finds residuals, and leaves each in r, scaled to suit single precision and without its mean if no x can
/// change that. `meanwhile` may queue work for the time that the host takes to see one.
class residuals {
 public:
  residuals(const grid_levels& levels, const iterative::system& equations, const array& b, const array& r,
            std::function<void()> meanwhile)
      : levels_(levels),
        passes_(equations, 1, 0, 1),
        b_(b),
        r_(r),
        meanwhile_(std::move(meanwhile)),
        found_(levels.where.is_gpu() ? empty_pinned({sizeof(grid::residual_sums)}, uint8)
                                     : empty({sizeof(grid::residual_sums)}, uint8, cpu)) {}

  point start(const array& x) {
    point first = measure<false>(x);
    const bool is_sound = sums_.squares_of_b > 1e-200 && sums_.squares_of_b < 1e200;
    b_norm_ = is_sound ? std::sqrt(sums_.squares_of_b) : iterative::norm_of(b_);
    // It assumed a scale of 1 and no mean.
    if (!(first.whole_norm > 1e-20 && first.whole_norm < 1e8)) {
      scale_ = unit_scale(is_sound && std::isnormal(first.whole_norm) ? first.whole_norm : b_norm_, float64);
      if (!std::isfinite(mean_)) mean_ = 0;
      first = measure<false>(x);
    }
    return fixed_norm() > first.norm / 100 ? measure<false>(x) : first;
  }

  /// Adds gain z, where z is a cycle on r.
  point corrected(const point& from, const array& z, double gain) {
    const double unscaled = gain / std::exchange(scale_, unit_scale(from.norm, float64));
    return measure<true>(from.x, {&z, unscaled, from.mean_of_x});
  }

  double b_norm() const { return b_norm_; }
  double fixed_norm() const { return std::abs(mean_) * std::sqrt(cells()); }

 private:
  double cells() const { return static_cast<double>(levels_.rows); }

  template <bool Corrects>
  point measure(const array& x, const correction& change = {}) {
    const array next = Corrects ? empty(x.shape(), x.dtype(), x.device()) : x;
    const auto run = [&]<class X>(X) {
      if (levels_.shape.size() == 2) return pass<X, 2, Corrects>(x, change, next);
      pass<X, 3, Corrects>(x, change, next);
    };
    x.dtype() == float32 ? run(0.0F) : run(0.0);
    const double mean = levels_.is_singular ? sums_.total / cells() : 0;
    const double norm = std::sqrt(std::abs(sums_.squares - mean * sums_.total)) / scale_;
    mean_ += mean / scale_;
    return {next, norm, std::hypot(norm, fixed_norm()), levels_.is_singular ? sums_.total_of_x / cells() : 0};
  }

  template <class X, int Rank, bool Corrects>
  void pass(const array& x, const correction& change, const array& next) {
    step call("grid residual", levels_.where);
    grid::grid_residual<X, Rank, Corrects> work{{},
                                                {},
                                                change.mean_of_x,
                                                change.gain,
                                                scale_,
                                                mean_,
                                                call.read<X>(b_),
                                                call.read<X>(x),
                                                Corrects ? call.read<float>(*change.z) : nullptr,
                                                Corrects ? call.write<X>(next) : nullptr,
                                                call.write<float>(r_),
                                                call.write<grid::residual_sums>(found_)};
    int stride = 1;
    for (int number = 2; number >= 0; --number) {
      const grid_axis& axis = levels_.finest[number];
      const int length = static_cast<int>(axis.length);
      work.axes[number] = {length,        stride,          kernel::algorithm::divisor::of(length),
                           axis.strength, axis.link(0, 0), axis.link(length - 1, 1)};
      stride *= length;
    }
    passes_.sweep(call, work);
    const event ended(current_stream(levels_.where));
    meanwhile_();
    ended.synchronize();
    sums_ = *work.found;
  }

  const grid_levels& levels_;
  iterative::run passes_;
  const array& b_;
  const array& r_;
  std::function<void()> meanwhile_;
  array found_;
  grid::residual_sums sums_{};
  double scale_ = 1;
  double mean_ = 0;
  double b_norm_ = 0;
};

}  // namespace

iterative::column_solution grid_levels::solve(const iterative::problem& task, const array& b,
                                              const std::optional<array>& guess) const {
  ingot::sparse::krylov_outcome outcome;
  const auto zero = [&] { return iterative::column_solution{zeros_like(b), {.history = {0}}}; };
  if (rows == 0) return zero();
  if (solving_thread_ == std::this_thread::get_id())
    fail<value_error>(grid_operation, "a monitor cannot use the solver that calls it; make a second one");
  const std::lock_guard lock(mutex_);
  solving_thread_ = std::this_thread::get_id();
  const auto leave = [](std::atomic<std::thread::id>* solving) { *solving = std::thread::id(); };
  const std::unique_ptr<std::atomic<std::thread::id>, decltype(leave)> until_return(&solving_thread_, leave);
  if (!recorded_.work) recorded_.r = empty({rows}, float32, where);
  // A GPU starts each cycle before the host knows that it is needed, if the last solve needed it.
  bool is_ahead = false;
  residuals finder(*this, task.equations, b, recorded_.r, [&] {
    is_ahead = where.is_gpu() && outcome.iterations < recorded_.last_count;
    if (is_ahead) recorded_.work.value().replay();
  });
  point now = finder.start(guess ? *guess : zeros_like(b));
  if (finder.b_norm() == 0) return zero();
  const double target = std::max(task.rtol * finder.b_norm(), task.options.atol);

  point best = now;
  int idle = 0;
  const auto reason_to_stop = [&]() -> std::optional<stop_reason> {
    const auto& monitor = task.options.monitor;
    const bool goes_on = outcome.iterations == 0 || !monitor ||
                         monitor({outcome.iterations, now.norm, now.norm / finder.b_norm(), 0});
    if (!std::isfinite(now.whole_norm) || !std::isfinite(target)) return stop_reason::not_finite;
    if (now.whole_norm <= target) return stop_reason::converged;
    if (finder.fixed_norm() >= target && now.norm <= target) return stop_reason::inconsistent;
    if (!goes_on) return stop_reason::monitor;
    if (idle == patience) return stop_reason::stagnation;
    if (outcome.iterations == task.max_iterations) return stop_reason::iteration_limit;
    return std::nullopt;
  };
  outcome.history.push_back(now.norm);
  std::optional<stop_reason> reason;
  while (!(reason = reason_to_stop())) {
    if (!recorded_.work) {
      recorded_.work = record([this] { recorded_.z = cycle(0, recorded_.r); }, where);
    } else if (!is_ahead) {
      recorded_.work->replay();
    }
    ++outcome.iterations;
    const double before = now.norm;
    now = finder.corrected(now, recorded_.z, gain_);
    idle = now.norm < least_progress * before ? 0 : idle + 1;
    if (now.norm < best.norm) best = now;
    outcome.history.push_back(now.norm);
  }
  recorded_.last_count = outcome.iterations;
  outcome.reason = *reason;
  outcome.residual = best.whole_norm;
  outcome.relative_residual = best.whole_norm / finder.b_norm();
  // Each correction takes out the mean so far, so only the guess can have much of one.
  const bool is_guess = guess && may_share_memory(*guess, best.x);
  return {is_guess ? eval(best.x - best.mean_of_x) : best.x, std::move(outcome)};
}

}  // namespace ingot::detail::amg
