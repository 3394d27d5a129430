#pragma once

#include <string_view>

#include "blas/kernel/product.hpp"
#include "core/queue.hpp"
#include "ingot/array.hpp"

// A routine's alpha or beta: a number, or an array of rank 0 that the host never reads.
namespace ingot::detail {

/// Throws unless it is a number, or of rank 0 and on `where`, that `type` can stand for.
void check_coefficient(std::string_view operation, std::string_view name, const operand& value, dtype type,
                       device where);

/// Whether it is known, with no wait for a device, to be this number.
inline bool is_exactly(const operand& value, double number) {
  return value.is_number() && value.number().real() == number && value.number().imag() == 0;
}

/// The same value, as a number or as an array of this type that no write to `target` changes.
operand coefficient_apart_from(const array& target, const operand& value, dtype type);

/// For a kernel. An array must already have this type, and outlive the launch.
kernel::blas::number kernel_number(std::string_view operation, const operand& value, dtype type,
                                   queue& stream);

/// value x as a pending array of x's type, which is 0 if value is, whatever x holds.
array scaled(const operand& value, const array& x);

}  // namespace ingot::detail
