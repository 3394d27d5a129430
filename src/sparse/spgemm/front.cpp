#include <optional>

#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/matmul.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/sparse/product.hpp"
#include "ingot/sparse/spgemm.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/spgemm_locate.hpp"
#include "sparse/spgemm/multiply.hpp"

namespace ingot::detail::sparse {
namespace {

using ingot::sparse::matrix;

struct factors {
  csr a;
  csr b;
};

void require_product(const char* operation, const matrix& a, const matrix& b) {
  if (a.cols() != b.rows())
    fail<shape_error>(operation, "shapes {} and {} do not align", a.shape(), b.shape());
  require_same_device(operation, a.device(), b.device());
}

void require_addend(const char* operation, const matrix& a, const matrix& b, const matrix& c) {
  const dims shape{a.rows(), b.cols()};
  if (c.shape() != shape)
    fail<shape_error>(operation, "the product has shape {}, and c has {}", shape, c.shape());
  require_same_device(operation, a.device(), c.device());
}

factors promoted(const matrix& a, const matrix& b, dtype least = float32) {
  const dtype type = result_type(result_type(a.dtype(), b.dtype()), least);
  return {converted(csr_of(a), type), converted(csr_of(b), type)};
}

/// The factor is rounded to the precision of `type`.
csr scaled(scalar factor, const csr& x, dtype type) {
  const bool ignored = factor.real() == 0 && factor.imag() == 0;
  if (factor.type() != complex128 && factor.real() == 1) return x;
  return {x.places, eval((ignored ? zeros_like(x.values) : x.values).astype(type) * factor)};
}

/// Free for the planned pattern itself. Another is compared on the device.
void require_pattern(const char* name, const matrix& given, const pattern& planned) {
  const auto own = csr_of(given).places;

  require_same_device("product_plan", given.device(), planned.offsets.device());
  if (!same_places(*own, planned)) {
    fail<value_error>(
        "product_plan", "the pattern of {}, {} with {} entries, is not the planned one, {} with {}", name,
        given.shape(), own->columns.size(), dims{planned.rows, planned.cols}, planned.columns.size());
  }
}

array positions_in(const pattern& whole, const pattern& part) {
  const dtype type = whole.offsets.dtype();
  const array positions = empty(part.columns.shape(), type, part.columns.device());
  step call("locate entries", positions.device());
  with_index(whole, [&]<class Index>(Index) {
    const kernel::spgemm::locate_entry<Index> body{read_rows<Index>(call, whole.offsets, whole.columns),
                                                   call.read<Index>(stored_as(part.columns, type)),
                                                   call.write<Index>(positions)};
    for_each_entry<Index>(call, stored_as(part.offsets, type), positions.size(), body);
  });
  return positions;
}

/// Where the entries of a b and of c go in their sum.
struct sum_layout {
  std::shared_ptr<const pattern> addend;
  std::shared_ptr<const pattern> places;
  array of_product;
  array of_addend;
};

}  // namespace
}  // namespace ingot::detail::sparse

namespace ingot {

using namespace detail::sparse;
using detail::stored_as;

sparse::matrix matmul(const sparse::matrix& a, const sparse::matrix& b) {
  require_product("matmul", a, b);
  const auto [left, right] = promoted(a, b);
  return matrix_of(multiply(left, right));
}

sparse::matrix sparse::gemm(scalar alpha, const matrix& a, const matrix& b, scalar beta, const matrix& c) {
  require_product("gemm", a, b);
  require_addend("gemm", a, b, c);
  const auto [left, right] = promoted(a, b, real_type(c.dtype()));
  const dtype type = result_type(left.type(), c.dtype());
  return matrix_of(scaled(alpha, multiply(left, right), left.type())) +
         matrix_of(scaled(beta, csr_of(c), type));
}

struct sparse::product_plan::state {
  std::shared_ptr<const pattern> a;
  std::shared_ptr<const pattern> b;
  product_layout product;
  std::optional<sum_layout> sum;

  state(const matrix& left, const matrix& right, const matrix* c) {
    require_product("product_plan", left, right);
    if (c != nullptr) require_addend("product_plan", left, right, *c);
    const factors given = promoted(left, right);
    const planned_product first = plan_product(given.a, given.b);
    a = given.a.places;
    b = given.b.places;
    product = first.layout;
    if (c == nullptr) return;
    const csr addend = csr_of(*c);
    const auto places = csr_of(matrix_of({product.places, first.values}) + *c).places;
    sum = {addend.places, places, positions_in(*places, *product.places),
           positions_in(*places, *addend.places)};
  }

  csr multiply(const matrix& left, const matrix& right, dtype least) const {
    require_pattern("a", left, *a);
    require_pattern("b", right, *b);
    const factors given = promoted(left, right, least);
    return detail::sparse::multiply(product, given.a, given.b);
  }
};

sparse::product_plan::product_plan(const matrix& a, const matrix& b)
    : state_(std::make_shared<state>(a, b, nullptr)) {}

sparse::product_plan::product_plan(const matrix& a, const matrix& b, const matrix& c)
    : state_(std::make_shared<state>(a, b, &c)) {}

sparse::matrix sparse::product_plan::matmul(const matrix& a, const matrix& b) const {
  return matrix_of(state_->multiply(a, b, float32));
}

sparse::matrix sparse::product_plan::gemm(scalar alpha, const matrix& a, const matrix& b, scalar beta,
                                          const matrix& c) const {
  const std::optional<sum_layout>& sum = state_->sum;
  if (!sum) detail::fail<value_error>("product_plan", "it was made without c, so it has only matmul()");
  require_pattern("c", c, *sum->addend);
  const csr product = state_->multiply(a, b, real_type(c.dtype()));
  const array first = scaled(alpha, product, product.type()).values;
  const array second = scaled(beta, csr_of(c), result_type(product.type(), c.dtype())).values;
  const array values =
      zeros({sum->places->columns.size()}, result_type(first.dtype(), second.dtype()), c.device());
  scatter(values, sum->of_product, stored_as(first, values.dtype()));
  scatter(values, sum->of_addend, gathered(values, sum->of_addend) + second);
  return matrix_of({sum->places, values});
}

}  // namespace ingot
