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

/// a itself if it may be overwritten, has this type and is contiguous; otherwise new memory of its shape.
array room_for(const array& a, dtype type, bool overwrite);

}  // namespace ingot::detail::dense
