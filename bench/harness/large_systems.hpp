#pragma once

#include <algorithm>

#include "bench/harness/grid_systems.hpp"

// The systems that a GPU solves directly, from the analysis to the solution.
namespace bench {

inline constexpr grid_case large_cases[] = {
    {"S4.3d", grid_kind::poisson, 80, 3},
    {"S4.2d", grid_kind::poisson, 1500, 2},
    {"shapes.cudss.lu", grid_kind::convection, 50, 3},
    {"shapes.cudss.ldl", grid_kind::shifted, 400, 2},
    {"shapes.cudss.medium", grid_kind::poisson, 150, 2},
    {"shapes.cudss.small", grid_kind::poisson, 30, 2},
};

/// Adds each case to the program. `prepare` puts a system on the device, and returns the call that solves it.
/// Calls take seconds, so the warm-up is on a smaller system, and sampling stops at five calls or two
/// seconds.
struct all_large_cases {
  using call = std::function<void()>;

  explicit all_large_cases(call (*prepare)(const grid_case&)) {
    for (const grid_case& shape : large_cases) cases{{shape.name, [=] { return time(prepare, shape); }}};
  }

  static figure time(call (*prepare)(const grid_case&), const grid_case& shape) {
    prepare({shape.name, shape.kind, shape.axes == 3 ? 25 : 125, shape.axes})();
    const call solve = prepare(shape);
    std::vector<double> samples;
    for (double spent = 0; samples.size() < 5 && spent < 2;) spent += samples.emplace_back(seconds_of(solve));
    std::ranges::sort(samples);
    return {samples[(samples.size() - 1) / 2]};
  }
};

}  // namespace bench
