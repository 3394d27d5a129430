#pragma once

#include <cstdint>

#include "blas/product_call.hpp"

// How long a float32 or complex64 product takes on Hopper, by constants fitted to an H100.
namespace ingot::detail {

/// One way to run a product as a sum of 16-bit terms.
struct split_plan {
  int terms;
  /// Whether it runs as c' = b' a', so that it is a that is packed.
  bool transposed;
  int panels;
  /// Of the inner axis.
  std::int64_t parts;
  double seconds;
};

/// No plan is quicker than this, so smaller products need not look for one.
inline constexpr double least_split_seconds = 18e-6;

split_plan quickest_split(const product_call& call, int terms, int multiprocessors);

/// What cuBLAS takes on the plain cores.
double library_seconds(const product_call& call, int multiprocessors);

}  // namespace ingot::detail
