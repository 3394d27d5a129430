#pragma once

#include <omp.h>

#include <exception>

#include "fusion/cpu/interpreter.hpp"

// How the tiles of a job are dealt to threads.
namespace ingot::detail::host {

// Below this many additions, waking other threads costs more than they save.
inline constexpr std::int64_t parallel_threshold = 150'000;

inline bool is_worth_threads(const job& work) {
  const std::int64_t size = work.size();
  return size > tile_capacity && size >= parallel_threshold / (work.cost + 1);
}

/// Calls body(first, end) on each thread's share of [0, count).
template <class Body>
void share_out(const job& work, std::int64_t count, Body body) {
  if (count == 1 || !is_worth_threads(work)) return body(0, count);
  std::exception_ptr failure;
#pragma omp parallel
  {
    const std::int64_t threads = omp_get_num_threads();
    const std::int64_t first = count * omp_get_thread_num() / threads;
    const std::int64_t end = count * (omp_get_thread_num() + 1) / threads;
    try {
      if (first < end) body(first, end);
    } catch (...) {
#pragma omp critical(ingot_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Calls visit(tile) for tiles first to end - 1 of a map, or of those that are reduced into `outputs`.
template <class Visit>
void for_each_tile(interpreter& machine, const tiling& tiles, const tile* outputs, std::int64_t first,
                   std::int64_t end, Visit visit) {
  const bool reduced = outputs != nullptr;
  tile pair[2];
  if (reduced) pair[0] = pair[1] = *outputs;
  tiles.seek(pair[first & 1], first, reduced);
  for (std::int64_t number = first; number < end; ++number) {
    if (number + 1 < end) {
      tile& next = pair[(number + 1) & 1];
      tiles.seek(next, number + 1, reduced);
      if (tiles.is_worth_prefetching()) machine.expect(next);
    }
    visit(pair[number & 1]);
  }
}

}  // namespace ingot::detail::host
