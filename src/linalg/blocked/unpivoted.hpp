#pragma once

#include <optional>

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// Solves one large system in double precision on a GPU with no pivoting, which random mixing of its rows and
/// columns makes safe for most matrices. It waits for the device. Nothing if the system is not of that kind,
/// or if the answer is not at least as good as pivoting's. a and b are matrices of one type, and a's batch
/// axes broadcast to b's.
std::optional<array> solve_without_pivoting(const array& a, const array& b);

}  // namespace ingot::detail::dense
