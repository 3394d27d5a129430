#pragma once

#include <algorithm>
#include <vector>

#include "bench/harness/cases.hpp"

// What Ingot's distributed solvers and their engines are timed on. Both overwrite the matrix, which is
// 1 / (1 + |i - j|) in float64: definite, and far from singular.
namespace bench::spread {

inline constexpr int order_on_ranks = 4096;
inline constexpr int product_on_ranks = 3072;
inline constexpr int eigh_on_ranks = 1536;
inline constexpr int block_on_ranks = 128;
/// Of a 7-point Poisson problem.
inline constexpr int cube_side = 64;
inline constexpr int products_in_a_call = 20;

inline constexpr int order_on_gpus = 16384;
inline constexpr int eigh_on_gpus = 4096;
inline constexpr int block_on_gpus = 256;
/// How often the one GPU is listed.
inline constexpr int gpus = 2;

/// The median of up to 25 runs, or of those that start within 1.2 s, and of at least three. Each prepares its
/// own input and gives its time, which must be the same on every rank.
inline figure median_of_runs(const std::function<double()>& run) {
  std::vector<double> times;
  for (double spent = 0; times.size() < 3 || (times.size() < 25 && spent < 1.2);)
    spent += times.emplace_back(run());
  std::ranges::sort(times);
  return {times[times.size() / 2]};
}

}  // namespace bench::spread
