#pragma once

#include <optional>
#include <string_view>

#include "ingot/matmul.hpp"

namespace ingot::detail {

/// The type in which a product's sums are kept, until they are stored in this one.
constexpr dtype accumulator_type(dtype result) {
  return result == float16 || result == bfloat16 ? float32 : result;
}

/// The type of arithmetic on `input` whose result goes into `output`. Integers stay integers.
inline dtype working_type(dtype input, dtype output) {
  const dtype common = result_type(input, output);
  return is_integer(input) && is_integer(output) && !is_integer(common) ? int64 : common;
}

/// c = clip(activation(alpha sums + beta c + bias), min, max).
struct epilogue {
  operand alpha = 1;
  operand beta = 0;
  /// It broadcasts to c.
  std::optional<array> bias{};
  activation function = activation::none;
  std::optional<scalar> min{};
  std::optional<scalar> max{};

  bool clips() const { return min || max; }
};

/// Throws unless it suits a result of this shape, type and device.
void check_epilogue(std::string_view operation, const epilogue& finish, const dims& shape, dtype type,
                    device where);

/// Writes the whole epilogue of `sums`, which may be c itself, in one pass. Any narrowing comes last.
void finish_into(array c, const array& sums, const epilogue& finish);

}  // namespace ingot::detail
