#pragma once

#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"

// Small pieces of array code that the QR methods share.
namespace ingot::detail::dense::qr {

inline array top_rows(const array& x, std::int64_t count) { return x(ellipsis, slice(count), slice()); }

/// A stored identity of this size for each matrix of x.
inline array identities(const array& x, std::int64_t rows, std::int64_t columns) {
  return broadcast_to(eye(rows, columns, 0, x.dtype(), x.device()), batched(batch_shape(x), {rows, columns}))
      .copy();
}

inline array squared_modulus(const array& x) {
  return is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
}

/// A row of powers of two, each near the greatest modulus in its column of x, or 1 if there is no such power.
inline array column_scales(const array& x) {
  const array largest = max(abs(x), {.axis = -2, .keepdims = true});
  return eval(
      where(largest > 0 && isfinite(largest), ldexp(ones_like(largest), logb(largest).astype(int32)), 1));
}

}  // namespace ingot::detail::dense::qr
