#include "linalg/factor/determinant.hpp"

#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "linalg/kernel/factor_pivots.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

/// The product, or if `logarithm` is not null, its sign.
array multiply_terms(const array& given, const array* logarithm) {
  const array terms = packed(given, given.dtype());
  array result = empty(leading_axes(terms.shape(), 1), terms.dtype(), terms.device());
  visit_blas_type(terms.dtype(), [&]<class T>() {
    using real = decltype(kernel::op::real(T{}));
    step call("product of pivots", terms.device());
    T* const target = call.write<T>(result);
    const kernel::dense::product_of_terms<T, real> body{
        .terms = call.read<T>(terms),
        .product = logarithm == nullptr ? target : nullptr,
        .sign = logarithm == nullptr ? nullptr : target,
        .logarithm = logarithm == nullptr ? nullptr : call.write<real>(*logarithm),
        .length = terms.shape(-1)};
    call.for_each(result.size(), body, divide_up(default_grain, body.length + 1));
  });
  return result;
}

}  // namespace

array determinant_from(const array& terms) { return multiply_terms(terms, nullptr); }

linalg::slogdet_result log_determinant_from(const array& terms) {
  const array logarithm = empty(leading_axes(terms.shape(), 1), real_type(terms.dtype()), terms.device());
  return {multiply_terms(terms, &logarithm), logarithm};
}

}  // namespace ingot::detail::dense
