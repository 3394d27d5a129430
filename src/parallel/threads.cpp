#include "parallel/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>

namespace ingot::detail {

int cpu_threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void run_ranges(std::int64_t count, std::int64_t grain,
                void (*call)(const void* context, std::int64_t first, std::int64_t end),
                const void* context) {
  if (count <= 0) return;
  if (count <= grain || cpu_threads() == 1) return call(context, 0, count);
  // Several ranges for each thread even out indices of unequal cost.
  const std::int64_t ranges =
      std::min(count, std::clamp<std::int64_t>(count / grain / cpu_threads(), 1, 8) * cpu_threads());
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t range = 0; range < ranges; ++range) {
    try {
      call(context, count * range / ranges, count * (range + 1) / ranges);
    } catch (...) {
#pragma omp critical(ingot_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ingot::detail
