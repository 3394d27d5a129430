#include "ingot/matmul.hpp"

#include "blas/product.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/assign.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;

namespace {

dims batch_of(const array& x) { return x.ndim() > 2 ? dims(x.shape().begin(), x.shape().end() - 2) : dims(); }

/// The shape of a b, by NumPy's rules.
dims product_shape(std::string_view operation, const array& a, const array& b) {
  require_same_device(operation, a.device(), b.device());
  if (a.ndim() == 0 || b.ndim() == 0 || a.shape(-1) != b.shape(b.ndim() == 1 ? -1 : -2)) {
    fail<shape_error>(operation, "shapes {} and {} do not align", a.shape(), b.shape());
  }
  for (int axis = -3; - axis <= std::min(a.ndim(), b.ndim()); --axis) {
    if (a.shape(axis) != b.shape(axis) && a.shape(axis) != 1 && b.shape(axis) != 1) {
      fail<shape_error>(operation, "the batch axes of shapes {} and {} do not broadcast", a.shape(),
                        b.shape());
    }
  }
  dims shape = broadcast(operation, batch_of(a), batch_of(b));
  if (a.ndim() > 1) shape.push_back(a.shape(-2));
  if (b.ndim() > 1) shape.push_back(b.shape(-1));
  return shape;
}

/// Gives a vector operand, and the result with it, the axis of length 1 that makes it a matrix.
product as_matrices(product work) {
  const auto expand = [&](array& vector, int axis) {
    vector = expand_dims(vector, axis);
    if (work.finish.bias)
      work.finish.bias = expand_dims(broadcast_to(*work.finish.bias, work.c.shape()), axis);
    work.c = expand_dims(work.c, axis);
  };
  if (work.b.ndim() == 1) expand(work.b, -1);
  if (work.a.ndim() == 1) expand(work.a, -2);
  return work;
}

/// The checked product, whose c is a new array in the result's own shape.
product new_product(std::string_view operation, const array& a, const array& b,
                    const matmul_options& options) {
  const dims shape = product_shape(operation, a, b);
  const dtype type = options.dtype ? *options.dtype : product_type(a.dtype(), b.dtype());
  if (options.dtype) check_writable_as(operation, result_type(a.dtype(), b.dtype()), type);
  epilogue finish{options.scale, 0, options.bias, options.activation, options.min, options.max};
  check_epilogue(operation, finish, shape, type, a.device());
  check_method(operation, options.method);
  return {"matmul",      a, b, allocate_array(operation, shape, type, pool_of(a.device())), std::move(finish),
          options.method};
}

void check_parts(const planar& z) {
  require_same_device("planar_matmul", z.real.device(), z.imag.device());
  if (z.real.shape() != z.imag.shape()) {
    fail<shape_error>("planar_matmul", "a real part has shape {} and its imaginary part {}", z.real.shape(),
                      z.imag.shape());
  }
  for (const dtype type : {z.real.dtype(), z.imag.dtype()}) {
    if (!is_floating(type))
      fail<type_error>("planar_matmul", "the parts must be real floating-point arrays, not {}", type);
  }
}

}  // namespace

array matmul(const array& a, const array& b, const matmul_options& options) {
  product work = new_product("matmul", a, b, options);
  array result = work.c;
  multiply_into(as_matrices(std::move(work)));
  return result;
}

std::vector<array> matmul(const std::vector<array>& a, const std::vector<array>& b,
                          const matmul_options& options) {
  if (a.size() != b.size())
    fail<shape_error>("matmul", "the lists have {} and {} arrays", a.size(), b.size());
  std::vector<product> list;
  std::vector<array> results;
  list.reserve(a.size());
  results.reserve(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    product work = new_product(fmt::format("matmul, pair {}", i), a[i], b[i], options);
    results.push_back(work.c);
    list.push_back(as_matrices(std::move(work)));
  }
  multiply_each(list);
  return results;
}

planar planar_matmul(const planar& a, const planar& b, const product_method& method) {
  check_parts(a);
  check_parts(b);
  product_shape("planar_matmul", a.real, b.real);
  const dtype type =
      result_type(result_type(a.real.dtype(), a.imag.dtype()), result_type(b.real.dtype(), b.imag.dtype()));
  const auto part = [&](const array& with_real, int sign, const array& with_imag) {
    const array sums = matmul(a.real, with_real, {.dtype = accumulator_type(type), .method = method});
    multiply_into(as_matrices({"matmul", a.imag, with_imag, sums, {.alpha = sign, .beta = 1}, method}));
    return as_type(sums, type);
  };
  return {part(b.real, -1, b.imag), part(b.imag, 1, b.real)};
}

void blas::gemm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                const product_method& method) {
  const dims shape = product_shape("gemm", a, b);
  require_same_device("gemm", a.device(), c.device());
  if (std::min({a.ndim(), b.ndim(), c.ndim()}) < 2 || c.shape(-2) != a.shape(-2) ||
      c.shape(-1) != b.shape(-1) || !broadcasts_to(shape, c.shape())) {
    fail<shape_error>("gemm", "matrices of shapes {} and {} do not give one of shape {}", a.shape(),
                      b.shape(), c.shape());
  }
  check_writable("gemm", c);
  check_writable_as("gemm", result_type(a.dtype(), b.dtype()), c.dtype());
  epilogue finish{alpha, beta};
  check_epilogue("gemm", finish, c.shape(), c.dtype(), c.device());
  check_method("gemm", method);
  multiply_into({"gemm", a, b, c, std::move(finish), method});
}

}  // namespace ingot
