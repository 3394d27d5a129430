#pragma once

#include "parallel/step.hpp"

namespace ingot::detail::dense {

/// Runs a GPU kernel with a block for each matrix, and a thread for each row as far as its blocks go.
template <class Kernel>
void launch_teams(step& call, const Kernel& body, std::int64_t matrices, std::int64_t rows) {
  constexpr int warp = 32;
  const auto threads =
      static_cast<int>(std::min<std::int64_t>(divide_up(rows, warp) * warp, Kernel::threads));
  call.launch(entry_point_of<Kernel>(), {matrices, 1, threads, 0}, &body);
}

}  // namespace ingot::detail::dense
