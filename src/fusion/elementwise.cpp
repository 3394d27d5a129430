#include "ingot/elementwise.hpp"

#include "core/fail.hpp"
#include "fusion/compose.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"

namespace ingot {

using namespace detail;

namespace {

array binary(opcode op, operand& a, operand& b) { return call(op, a, b); }

/// A bitwise operation on the operands' truth.
array logic(const char* operation, opcode op, operand& a, operand& b) {
  operand* const operands[] = {&a, &b};
  return make_pending(operation, {op, boolean, boolean}, operands);
}

/// The comparison's answer where the left side is known to be the lesser, or the greater.
bool verdict(opcode op, bool left_is_less) {
  if (op == opcode::equal || op == opcode::not_equal) return op == opcode::not_equal;
  return left_is_less == (op == opcode::less || op == opcode::less_equal);
}

/// Integers compare exactly, even where no type holds both sides.
array compare(opcode op, operand& a, operand& b) {
  const dtype left = type_of(a);
  const dtype right = type_of(b);
  if (left > uint64 || right > uint64 || (a.is_number() && b.is_number())) return binary(op, a, b);
  if (a.is_number() || b.is_number()) {
    const scalar& number = (a.is_number() ? a : b).number();
    const array& values = (a.is_number() ? b : a).values();
    if (values.dtype() == boolean || fits(number, values.dtype())) return binary(op, a, b);
    return full(values.shape(), verdict(op, (number.real() < 0) == a.is_number()), boolean, values.device());
  }
  if (result_type(left, right) != float64) return binary(op, a, b);
  array result;
  fuse([&] {
    const array has_sign = (left == uint64 ? b : a).values();
    operand* const operands[] = {&a, &b};
    array magnitudes = make_pending(info(op).name, {op, uint64, boolean}, operands);
    result = where(has_sign < 0, verdict(op, left != uint64), std::move(magnitudes));
  });
  return result;
}

}  // namespace

#define INGOT_UNARY(function, op) \
  array function(array x) { return call(opcode::op, std::move(x)); }
#define INGOT_BINARY(function, op) \
  array function(operand a, operand b) { return binary(opcode::op, a, b); }
#define INGOT_INFIX(symbol, op, how)                               \
  array op(operand a, operand b) { return how(opcode::op, a, b); } \
  array operator symbol(operand a, operand b) { return how(opcode::op, a, b); }

INGOT_INFIX(+, add, binary)
INGOT_INFIX(-, subtract, binary)
INGOT_INFIX(*, multiply, binary)
INGOT_INFIX(/, divide, binary)
INGOT_INFIX(%, remainder, binary)
INGOT_INFIX(&, bitwise_and, binary)
INGOT_INFIX(|, bitwise_or, binary)
INGOT_INFIX(^, bitwise_xor, binary)
INGOT_INFIX(<<, bitwise_left_shift, binary)
INGOT_INFIX(>>, bitwise_right_shift, binary)
INGOT_INFIX(==, equal, compare)
INGOT_INFIX(!=, not_equal, compare)
INGOT_INFIX(<, less, compare)
INGOT_INFIX(<=, less_equal, compare)
INGOT_INFIX(>, greater, compare)
INGOT_INFIX(>=, greater_equal, compare)
INGOT_BINARY(floor_divide, floor_divide)
INGOT_BINARY(minimum, minimum)
INGOT_BINARY(maximum, maximum)
INGOT_UNARY(operator-, negative)
INGOT_UNARY(negative, negative)
INGOT_UNARY(operator~, bitwise_invert)
INGOT_UNARY(bitwise_invert, bitwise_invert)
INGOT_UNARY(abs, abs)

INGOT_UNARY(conj, conj)
INGOT_UNARY(sqrt, sqrt)
INGOT_UNARY(exp, exp)
INGOT_UNARY(log, log)
INGOT_UNARY(erf, erf)
INGOT_UNARY(tanh, tanh)

array logical_and(operand a, operand b) { return logic("logical_and", opcode::bitwise_and, a, b); }
array logical_or(operand a, operand b) { return logic("logical_or", opcode::bitwise_or, a, b); }
array logical_xor(operand a, operand b) { return logic("logical_xor", opcode::bitwise_xor, a, b); }
array logical_not(array x) { return logical_xor(std::move(x), true); }
array operator!(array x) { return logical_not(std::move(x)); }

/// NumPy's are views, so a write to one is refused rather than lost.
static array part_of(opcode op, array x) {
  array part = call(op, std::move(x));
  node_of(part).read_only = true;
  return part;
}
array real(array x) { return part_of(opcode::real, std::move(x)); }
array imag(array x) { return part_of(opcode::imag, std::move(x)); }

array positive(array x) {
  const dtype type = x.dtype();
  return convert(std::move(x), type);
}
array operator+(array x) { return positive(std::move(x)); }

array where(array condition, operand a, operand b) {
  operand test(std::move(condition));
  operand* const operands[] = {&test, &a, &b};
  return apply(opcode::where, operands);
}

array clip(array x, operand low, operand high) {
  if (is_complex(x.dtype())) fail<type_error>("clip", "it is not defined for {}", x.dtype());
  // A bound past the end of an integer type clips nothing, as in clip(bytes, -1, 300).
  const dtype type = x.dtype();
  const auto is_idle = [&](const operand& bound, bool below) {
    return bound.is_number() && is_integer(type) && is_integer(bound.number().type()) &&
           !fits(bound.number(), type) && (bound.number().real() < 0) == below;
  };
  fuse([&] {
    x = is_idle(low, true) ? positive(std::move(x)) : maximum(std::move(x), std::move(low));
    if (!is_idle(high, false)) x = minimum(std::move(x), std::move(high));
  });
  return x;
}

array array::astype(ingot::dtype type) const& { return convert(*this, type); }
array array::astype(ingot::dtype type) && { return convert(std::move(*this), type); }
array array::copy() const {
  array result = convert(*this, dtype());
  // A small part of a large array is copied in order to let go of the rest, which a pending copy would not.
  const node& part = node_of(*this);
  return part.is_ready() && part.size <= part.owner->size / 4 ? eval(std::move(result)) : result;
}

}  // namespace ingot
