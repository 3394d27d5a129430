#pragma once

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "linalg/kernel/small_problem.hpp"

// simd/across_batch.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

struct small_kernel {
  /// Does the items from `first` up to `end`. A solution that is only under suspicion gets the code
  /// `inaccurate`, and `failed` is not set.
  void (*run)(const kernel::small::problem& work, kernel::small::task what, std::int64_t first,
              std::int64_t end);
  /// How many it does at once.
  int lanes;
};

INGOT_FOR_EACH_CPU(small_kernel find_small_kernel(dtype type);)

}  // namespace ingot::detail::host
