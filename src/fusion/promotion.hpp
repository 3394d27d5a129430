#pragma once

#include <span>
#include <string_view>

#include "fusion/pending.hpp"

// The rules that choose and check element types.
namespace ingot::detail {

/// The operands' common type, in which C++ numbers count by their kind alone.
dtype common_type(std::span<operand* const> operands);

/// Throws type_error if the operation does not take these operands.
signature choose_types(opcode op, std::span<operand* const> operands);

/// Whether an integer is within an integer type's range.
bool fits(const scalar& number, dtype type);

/// The number as an element. Throws if it is an integer out of the type's range, or complex where the type is
/// not.
constant encode(std::string_view operation, const scalar& number, dtype type);

/// Throws type_error for a conversion that would drop an imaginary part.
void check_conversion(std::string_view operation, dtype from, dtype to);

/// Whether NumPy's same_kind rule lets `from` be written into `to`.
bool is_writable_as(dtype from, dtype to);
/// Throws type_error if it does not.
void check_writable_as(std::string_view operation, dtype from, dtype to);

}  // namespace ingot::detail
