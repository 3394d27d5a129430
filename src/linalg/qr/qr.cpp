#include "ingot/linalg/qr.hpp"

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/qr/factors.hpp"

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;
using dense::qr::factors;

namespace {

std::shared_ptr<const factors> lasting_factors(const array& a, const qr_options& options) {
  auto result = std::make_shared<factors>(a, options);
  result->own_q();
  return result;
}

array apply(std::string_view operation, const factors& parts, array (factors::*product)(const array&) const,
            std::int64_t rows, const array& b) {
  const right_side given(operation, batch_shape(parts.r()), rows, parts.r().device(), b);
  const dtype type = result_type(parts.r().dtype(), b.dtype());
  return given.shaped((parts.as(type).*product)(as_type(given.matrices(), type)));
}

}  // namespace

qr_result qr(const array& a, const qr_options& options) {
  require_matrices("qr", a);
  const factors parts(a, options);
  const array& r = parts.r();
  if (options.mode != qr_mode::r) return {parts.q(), r};
  return {empty(batched(batch_shape(a), {a.shape(-2), 0}), r.dtype(), r.device()), r};
}

qr_factorization::qr_factorization(const array& a, const qr_options& options) {
  require_matrices("qr_factor", a);
  if (options.mode == qr_mode::r) fail<value_error>("qr_factor", "the mode must be reduced or complete");
  own_ = lasting_factors(a, options);
  tall_ = a.shape(-2) < a.shape(-1) ? lasting_factors(adjoint_of(a), {.method = options.method}) : own_;
  const array& r = tall_->r();
  // Only its shape, type and device are read.
  packed_ = broadcast_to(empty({}, r.dtype(), r.device()), a.shape());
  codes_ = first_flagged(diagonal(r) == 0);
  norm_ = one_norm(a.shape(-2) == a.shape(-1) ? as_type(a, r.dtype()) : r);
}

array qr_factorization::q() const { return own_->q(); }

array qr_factorization::r() const { return own_->r().copy(); }

array qr_factorization::apply_q(const array& b) const {
  return apply("apply_q", *own_, &factors::multiply, own_->r().shape(-2), b);
}

array qr_factorization::apply_q_adjoint(const array& b) const {
  return apply("apply_q_adjoint", *own_, &factors::multiply_adjoint, packed_.shape(-2), b);
}

array qr_factorization::cond() const {
  if (packed_.shape(-2) == packed_.shape(-1)) return factorization::cond();
  const array r = tall_->triangle();
  const auto solver = [&](bool adjoint) {
    return [&, adjoint](const array& b) { return tall_->solve_triangle(adjoint, b.copy()); };
  };
  return where(codes_ != 0, inf,
               estimate_condition(norm_, r.shape(-1), r.dtype(), solver(false), solver(true)));
}

std::int64_t qr_factorization::equations(bool transposed) const {
  return packed_.shape(transposed ? -1 : -2);
}

array qr_factorization::solutions(const array& b, bool transposed) const {
  return tall_->as(b.dtype()).solve_tall(b, transposed != (tall_ != own_), transposed);
}

array qr_factorization::determinant_terms() const { return own_->determinant_terms(); }

}  // namespace ingot::linalg
