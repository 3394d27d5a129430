#pragma once

#include <array>

#include "fusion/pending.hpp"
#include "ingot/eval.hpp"

// What the fronts of element-wise functions share.
namespace ingot::detail {

inline dtype type_of(const operand& x) { return x.is_number() ? x.number().type() : x.values().dtype(); }

/// A row of the table on operands, whose handles it takes.
template <std::same_as<operand>... Operands>
array call(opcode op, Operands&... operands) {
  return detail::apply(op, std::array{&operands...});
}

inline array call(opcode op, array x) {
  operand source(std::move(x));
  return call(op, source);
}

/// What `body` returns, with its steps in one kernel even where they read wrapped memory.
template <class Function>
auto composed(Function body) {
  decltype(body()) result;
  fuse([&] { result = body(); });
  return result;
}

}  // namespace ingot::detail
