#pragma once

#include <string_view>

#include "core/node.hpp"
#include "fusion/arguments.hpp"
#include "ingot/array.hpp"
#include "ingot/views.hpp"

// What the algorithms do to their arguments first. `operation` names the caller in errors.
namespace ingot::detail::algorithm {

inline array flattened(const array& x) { return reshape(x, {x.size()}); }

/// A shape as three lengths: the product of those before an axis, the axis's own, and that of those after.
dims around(const dims& shape, int axis);
/// `shape` with `count` axes from `axis` on replaced by `middle`.
dims spliced(const dims& shape, int axis, int count, const dims& middle);

void require_vector(std::string_view operation, std::string_view name, const array& x);
void require_ordered(std::string_view operation, dtype type);
/// x, which is on like's device, broadcast to like's shape.
array broadcast_like(std::string_view operation, std::string_view name, const array& x, const array& like);

/// Throws unless assign() would write this number into this type.
void check_number(std::string_view operation, const scalar& number, dtype type);
/// `values` in the target's type, checked as assign() would check them against `shape`, but not yet
/// broadcast.
array values_for(std::string_view operation, const array& target, const dims& shape, operand values);

/// Calls write(the target in another shape). If that had to be a copy, it is then copied back.
template <class Write>
void write_reshaped(array target, const dims& shape, Write write) {
  const array reshaped = reshape(target, shape);
  write(reshaped);
  if (node_of(reshaped).owner != node_of(target).owner) target.assign(reshape(reshaped, target.shape()));
}

/// Calls function.operator()<Bytes>() for a width of 1, 2, 4, 8 or 16 bytes.
template <class Function>
void with_width(int bytes, Function function) {
  switch (bytes) {
    case 1: return function.template operator()<1>();
    case 2: return function.template operator()<2>();
    case 4: return function.template operator()<4>();
    case 8: return function.template operator()<8>();
    default: return function.template operator()<16>();
  }
}

}  // namespace ingot::detail::algorithm
