#pragma once

#include "linalg/factor/lu_parts.hpp"

namespace ingot::detail::dense {

/// Chooses the method. a has one batch axis, any strides and any type, and the factors have its solver_type.
lu_parts factor_lu(const array& a, bool overwrite = false);

/// Whether a is a batch on a GPU that eliminate_batch() takes.
bool suits_batch_lu(const array& a);
/// Factors the contiguous matrices in `packed` in place, and fills the other parts.
void eliminate_batch(const lu_parts& parts);

/// The same parts with these batch axes in place of the one.
lu_parts with_batch(const lu_parts& parts, const dims& batch);

/// New solutions for matrices b, whose batch axes those of the parts broadcast to.
array solve_lu(const array& packed, const array& order, const array& b, bool transposed = false);

}  // namespace ingot::detail::dense
