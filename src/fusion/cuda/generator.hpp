#pragma once

#include <string>

#include "fusion/cuda/plan.hpp"

namespace ingot::detail::cuda {

inline constexpr const char* kernel_name = "ingot_kernel";

/// CUDA source for the job: a struct that describes its program, handed to a skeleton in fusion/kernel.
std::string generate(const job& work, const plan& how);

}  // namespace ingot::detail::cuda
