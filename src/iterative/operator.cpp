#include "iterative/operator.hpp"

#include <cmath>
#include <complex>

#include "core/shape.hpp"
#include "direct/measure.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/product.hpp"
#include "ingot/views.hpp"
#include "sparse/checks.hpp"
#include "sparse/product/multiply.hpp"

namespace ingot::detail::iterative {
namespace {

constexpr const char* name = "linear_operator";

/// Powers of 2 up to this one, and their inverses, are normal numbers of the type.
int greatest_exponent(dtype type) { return real_type(type) == float32 ? 126 : 1022; }

class dense_map final : public linear_map {
 public:
  explicit dense_map(const array& a) : linear_map(a.shape(0), a.shape(1), a.dtype(), a.device()), a_(a) {}

  array apply(const array& x) const override { return matmul(a_, x); }
  bool keeps_symmetry() const override {
    return norm_of(a_ - conj(transpose(a_))) <= std::sqrt(direct::epsilon_for(type)) * norm_of(a_);
  }

 private:
  array a_;
};

class function_map final : public linear_map {
 public:
  function_map(const dims& shape, std::function<array(const array&)> function,
               const ingot::sparse::function_options& options)
      : linear_map(shape[0], shape[1], options.dtype, options.device),
        function_(std::move(function)),
        options_(options) {}

  array apply(const array& x) const override {
    if (is_complex(type) || !is_complex(x.dtype())) return as_type(call(x), x.dtype());
    array y = empty({rows}, x.dtype(), where);
    y.assign(call(real(x)) + call(imag(x)) * std::complex<double>(0, 1));
    return y;
  }
  bool is_linear() const override { return options_.linear; }
  bool keeps_symmetry() const override { return options_.hermitian; }

 private:
  array call(const array& x) const {
    array y = function_(packed(x, type));
    require_same_device(name, where, y.device());
    if (y.shape() != dims{rows})
      fail<shape_error>(name, "the function returned shape {}, not {}", y.shape(), dims{rows});
    if (is_complex(y.dtype()) && !is_complex(type))
      fail<type_error>(name, "the function of a {} operator returned {}", type, y.dtype());
    // It may have returned its argument, or a buffer that it will use again, and solvers write what they get.
    return std::move(y).astype(type);
  }

  std::function<array(const array&)> function_;
  ingot::sparse::function_options options_;
};

/// The scale stays on the device, so that this does not wait.
array apply_at_unit_scale(const linear_map& map, const array& x) {
  const array norm = linalg::vector_norm(x, {.dtype = direct::double_type(x.dtype())});
  const int limit = greatest_exponent(x.dtype());
  const array exponent = clip(frexp(norm).second, -limit, limit);
  const array scale = eval(ldexp(ones_like(norm), exponent).astype(real_type(x.dtype())));
  return map.apply(eval(x * (1 / scale))) * scale;
}

}  // namespace

array matrix_map::apply(const array& x) const {
  array y = empty({rows}, x.dtype(), where);
  sparse::multiply_dense(1, a, x, 0, y);
  return y;
}

bool matrix_map::keeps_symmetry() const { return direct::traits_of(a).hermitian; }

void require_columns(const char* operation, const char* name, const linear_map& map, const array& x) {
  require_same_device(operation, map.where, x.device());
  if (x.ndim() < 1 || x.ndim() > 2 || x.shape(0) != map.cols) {
    fail<shape_error>(operation, "{} of shape {} does not fit an operator of shape {}", name, x.shape(),
                      dims{map.rows, map.cols});
  }
}

double norm_of(const array& x) {
  return linalg::vector_norm(x, {.dtype = direct::double_type(x.dtype())}).item<double>();
}

double unit_scale(double norm, dtype type) {
  int exponent = 0;
  std::frexp(norm, &exponent);
  return std::ldexp(1.0, -std::clamp(exponent, -greatest_exponent(type), greatest_exponent(type)));
}

}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

linear_operator::linear_operator(const matrix& a)
    : map_(std::make_shared<matrix_map>(detail::sparse::csr_of(a))) {}

linear_operator::linear_operator(const array& a) {
  detail::sparse::require_matrix_shape(name, a.shape());
  map_ = std::make_shared<dense_map>(detail::as_type(a, detail::sparse::value_type_for(a.dtype())));
}

linear_operator::linear_operator(const dims& shape, std::function<array(const array&)> function,
                                 const function_options& options) {
  detail::sparse::require_matrix_shape(name, shape);
  if (!function) detail::fail<value_error>(name, "the function is empty");
  if (options.dtype != detail::sparse::value_type_for(options.dtype))
    detail::fail<type_error>(name, "an operator cannot be of type {}", options.dtype);
  map_ = std::make_shared<function_map>(shape, std::move(function), options);
}

std::int64_t linear_operator::rows() const { return map_of(name, *this).rows; }
std::int64_t linear_operator::cols() const { return map_of(name, *this).cols; }
dtype linear_operator::dtype() const { return map_of(name, *this).type; }
device linear_operator::device() const { return map_of(name, *this).where; }

array linear_operator::operator()(const array& x) const {
  const linear_map& map = map_of(name, *this);
  require_columns(name, "an array", map, x);
  if (const auto* a = matrix_behind(map)) return matmul(detail::sparse::matrix_of(*a), x);
  const ingot::dtype type = result_type(map.type, x.dtype());
  dims shape = x.shape();
  shape[0] = map.rows;
  array y = zeros(shape, type, map.where);
  if (x.size() == 0 || y.size() == 0) return y;
  if (x.ndim() == 1) return apply_at_unit_scale(map, detail::as_type(x, type));
  for (std::int64_t column = 0; column < x.shape(1); ++column) {
    y(slice(), column) = apply_at_unit_scale(map, detail::as_type(column_of(x, column), type));
  }
  return y;
}

}  // namespace ingot::sparse
