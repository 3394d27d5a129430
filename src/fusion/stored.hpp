#pragma once

#include "ingot/array.hpp"
#include "ingot/eval.hpp"

namespace ingot::detail {

/// x as a contiguous, evaluated array of this type. It is x itself where that will do.
inline array stored_as(const array& x, dtype type) {
  return eval(x.dtype() == type && x.is_contiguous() ? x : x.astype(type));
}

/// The same, on any device.
inline array stored_as(const array& x, dtype type, device where) {
  if (x.device() == where) return stored_as(x, type);
  return (x.dtype() == type ? x : x.astype(type)).to(where);
}

}  // namespace ingot::detail
