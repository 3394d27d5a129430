#pragma once

#include <cstdint>

#include "blas/product_call.hpp"

// How long a product takes on Hopper, by constants fitted to an H100.
namespace ingot::detail {

/// One way to run a product as a sum of 16-bit terms.
struct split_plan {
  int terms;
  /// Whether it runs as c' = b' a', so that it is a that is packed.
  bool transposed;
  int panels;
  /// Of the inner axis.
  std::int64_t parts;
  bool carries;
  double seconds;
};

/// No plan is quicker than this, so smaller products need not look for one.
inline constexpr double least_split_seconds = 18e-6;

/// Adding the parts of the inner axis costs as much accuracy as so many more steps of a plain sum.
inline constexpr double depth_of_adding_parts = 55;

/// Of the plans whose error is no more than that of sums of this length on the plain cores, counted in real
/// numbers. If there is none, its time is infinite.
split_plan quickest_split(const product_call& call, int terms, int multiprocessors, double rival_depth);

/// What cuBLAS takes on the plain cores.
double library_seconds(const product_call& call, int multiprocessors);

/// For 16- and 64-bit floats: whether Ingot's kernel beats cuBLAS and a second pass for the epilogue. Unless
/// the operands are `aligned`, it needs copies of them.
bool fusing_is_quicker(const product_call& call, bool aligned, int multiprocessors);

}  // namespace ingot::detail
