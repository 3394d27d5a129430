#include "blas/epilogue.hpp"

#include "blas/coefficient.hpp"
#include "blas/kernel/gelu.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/promotion.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"

namespace ingot::detail {
namespace {

array activated(activation function, array x) {
  switch (function) {
    case activation::relu: return maximum(std::move(x), 0);
    case activation::gelu: return kernel::blas::gelu<double>(x, [](array y) { return erfc(std::move(y)); });
    case activation::gelu_tanh:
      return kernel::blas::gelu_tanh<double>(x, [](array y) { return sigmoid(std::move(y)); });
    case activation::sigmoid: return sigmoid(std::move(x));
    default: return x;
  }
}

}  // namespace

void check_epilogue(std::string_view operation, const epilogue& finish, const dims& shape, dtype type,
                    device where) {
  const bool ordered = finish.function != activation::none || finish.clips();
  if (type == boolean) {
    if (is_exactly(finish.alpha, 1) && is_exactly(finish.beta, 0) && !finish.bias && !ordered) return;
    fail<type_error>(operation, "a boolean product takes no scale, bias, activation or bound");
  }
  check_coefficient(operation, "the scale", finish.alpha, accumulator_type(type), where);
  check_coefficient(operation, "beta", finish.beta, accumulator_type(type), where);
  if (finish.bias) {
    require_same_device(operation, where, finish.bias->device());
    check_writable_as(operation, finish.bias->dtype(), type);
    if (!broadcasts_to(finish.bias->shape(), shape)) {
      fail<shape_error>(operation, "a bias of shape {} does not broadcast to the result's {}",
                        finish.bias->shape(), shape);
    }
  }
  if (finish.function > activation::sigmoid) fail<value_error>(operation, "there is no such activation");
  if (is_complex(type) && ordered)
    fail<type_error>(operation, "a {} product takes no activation or bound", type);
  if (is_integer(type) && finish.function > activation::relu) {
    fail<type_error>(operation, "this activation needs a floating-point result, not {}", type);
  }
  for (const std::optional<scalar>& bound : {finish.min, finish.max}) {
    if (bound) check_coefficient(operation, "a bound", *bound, accumulator_type(type), where);
  }
}

void finish_into(array c, const array& sums, const epilogue& finish) {
  const dtype type = working_type(sums.dtype(), accumulator_type(c.dtype()));
  fuse([&] {
    array x = scaled(finish.alpha, as_type(sums, type));
    if (!is_exactly(finish.beta, 0)) x = std::move(x) + scaled(finish.beta, as_type(c, type));
    if (finish.bias) x = std::move(x) + as_type(as_type(*finish.bias, c.dtype()), type);
    x = activated(finish.function, std::move(x));
    if (finish.min) x = maximum(std::move(x), *finish.min);
    if (finish.max) x = minimum(std::move(x), *finish.max);
    c.assign(std::move(x));
  });
}

}  // namespace ingot::detail
