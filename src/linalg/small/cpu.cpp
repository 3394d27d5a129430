#include "core/cpu.hpp"
#include "blas/routine/call.hpp"
#include "linalg/small/cpu_kernels.hpp"
#include "linalg/small/launch.hpp"

namespace ingot::detail::dense {
namespace {

using namespace kernel::small;

bool has_inaccurate_column(const problem& work, dtype type, std::int64_t item) {
  bool found = false;
  visit_blas_type(type, [&]<class T>() {
    for (std::int64_t column = 0; column < work.columns && !found; ++column)
      found = work.is_inaccurate<T>(item, column);
  });
  return found;
}

/// Clears the suspects whose residuals are small after all, and notes any failure that is left.
void review_codes(const problem& work, dtype type, std::int64_t first, std::int64_t end) {
  for (std::int64_t item = first; item < end; ++item) {
    std::int32_t& code = work.codes[item];
    if (code == inaccurate && !has_inaccurate_column(work, type, item)) code = 0;
    if (code != 0) work.note_failure();
  }
}

}  // namespace

void run_small_on_cpu(step& call, const problem& work, dtype type, task what) {
  const host::small_kernel found = INGOT_FOR_THIS_CPU(host, find_small_kernel)(type);
  const std::int64_t group_cost =
      std::int64_t{work.order} * work.order * (work.order + work.columns + found.lanes);
  call.on_cpu([&] {
    for_ranges(divide_up(work.count, found.lanes), divide_up(default_grain, group_cost),
               [&](std::int64_t first_group, std::int64_t end_group) {
                 const std::int64_t first = first_group * found.lanes;
                 const std::int64_t end = std::min(end_group * found.lanes, work.count);
                 found.run(work, what, first, end);
                 if (work.codes != nullptr) review_codes(work, type, first, end);
               });
  });
}

}  // namespace ingot::detail::dense
