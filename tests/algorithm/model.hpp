#pragma once

#include <vector>

#include "support/test.hpp"

// The algorithms as plain loops on the host.
namespace ingot_test::algorithm {

using integers = std::vector<std::int64_t>;

/// Seeded integers in [low, high).
integers draw_integers(std::int64_t count, std::int64_t low, std::int64_t high, std::uint64_t seed = 0);
host_array host_of(const integers& values, ig::dtype type, const ig::dims& shape);
integers integers_of(const ig::array& x);

number joined(ig::combine how, ig::dtype type, number a, number b);
host_array scanned(const host_array& x, ig::combine how, int axis, ig::dtype type, number initial,
                   bool exclusive, bool include_initial);

/// The row-major positions that take() reads, in order; negative indices count from the end.
integers taken(const ig::dims& shape, int axis, const integers& indices);
/// The same for take_along_axis(), whose indices have `shape` but for that axis's length.
integers taken_along(const ig::dims& shape, int axis, const integers& indices);
host_array picked(const host_array& x, const integers& positions, const ig::dims& shape);

}  // namespace ingot_test::algorithm
