#include "linalg/qr/factors.hpp"

#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "linalg/qr/blocks.hpp"

namespace ingot::detail::dense::qr {

factors::factors(const array& a, const linalg::qr_options& options) {
  const array matrices = as_type(a, solver_type(a.dtype()));
  const bool complete = options.mode == linalg::qr_mode::complete;
  r_ = reflections_.emplace(matrices).r(complete ? a.shape(-2) : std::min(a.shape(-2), a.shape(-1)));
}

void factors::own_q() {
  if (!finish_) return;
  basis_ = q();
  finish_.reset();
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

array factors::least_squares(const array& b) const {
  const array x = reflections_ ? reflections_->multiply_adjoint(b, r_.shape(-1)) : multiply_adjoint(b);
  blas::trsm(1, triangle(), x, {.triangle = ingot::triangle::upper});
  return x;
}

array factors::least_norm(const array& b) const {
  const array y = b.copy();
  blas::trsm(1, adjoint_of(triangle()), y, {.triangle = ingot::triangle::lower});
  return multiply(y);
}

}  // namespace ingot::detail::dense::qr
