#pragma once

#include <string>

#include "ingot/array.hpp"
#include "linalg/kernel/qr_reflections.hpp"

// Ingot's own Householder kernel, which takes a whole batch in one launch.
namespace ingot::detail::dense {

using reflection_task = kernel::qr::task;

/// How many columns of a's height the kernel can hold at once.
std::int64_t stageable_columns(const array& a);

/// As LAPACK's geqrf, for any strides. All of a's columns are stageable, and neither array is empty.
void factor_small(const array& a, const array& taus);

/// Multiplies the target in place. More columns are stageable than there are reflectors.
void reflect_small(reflection_task what, const array& reflectors, const array& taus, const array& target);

INGOT_API std::string reflections_source(dtype type, int lanes);

}  // namespace ingot::detail::dense
