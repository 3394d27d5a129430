#pragma once

#include "blas/product.hpp"

// Exact integer products on the tensor cores, which take int8 alone.
namespace ingot::detail {

/// The tensor cores' sums saturate. So many products of int8 never take them that far.
inline constexpr std::int64_t longest_int8_sum = (1 << 17) - 1;

/// Whether it is a bare product of int8 to int32 that cuBLAS runs at full speed where it lies.
bool suits_int8_cores(const product_call& call);

/// Writes each operand in base 256, and multiplies the digits that reach the result's bits. The length of the
/// inner axis times the bytes in an element is at most half of longest_int8_sum.
void multiply_in_digits(const product& work);

}  // namespace ingot::detail
