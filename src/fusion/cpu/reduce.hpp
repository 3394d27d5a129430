#pragma once

#include "fusion/cpu/interpreter.hpp"

namespace ingot::detail::host {

void run_reduction(const job& work, const tiling& tiles, const schedule& plan);

}  // namespace ingot::detail::host
