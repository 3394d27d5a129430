#pragma once

#include "linalg/kernel/factor_team.hpp"
#include "linalg/kernel/small_problem.hpp"

namespace ingot::kernel::dense {

/// Flags each square matrix whose U has an entry past its limit, a NaN, or a subnormal pivot. An index takes
/// a run of entries in one row or column.
template <class T>
struct growth_check {
  static constexpr const char* source = "linalg/kernel/factor_growth.hpp";
  static constexpr int run = 256;

  const T* packed;
  const real_of<T>* limits;
  /// They start as zeros.
  i32* flags;
  i64 item_stride;
  i64 line_stride;
  i64 entry_stride;
  i64 n;
  i64 runs;
  bool by_columns;

  INGOT_FN void check(i64 item, i64 line, i64 first, i64 end) const {
    const T* const entries = packed + item * item_stride + line * line_stride;
    const real_of<T> limit = limits[item];
    i32 fails = small::is_subnormal(entries[line * entry_stride]);
    if (by_columns) end = op::minimum(end, line + 1);
    for (i64 i = by_columns ? first : op::maximum(first, line); i < end; ++i)
      fails |= !(pivot_size(entries[i * entry_stride]) <= limit);
    if (fails != 0) raise_flag(flags + item);
  }

  INGOT_FN void operator()(i64 index) const {
    const i64 first = index / n % runs * run;
    check(index / n / runs, index % n, first, op::minimum(first + run, n));
  }
};

}  // namespace ingot::kernel::dense
