#include "blas/coefficient.hpp"

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"

namespace ingot::detail {

void check_coefficient(std::string_view operation, std::string_view name, const operand& value, dtype type,
                       device where) {
  if (!value.is_number()) {
    if (value.values().ndim() != 0) {
      fail<shape_error>(operation, "{} must be a number or have rank 0, not shape {}", name,
                        value.values().shape());
    }
    require_same_device(operation, where, value.values().device());
  }
  if (!is_writable_as(written_type(value, type), type)) {
    fail<type_error>(operation, "{} is {}, but the arithmetic is in {}", name, written_type(value, type),
                     type);
  }
  if (value.is_number()) encode(operation, value.number(), type);
}

operand coefficient_apart_from(const array& target, const operand& value, dtype type) {
  return value.is_number() ? value : operand(apart_from(target, as_type(value.values(), type)));
}

kernel::blas::number kernel_number(std::string_view operation, const operand& value, dtype type,
                                   queue& stream) {
  if (!value.is_number()) return {{}, address_for_read(value.values(), stream)};
  const constant bits = encode(operation, value.number(), type);
  return {{bits.words[0], bits.words[1]}, nullptr};
}

array scaled(const operand& value, const array& x) {
  if (is_exactly(value, 1)) return x;
  if (is_exactly(value, 0)) return zeros_like(x);
  if (value.is_number()) return value * x;
  const array factor = as_type(value.values(), x.dtype());
  return where(factor == 0, 0, factor * x);
}

}  // namespace ingot::detail
