#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>

#include "algorithm/order/backend.hpp"
#include "core/vectorised.hpp"

// Runs loops on every core.
namespace ingot::detail::order {

using kernel::i64;
using kernel::u16;
using kernel::u32;
using kernel::u64;
using kernel::u8;

/// Below this many elements each, threads cost more than they save.
inline constexpr i64 min_thread_elements = 1 << 14;

inline int threads_for(i64 elements) {
  return static_cast<int>(std::clamp<i64>(elements / min_thread_elements, 1, omp_get_max_threads()));
}

/// For rows that each thread takes whole.
inline int threads_for_rows(const row_set& rows) {
  return static_cast<int>(std::min<i64>(threads_for(rows.count * rows.length), rows.count));
}

/// Whether threads should share each row, since there are too few to go round evenly.
inline bool should_share_rows(const row_set& rows) {
  const int threads = omp_get_max_threads();
  return rows.count < 4 * i64{threads} && rows.count % threads != 0 &&
         threads_for(rows.length) > rows.count / 4 + 1;
}

struct interval {
  i64 first;
  i64 end;

  i64 size() const { return end - first; }
};

inline interval share_of(i64 count, i64 part, i64 parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

/// Calls body(task) for each task below `count`.
template <class Body>
void for_each_task(int count, int threads, Body body) {
  if (threads == 1) {
    for (int task = 0; task < count; ++task) body(task);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (int task = 0; task < count; ++task) {
    try {
      body(task);
    } catch (...) {
#pragma omp critical(ingot_order_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Calls body(row, threaded) for each row. If `threaded`, the body may use the threads itself.
template <class Body>
void for_each_row(const row_set& rows, Body body) {
  const bool shared = should_share_rows(rows);
  const int threads = shared ? 1 : threads_for_rows(rows);
  for_each_task(threads, threads, [&](int task) {
    const interval own = share_of(rows.count, task, threads);
    for (i64 row = own.first; row < own.end; ++row) body(row, shared);
  });
}

}  // namespace ingot::detail::order
