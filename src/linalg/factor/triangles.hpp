#pragma once

#include "ingot/array.hpp"

// What the factorisations share. All of it takes any batch axes, which broadcast to b's.
namespace ingot::detail::dense {

/// A new array in which row i of each matrix is row order[i] of b's.
array rows_in_order(const array& b, const array& order);

/// The permutation that undoes each of these.
array inverse_order(const array& order);

/// The int32 place, counted from 1, of the first true flag along the last axis; 0 if there is none.
array first_flagged(const array& flags);

/// The 1-norm of each Hermitian or symmetric matrix, from its lower triangle alone.
array one_norm_from_lower(const array& a, bool hermitian);

/// What lies below each diagonal, with ones on it.
array unit_lower(const array& a);

/// Whether a may be overwritten, has this type and is contiguous.
inline bool works_in_place(const array& a, dtype type, bool overwrite) {
  return overwrite && a.dtype() == type && a.is_contiguous();
}

/// a itself if so, and otherwise a contiguous copy in this type.
array working_copy(const array& a, dtype type, bool overwrite);

}  // namespace ingot::detail::dense
