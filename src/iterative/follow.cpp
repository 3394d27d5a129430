#include "iterative/follow.hpp"

#include <cmath>
#include <deque>

#include "ingot/stream.hpp"

namespace ingot::detail::iterative {
namespace {

struct queued_batch {
  event ended;
  /// The iterations queued up to its end.
  int iterations;
};

/// How many iterations may be queued and not yet seen. Two keep the GPU busy, and more share the cost of a
/// wait, but those past the last still pay for their products. So there are few early on, and only one where
/// the last rate of convergence says that the end is near.
int allowed_lead(int seen, double earlier, double latest, double target) {
  if (seen == 0) return 1;
  const int most = std::min(2 + seen / 16, run::log_length);
  if (latest >= earlier) return most;
  const double left = std::log(target / latest) / std::log(latest / earlier);
  return static_cast<int>(std::clamp<double>(left, 1, most));
}

}  // namespace

run_outcome follow(run& state, recurrence& method, int limit, bool in_step,
                   const std::function<bool(double residual)>& go_on) {
  const stream work = current_stream(state.where());
  const bool looks_ahead = !in_step && state.where().is_gpu();
  std::deque<queued_batch> batches;
  run_outcome seen;
  int queued = 0;
  double earlier = 0;
  double latest = state.control().first_residual;
  while (seen.iterations < limit) {
    const int lead = looks_ahead ? allowed_lead(seen.iterations, earlier, latest, state.control().target) : 1;
    const int batch = std::max(lead / 2, 1);
    while (queued < limit && queued - seen.iterations + batch <= lead) {
      for (const int end = queued + std::min(batch, limit - queued); queued < end; ++queued) {
        state.enter(queued);
        method.iterate();
      }
      batches.push_back({event(work), queued});
    }
    batches.front().ended.synchronize();
    while (seen.iterations < batches.front().iterations) {
      const krylov::log_entry entry = state.logged(seen.iterations);
      seen.how = entry.how;
      seen.best = entry.best;
      if (!is_complete(entry.how)) return seen;
      ++seen.iterations;
      earlier = std::exchange(latest, entry.residual);
      if (!go_on(entry.residual) || entry.how != krylov::verdict::going) return seen;
    }
    batches.pop_front();
  }
  return seen;
}

}  // namespace ingot::detail::iterative
