#pragma once

#include <functional>

#include "iterative/method.hpp"

namespace ingot::detail::iterative {

struct run_outcome {
  /// `going` if it reached its limit, or was told to stop.
  krylov::verdict how = krylov::verdict::going;
  int iterations = 0;
  int best = 0;
};

/// Queues at most `limit` iterations, and hands each residual to `go_on`, until that returns false or the
/// device stops. Unless `in_step`, a GPU is given the next iterations meanwhile, and `go_on` must return
/// true.
run_outcome follow(run& state, recurrence& method, int limit, bool in_step,
                   const std::function<bool(double residual)>& go_on);

}  // namespace ingot::detail::iterative
