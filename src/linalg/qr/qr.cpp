#include "ingot/linalg/qr.hpp"

#include <complex>

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "ingot/manipulation.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/qr/factors.hpp"
#include "linalg/status.hpp"

namespace ingot {

using namespace detail;
using namespace detail::dense;

struct detail::dense::qr::solver {
  dims shape;
  factors own;
  /// Of a wide matrix's adjoint, which is what its systems need.
  std::optional<factors> of_adjoint;

  const factors& tall() const { return of_adjoint ? *of_adjoint : own; }
};

namespace {

using dense::qr::solver;

/// Applies a linear map, which takes arrays of the factors' type, to a right side of any type.
template <class Map>
array apply_to(std::string_view operation, const array& r, std::int64_t rows, const array& b, Map map) {
  const right_side given(operation, batch_shape(r), rows, r.device(), b);
  const array& x = given.matrices();
  const dtype type = r.dtype();
  if (is_complex(type) || !is_complex(x.dtype())) return given.shaped(map(as_type(x, type)));
  return given.shaped(map(real(x).astype(type)) + std::complex(0.0, 1.0) * map(imag(x).astype(type)));
}

/// The place of the first zero on each diagonal, counted from 1, or 0.
array zero_pivots(const array& r) {
  if (r.size() == 0) return zeros(batch_shape(r), int32, r.device());
  const array is_zero = diagonal(r) == 0;
  return where(any(is_zero, {.axis = -1}), argmax(is_zero, {.axis = -1}) + 1, 0).astype(int32);
}

array square_pivots(std::string_view operation, const solver& parts) {
  if (parts.shape.back() != parts.shape[parts.shape.size() - 2])
    fail<shape_error>(operation, "the matrices of shape {} are not square", parts.shape);
  return real(diagonal(parts.own.r()));
}

}  // namespace

linalg::qr_result linalg::qr(const array& a, const qr_options& options) {
  require_matrices("qr", a);
  const dense::qr::factors parts(a, options);
  const array& r = parts.r();
  if (options.mode != qr_mode::r) return {parts.q(), r};
  return {empty(batched(batch_shape(a), {a.shape(-2), 0}), r.dtype(), r.device()), r};
}

linalg::qr_factorization linalg::qr_factor(const array& a, const qr_options& options) {
  require_matrices("qr_factor", a);
  if (options.mode == qr_mode::r) fail<value_error>("qr_factor", "the mode must be reduced or complete");
  solver parts{a.shape(), {a, options}, std::nullopt};
  parts.own.own_q();
  if (a.shape(-2) < a.shape(-1))
    parts.of_adjoint.emplace(dense::qr::adjoint_of(a), qr_options{.method = options.method}).own_q();
  return qr_factorization(std::make_shared<const solver>(std::move(parts)));
}

array linalg::qr_factorization::solve(const array& b, const qr_solve_options& options) const {
  const dense::qr::factors& tall = parts_->tall();
  const bool turned = options.transposed || options.adjoint;
  const bool conjugates = options.transposed && is_complex(tall.r().dtype());
  const bool overdetermined = turned == parts_->of_adjoint.has_value();
  const std::int64_t rows = parts_->shape[parts_->shape.size() - (turned ? 1 : 2)];
  array x = apply_to("solve", tall.r(), rows, b, [&](const array& given) {
    const array side = conjugates ? conj(given) : given;
    const array found = overdetermined ? tall.least_squares(side) : tall.least_norm(side);
    return conjugates ? conj(found) : found;
  });
  settle_status("solve", zero_pivots(tall.r()), batch_shape(tall.r()), options.status);
  return x;
}

array linalg::qr_factorization::q() const { return parts_->own.q(); }

array linalg::qr_factorization::r() const { return parts_->own.r().copy(); }

array linalg::qr_factorization::apply_q(const array& b) const {
  const dense::qr::factors& own = parts_->own;
  return apply_to("apply_q", own.r(), own.r().shape(-2), b, [&](const array& x) { return own.multiply(x); });
}

array linalg::qr_factorization::apply_q_adjoint(const array& b) const {
  const dense::qr::factors& own = parts_->own;
  return apply_to("apply_q_adjoint", own.r(), parts_->shape[parts_->shape.size() - 2], b,
                  [&](const array& x) { return own.multiply_adjoint(x); });
}

array linalg::qr_factorization::det() const {
  const array pivots = square_pivots("det", *parts_);
  return parts_->own.determinant_of_q() * prod(pivots, {.axis = -1});
}

linalg::slogdet_result linalg::qr_factorization::slogdet() const {
  const array logarithm = sum(log(square_pivots("slogdet", *parts_)), {.axis = -1});
  return {where(logarithm == -inf, 0, parts_->own.determinant_of_q()), logarithm};
}

}  // namespace ingot
