#include "core/fail.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/visit.hpp"
#include "linalg/small/launch.hpp"
#include "linalg/small/small.hpp"

namespace ingot::detail::dense {
namespace {

using namespace kernel::small;

/// Which kernel does the work, and how.
struct layout {
  layout(dtype type, int order, task what) {
    const int row_bytes = order * static_cast<int>(itemsize(type));
    // The largest matrix for one thread's registers. A warp that writes matrices back gains less from it.
    const int max_thread_bytes = what == task::solve_vector || what == task::determinant ? 512 : 288;
    by_thread = order * row_bytes <= max_thread_bytes && what != task::solve;
    lanes = by_thread ? 1 : lanes_for(order);
    lane_bytes = by_thread ? order * row_bytes : row_bytes;
  }

  bool by_thread;
  /// For each matrix.
  int lanes;
  int lane_bytes;
};

}  // namespace

std::string small_kernel_source(dtype type, int order, task what) {
  const bool by_thread = layout(type, order, what).by_thread;
  return entry_point(by_thread ? "linalg/kernel/small_by_thread.cuh" : "linalg/kernel/small_by_rows.cuh",
                     fmt::format("small::{}<{}, {}, small::task{{{}}}>", by_thread ? "by_thread" : "by_rows",
                                 kernel::source_name(type), order, static_cast<int>(what)));
}

array loadable_on_gpu(const array& a, task what) {
  const auto order = static_cast<int>(a.shape(2));
  const layout plan(a.dtype(), order, what);
  const auto first = reinterpret_cast<std::intptr_t>(address_for_read(a, current_queue(a.device())));
  const dims& strides = a.strides();
  const std::int64_t offsets = (a.shape(0) > 1 ? strides[0] : 0) | (plan.by_thread ? 0 : strides[1]);
  const bool in_runs = order == 1 || (strides[2] == 1 && (!plan.by_thread || strides[1] == order));
  return in_runs && (first | offsets * itemsize(a.dtype())) % piece_size(plan.lane_bytes) == 0 ? a : a.copy();
}

std::int64_t column_shares(std::int64_t count, int order, std::int64_t columns) {
  // Each share factors the matrix again, which costs nothing while lanes would be idle.
  constexpr std::int64_t enough_lanes = 1 << 17;
  const int lanes = lanes_for(order);
  return std::min(divide_up(columns, lanes), divide_up(enough_lanes, count * lanes));
}

void run_small_on_gpu(step& call, const problem& work, dtype type, task what) {
  const layout plan(type, work.order, what);
  const int threads = threads_for(plan.lanes, plan.lane_bytes);
  call.launch(small_kernel_source(type, work.order, what),
              {divide_up(work.count * work.shares * plan.lanes, threads), 1, threads}, &work);
}

}  // namespace ingot::detail::dense
