#include "linalg/qr/factors.hpp"

#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/qr/cholesky_qr.hpp"

namespace ingot::detail::dense::qr {

factors::factors(const array& a, const linalg::qr_options& options) {
  const array matrices = as_type(a, solver_type(a.dtype()));
  const bool complete = options.mode == linalg::qr_mode::complete;
  if (!complete && options.method == linalg::qr_method::automatic && suits_cholesky_qr(matrices)) {
    if (const std::optional<thin_factors> thin = cholesky_qr(matrices)) {
      r_ = thin->r;
      basis_ = thin->basis;
      finish_ = thin->finish;
      return;
    }
  }
  r_ = reflections_.emplace(matrices).r(complete ? a.shape(-2) : std::min(a.shape(-2), a.shape(-1)));
}

void factors::own_q() {
  if (!finish_) return;
  basis_ = q();
  finish_.reset();
}

factors factors::as(dtype type) const {
  factors result = *this;
  if (type == r_.dtype()) return result;
  result.own_q();
  result.r_ = r_.astype(type);
  if (result.reflections_) {
    result.reflections_->convert(type);
  } else {
    result.basis_ = result.basis_.astype(type);
  }
  return result;
}

array factors::q() const {
  if (reflections_) return reflections_->q(r_.shape(-2));
  return finish_ ? matmul(basis_, *finish_) : basis_.copy();
}

array factors::multiply(const array& b) const {
  if (reflections_) return reflections_->multiply(b);
  return matmul(basis_, finish_ ? matmul(*finish_, b) : b);
}

array factors::multiply_adjoint(const array& b) const {
  if (reflections_) return reflections_->multiply_adjoint(b, r_.shape(-2));
  const array along_basis = matmul(adjoint_of(basis_), b);
  return finish_ ? matmul(adjoint_of(*finish_), along_basis) : along_basis;
}

array factors::triangle() const { return top_rows(r_, r_.shape(-1)); }

array factors::solve_triangle(bool adjoint, array b) const {
  blas::trsm(1, adjoint ? adjoint_of(triangle()) : triangle(), b,
             {.triangle = adjoint ? ingot::triangle::lower : ingot::triangle::upper});
  return b;
}

array factors::least_squares(const array& b) const {
  return solve_triangle(false,
                        reflections_ ? reflections_->multiply_adjoint(b, r_.shape(-1)) : multiply_adjoint(b));
}

array factors::least_norm(const array& b) const { return multiply(solve_triangle(true, b.copy())); }

array factors::solve_tall(const array& b, bool underdetermined, bool conjugated) const {
  if (conjugated && is_complex(b.dtype())) return conj(solve_tall(conj(b), underdetermined, false));
  return underdetermined ? least_norm(b) : least_squares(b);
}

}  // namespace ingot::detail::dense::qr
