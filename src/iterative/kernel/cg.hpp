#pragma once

#include "iterative/kernel/pass.hpp"

namespace ingot::kernel::krylov {

/// They start as zeros.
template <class W>
struct cg_scalars {
  /// z* r and p* q.
  W rho;
  W curvature;
  W beta;
  /// The step along p that the iterate has yet to take, and the vectors that it moves between.
  W alpha;
  i32 from;
  i32 to;
};

INGOT_FN bool differ_in_sign(f64 a, f64 b) { return (a < 0 && b > 0) || (a > 0 && b < 0); }

/// rho = z* r, and beta. Given q, beta is the flexible one. Z may be in single precision.
template <class X, class Z>
struct cg_weigh : plain_pass {
  static constexpr const char* source = "iterative/kernel/cg.hpp";
  using W = wide<X>;
  cg_scalars<W>* scalars;
  const Z* z;
  const X* r;
  const X* q;

  struct sums {
    W zr;
    W qz;
  };

  INGOT_FN pack<X, 3> fetch(i64 i) const {
    return {as<X>(load<Z>(z + i)), load<X>(r + i), q == nullptr ? X{} : load<X>(q + i)};
  }
  INGOT_FN void update(i64 /*i*/, pack<X, 3> in, sums& total) const {
    add_to(total.zr, inner(in.at[0], in.at[1]));
    add_to(total.qz, inner(in.at[2], in.at[0]));
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    cg_scalars<W>& s = *scalars;
    if (!run.can_divide(total.zr, total.zr)) return;
    if (q != nullptr) {
      s.beta = -total.qz / s.curvature;
    } else if (run.iteration > 0) {
      if (differ_in_sign(op::real(total.zr), op::real(s.rho))) return run.stop(verdict::indefinite);
      s.beta = total.zr / s.rho;
    }
    s.rho = total.zr;
  }
};

/// x += alpha p, and then p = z + beta p.
template <class X, class Z>
struct cg_turn : plain_pass {
  static constexpr const char* source = "iterative/kernel/cg.hpp";
  const cg_scalars<wide<X>>* scalars;
  const Z* z;
  X* p;
  iterates<X> x;
  X alpha{};
  X beta{};
  const X* from = nullptr;
  X* to = nullptr;

  INGOT_FN void begin(const control& /*run*/) {
    alpha = as<X>(scalars->alpha);
    beta = as<X>(scalars->beta);
    from = x.at(scalars->from);
    to = x.at(scalars->to);
  }
  INGOT_FN pack<X, 3> fetch(i64 i) const {
    return {load<X>(from + i), load<X>(p + i), as<X>(load<Z>(z + i))};
  }
  INGOT_FN void update(i64 i, pack<X, 3> in, sums& /*total*/) const {
    store(to + i, in.at[0] + alpha * in.at[1]);
    store(p + i, in.at[2] + beta * in.at[1]);
  }
};

/// r -= alpha q, with alpha = rho / p* q. With no preconditioner it finds the next rho and beta too.
template <class X>
struct cg_descend : plain_pass {
  static constexpr const char* source = "iterative/kernel/cg.hpp";
  static constexpr bool backward = true;
  using W = wide<X>;
  using sums = f64;
  cg_scalars<W>* scalars;
  const W* curvature;
  const X* q;
  X* r;
  bool is_plain;
  X alpha{};

  INGOT_FN W rho(const control& run) const {
    return is_plain && run.iteration == 0 ? as<W>(run.first_residual * run.first_residual) : scalars->rho;
  }
  INGOT_FN void begin(const control& run) { alpha = quotient_or_zero<X>(rho(run), *curvature); }
  INGOT_FN pack<X, 2> fetch(i64 i) const { return {load<X>(r + i), load<X>(q + i)}; }
  INGOT_FN void update(i64 i, pack<X, 2> in, sums& total) const {
    const X left = in.at[0] - alpha * in.at[1];
    store(r + i, left);
    total += square(left);
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    cg_scalars<W>& s = *scalars;
    const W old_rho = rho(run);
    // Should it stop here, the iterate has no step left to take.
    s.alpha = W{};
    s.from = s.to = run.state->next();
    if (!run.can_divide(old_rho, *curvature)) return;
    if (!finite(as<X>(old_rho / *curvature))) return run.stop(verdict::not_finite);
    if (differ_in_sign(op::real(*curvature), op::real(s.curvature))) return run.stop(verdict::indefinite);
    s.curvature = *curvature;
    s.alpha = old_rho / *curvature;
    s.from = run.state->current;
    if (is_plain) {
      s.rho = as<W>(total);
      s.beta = s.rho / old_rho;
    }
    run.record(libm::sqrt(total));
  }
};

}  // namespace ingot::kernel::krylov
