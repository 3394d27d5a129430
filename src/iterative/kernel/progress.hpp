#pragma once

#include "iterative/kernel/numbers.hpp"

// The stopping rule. The device applies it, and does nothing more once it has stopped, so the host may queue
// iterations ahead without changing the result.
namespace ingot::kernel::krylov {

enum class verdict : i32 { going, reached, stagnation, divergence, breakdown, indefinite, not_finite };

/// Whether the iteration that ended so has a residual and an iterate.
constexpr INGOT_FN bool is_complete(verdict how) { return how < verdict::breakdown; }

/// What the host is told of an iteration.
struct log_entry {
  f64 residual;
  verdict how;
  i32 best;
};

/// It starts as zeros. The iterate is in one of two vectors, and moves to the other rather than overwrite the
/// best one so far, which is so kept at no cost.
struct progress {
  f64 last_residual;
  f64 best_residual;
  verdict how;
  i32 current;
  i32 best;
  /// For how many iterations the residual has not changed.
  i32 idle;

  INGOT_FN i32 next() const { return current == best ? 1 - current : current; }
};

/// What each kernel of an iteration is given.
struct control {
  progress* state;
  log_entry* entry;
  /// Counted from 0 at the last restart.
  i32 iteration;
  /// After so many idle iterations it has stagnated.
  i32 patience;
  f64 first_residual;
  f64 target;
  f64 rounding;

  INGOT_FN bool stopped() const { return state->how != verdict::going; }

  INGOT_FN void stop(verdict how) const {
    state->how = how;
    *entry = {0, how, state->best};
  }

  /// Stops, and returns false, unless the quotient is a number.
  template <class W>
  INGOT_FN bool can_divide(W above, W below) const {
    if (finite(below) && finite(above / below)) return true;
    stop(finite(above) && finite(below) ? verdict::breakdown : verdict::not_finite);
    return false;
  }

  /// Ends an iteration, whose iterate is in vector state->next().
  INGOT_FN void record(f64 residual) const {
    if (!is_finite(residual)) return stop(verdict::not_finite);
    progress now = *state;
    if (iteration == 0) now.last_residual = now.best_residual = first_residual;
    now.current = now.next();
    if (residual < now.best_residual) {
      now.best = now.current;
      now.best_residual = residual;
    }
    now.idle = libm::fabs(residual - now.last_residual) <= rounding * residual ? now.idle + 1 : 0;
    now.last_residual = residual;
    if (now.idle >= patience) now.how = verdict::stagnation;
    // Rounding errors as large as the first residual can never be undone.
    if (rounding * residual > first_residual) now.how = verdict::divergence;
    if (residual <= target) now.how = verdict::reached;
    *state = now;
    *entry = {residual, now.how, now.best};
  }
};

/// The two vectors of the iterate.
template <class X>
struct iterates {
  X* first;
  X* second;

  INGOT_FN X* at(i32 which) const { return which == 0 ? first : second; }
};

}  // namespace ingot::kernel::krylov
