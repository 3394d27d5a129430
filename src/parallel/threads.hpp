#pragma once

#include <cstdint>

#include "ingot/export.hpp"

namespace ingot::detail {

/// About how many cheap loop steps are worth waking other threads for.
inline constexpr std::int64_t default_grain = 1 << 15;

/// About how many plain updates of memory an atomic one costs.
inline constexpr int cpu_atomic_cost = 6;

INGOT_API int cpu_threads();

INGOT_API void run_ranges(std::int64_t count, std::int64_t grain,
                          void (*call)(const void* context, std::int64_t first, std::int64_t end),
                          const void* context);

/// Calls body(first, end) on disjoint ranges that cover [0, count), on all the CPU's threads if there are
/// more than `grain` indices. The ranges depend on the number of threads, so no result may depend on them.
template <class Body>
void for_ranges(std::int64_t count, std::int64_t grain, const Body& body) {
  run_ranges(
      count, grain,
      [](const void* context, std::int64_t first, std::int64_t end) {
        (*static_cast<const Body*>(context))(first, end);
      },
      &body);
}

}  // namespace ingot::detail
