#pragma once

#include "ingot/array.hpp"

// Element-wise operations. All broadcast, promote as NumPy 2 does, and fuse.
namespace ingot {

INGOT_API array add(operand a, operand b);
INGOT_API array subtract(operand a, operand b);
INGOT_API array multiply(operand a, operand b);
/// True division: integers give float64.
INGOT_API array divide(operand a, operand b);
/// The quotient rounded down. An integer divided by zero gives 0.
INGOT_API array floor_divide(operand a, operand b);
/// What floor_divide leaves, with the sign of b. An integer divided by zero leaves 0.
INGOT_API array remainder(operand a, operand b);
INGOT_API array negative(array x);
INGOT_API array positive(array x);
/// The magnitude; real for complex x.
INGOT_API array abs(array x);

INGOT_API array equal(operand a, operand b);
INGOT_API array not_equal(operand a, operand b);
INGOT_API array less(operand a, operand b);
INGOT_API array less_equal(operand a, operand b);
INGOT_API array greater(operand a, operand b);
INGOT_API array greater_equal(operand a, operand b);

// logical_and and logical_or are in array.hpp, beside && and ||.
INGOT_API array logical_xor(operand a, operand b);
INGOT_API array logical_not(array x);

INGOT_API array bitwise_and(operand a, operand b);
INGOT_API array bitwise_or(operand a, operand b);
INGOT_API array bitwise_xor(operand a, operand b);
INGOT_API array bitwise_invert(array x);
/// A count that is negative, or the type's width or more, shifts every bit out.
INGOT_API array bitwise_left_shift(operand a, operand b);
INGOT_API array bitwise_right_shift(operand a, operand b);

/// a where the condition is true, else b.
INGOT_API array where(array condition, operand a, operand b);
/// The smaller of each pair; NaN if either is NaN.
INGOT_API array minimum(operand a, operand b);
/// The larger of each pair; NaN if either is NaN.
INGOT_API array maximum(operand a, operand b);
/// minimum(maximum(x, low), high).
INGOT_API array clip(array x, operand low, operand high);

/// The parts of a complex array, as read-only copies.
INGOT_API array real(array x);
INGOT_API array imag(array x);
INGOT_API array conj(array x);

INGOT_API array sqrt(array x);
INGOT_API array exp(array x);
INGOT_API array log(array x);
INGOT_API array erf(array x);
INGOT_API array tanh(array x);

}  // namespace ingot
