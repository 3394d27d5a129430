#include "algorithm/arguments.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "manipulation/parts.hpp"

namespace ingot::detail::algorithm {

dims around(const dims& shape, int axis) {
  dims lengths{1, shape[axis], 1};
  for (int other = 0; other < shape.size(); ++other) {
    if (other != axis) lengths[other < axis ? 0 : 2] *= shape[other];
  }
  return lengths;
}

dims spliced(const dims& shape, int axis, int count, const dims& middle) {
  dims result(shape.begin(), shape.begin() + axis);
  for (const std::int64_t length : middle) result.push_back(length);
  for (int rest = axis + count; rest < shape.size(); ++rest) result.push_back(shape[rest]);
  return result;
}

void require_vector(std::string_view operation, std::string_view name, const array& x) {
  if (x.ndim() != 1) fail<shape_error>(operation, "{} must be a vector, but has shape {}", name, x.shape());
}

void require_ordered(std::string_view operation, dtype type) {
  if (is_complex(type)) fail<type_error>(operation, "it is not defined for {}", type);
}

array broadcast_like(std::string_view operation, std::string_view name, const array& x, const array& like) {
  common_device(operation, {like, x});
  if (!broadcasts_to(x.shape(), like.shape())) {
    fail<shape_error>(operation, "shape {} of the {} does not broadcast to {}", x.shape(), name,
                      like.shape());
  }
  return x.shape() == like.shape() ? x : broadcast_to(x, like.shape());
}

void check_number(std::string_view operation, const scalar& number, dtype type) {
  check_writable_as(operation, is_integer(number.type()) ? uint64 : number.type(), type);
  encode(operation, number, type);
}

array values_for(std::string_view operation, const array& target, const dims& shape, operand values) {
  if (values.is_number()) {
    check_number(operation, values.number(), target.dtype());
    return full({}, values.number(), target.dtype(), target.device());
  }
  array given = std::move(values.values());
  common_device(operation, {target, given});
  check_writable_as(operation, given.dtype(), target.dtype());
  while (given.ndim() > shape.size() && given.shape(0) == 1) given = given(0);
  if (!broadcasts_to(given.shape(), shape)) {
    fail<shape_error>(operation, "values of shape {} do not broadcast to the selected {}", given.shape(),
                      shape);
  }
  return as_type(given, target.dtype());
}

}  // namespace ingot::detail::algorithm
