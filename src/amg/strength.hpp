#pragma once

#include "sparse/csr.hpp"

// Every matrix of a hierarchy is square, with int32 indices and no zero on its diagonal.
namespace ingot::detail::amg {

using sparse::csr;

inline constexpr const char* operation = "sparse::amg";

/// For each entry (i, j), whether i depends strongly on j: whether it pulls against the diagonal with at
/// least `threshold` of the most that any in its row does. Complex entries count by magnitude. The diagonal
/// is false, and so is all of a row that its diagonal dominates so far that smoothing alone solves it.
INGOT_API array strong_entries(const csr& a, double threshold);

}  // namespace ingot::detail::amg
