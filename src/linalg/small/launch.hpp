#pragma once

#include "linalg/kernel/small_problem.hpp"
#include "parallel/step.hpp"

// How the kernels for small matrices run on each device.
namespace ingot::detail::dense {

/// a, which has one batch axis, or a copy if the GPU's kernel could not load it in whole pieces.
array loadable_on_gpu(const array& a, kernel::small::task what);

/// How many groups of lanes should share each item's columns, to fill the GPU.
std::int64_t column_shares(std::int64_t count, int order, std::int64_t columns);

void run_small_on_gpu(step& call, const kernel::small::problem& work, dtype type, kernel::small::task what);
void run_small_on_cpu(step& call, const kernel::small::problem& work, dtype type, kernel::small::task what);

}  // namespace ingot::detail::dense
