#pragma once

#include <string>

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// Whether blocked_lu() takes matrices of a's lengths on its device, and is quicker than the library.
bool suits_blocked_lu(const array& a, dtype type);

/// Factors one row-major matrix on a GPU in place, as getrf does. `pivots` gets min(m, n) of LAPACK's int32
/// pivots, and `code`, of one int32, its `info`.
void blocked_lu(const array& a, const array& pivots, const array& code);

/// The sources of its two kernels.
INGOT_API std::string leaf_source(dtype type);
INGOT_API std::string exchange_source(dtype type);

}  // namespace ingot::detail::dense
