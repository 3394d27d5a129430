#include "fusion/promotion.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "core/fail.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail {
namespace {

int kind_of(dtype type) {
  if (type == boolean) return 0;
  if (is_integer(type)) return 1;
  return is_floating(type) ? 2 : 3;
}

}  // namespace

dtype common_type(std::span<operand* const> operands) {
  std::optional<dtype> strong;
  dtype weak = boolean;
  for (const operand* each : operands) {
    if (each->is_number()) {
      weak = std::max(weak, each->number().type());
    } else {
      const dtype type = node_of(each->values()).type;
      strong = strong && strong != type ? result_type(*strong, type) : type;
    }
  }
  if (!strong) return weak;
  if (kind_of(weak) <= kind_of(*strong)) return *strong;
  return is_floating(*strong) ? result_type(*strong, complex64) : weak;
}

signature choose_types(opcode op, std::span<operand* const> operands) {
  const operation_info& row = info(op);
  dtype input = common_type(row.rule == typing::selection ? operands.subspan(1) : operands);
  if (input <= uint64 && row.rule == typing::floating) input = result_type(input, float16);
  if (input <= uint64 && row.rule == typing::quotient) input = float64;
  if (!contains(row.domain, input)) fail<type_error>(row.name, "it is not defined for {}", input);
  if (row.rule == typing::test) return {op, input, boolean};
  return {op, input, row.rule == typing::real_part ? real_type(input) : input};
}

bool fits(const scalar& number, dtype type) {
  if (number.type() == uint64) return type == uint64;
  const int shift = 8 * itemsize(type) - 1;
  if (is_signed_integer(type)) return (number.integer() >> shift) == (number.integer() >> 63);
  return number.integer() >= 0 && (number.integer() >> shift) <= 1;
}

constant encode(std::string_view operation, const scalar& number, dtype type) {
  if (is_integer(number.type()) && is_integer(type) && !fits(number, type)) {
    const std::string digits = number.type() == uint64
                                   ? std::to_string(static_cast<std::uint64_t>(number.integer()))
                                   : std::to_string(number.integer());
    fail<value_error>(operation, "{} is out of range for {}", digits, type);
  }
  check_conversion(operation, number.type(), type);
  return kernel::visit(type, [&]<class T, dtype>() {
    T value{};
    if (number.type() == float64) {
      value = kernel::convert<T>(number.real());
    } else if (number.type() == uint64) {
      value = kernel::convert<T>(static_cast<kernel::u64>(number.integer()));
    } else if (number.type() != complex128) {
      value = kernel::convert<T>(number.integer());
    } else if constexpr (kernel::convertible<T, kernel::c128>) {
      value = kernel::convert<T>(kernel::c128{number.real(), number.imag()});
    }
    constant bytes{};
    std::memcpy(&bytes, &value, sizeof(T));
    return bytes;
  });
}

void check_conversion(std::string_view operation, dtype from, dtype to) {
  if (is_complex(from) && !is_complex(to) && to != boolean) {
    fail<type_error>(operation, "{} to {} would drop the imaginary part; use real() or abs()", from, to);
  }
}

bool is_writable_as(dtype from, dtype to) {
  return kind_of(from) <= kind_of(to) && !(is_signed_integer(from) && is_unsigned_integer(to));
}

void check_writable_as(std::string_view operation, dtype from, dtype to) {
  if (!is_writable_as(from, to)) {
    fail<type_error>(operation, "cannot write {} values into {}; convert them with astype()", from, to);
  }
}

}  // namespace ingot::detail
