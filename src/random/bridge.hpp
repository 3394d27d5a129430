#pragma once

#include <string>
#include <vector>

#include "ingot/array.hpp"
#include "random/kernel/bridge.hpp"

// Brownian paths by bisection: the last time first, and then each time given its nearest known neighbours.
namespace ingot::detail {

/// Checks the times. Each step comes after those that it needs, and soon after them.
std::vector<kernel::bridge::step> bridge_steps(const char* operation, const std::vector<double>& times);

/// Sobol's points as the exclusive or of two tables. See kernel::bridge::paths.
struct word_tables {
  array high;
  array low;
  std::int64_t lead;
};

/// The source of a GPU's kernel, for a mixing matrix of this shape.
INGOT_API std::string bridge_source(dtype type, dtype word, const dims& mixing, bool is_triangular);

/// Times by motions by paths.
array bridged_paths(const std::vector<kernel::bridge::step>& steps, const word_tables& words,
                    std::int64_t count, const array& mixing);

}  // namespace ingot::detail
