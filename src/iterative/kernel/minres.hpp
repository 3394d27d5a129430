#pragma once

#include "iterative/kernel/vectors.hpp"

namespace ingot::kernel::krylov {

/// Those of the tridiagonal matrix are real.
struct minres_scalars {
  /// u* m u, which is the same for every Lanczos vector.
  f64 weight;
  f64 beta;
  /// The last rotation, and what it left of the next column and of the side.
  f64 cosine;
  f64 sine;
  f64 delta_bar;
  f64 next_epsilon;
  f64 phi_bar;
  /// The present column of the triangle, and the step.
  f64 epsilon;
  f64 delta;
  f64 gamma;
  f64 phi;
  /// The greatest length of a column so far.
  f64 norm;

  /// Takes in a column of the tridiagonal matrix, given v* a v and t* m t.
  INGOT_FN void rotate(const control& run, f64 vav, f64 tmt) {
    if (!run.can_divide(tmt, weight) || !run.can_divide(vav, weight)) return;
    const f64 alpha = vav / weight;
    const f64 beta_squared = tmt / weight;
    norm = spmv::greater(norm, libm::sqrt(alpha * alpha + libm::fabs(beta_squared)));
    const f64 noise = 8 * run.rounding * norm;
    if (beta_squared < -noise * noise) return run.stop(verdict::indefinite);
    beta = libm::sqrt(spmv::greater(beta_squared, 0.0));
    epsilon = next_epsilon;
    delta = cosine * delta_bar + sine * alpha;
    const f64 gamma_bar = sine * delta_bar - cosine * alpha;
    next_epsilon = sine * beta;
    delta_bar = -cosine * beta;
    gamma = libm::hypot(gamma_bar, beta);
    // The matrix is singular on the space so far.
    if (gamma <= noise) return run.stop(verdict::breakdown);
    cosine = gamma_bar / gamma;
    sine = beta / gamma;
    phi = cosine * phi_bar;
    phi_bar *= sine;
  }
};

/// Given the first u* m u. One thread runs it.
template <class W>
struct minres_start {
  static constexpr const char* source = "iterative/kernel/minres.hpp";
  minres_scalars* s;
  const W* weight;

  INGOT_FN void operator()(i64 /*only*/) const {
    s->weight = op::real(*weight);
    s->cosine = -1;
    s->phi_bar = 1;
  }
};

/// t = q - alpha u - beta t, where t held the Lanczos vector before u. With no preconditioner it rotates too.
template <class X>
struct minres_lanczos : plain_pass {
  static constexpr const char* source = "iterative/kernel/minres.hpp";
  using sums = f64;
  minres_scalars* s;
  const wide<X>* vav;
  const X* q;
  const X* u;
  X* t;
  bool is_plain;
  real_part<X> alpha{};
  real_part<X> beta{};

  INGOT_FN void begin(const control& /*run*/) {
    alpha = quotient_or_zero<real_part<X>>(op::real(*vav), s->weight);
    beta = as<real_part<X>>(s->beta);
  }
  INGOT_FN pack<X, 3> fetch(i64 i) const { return {load<X>(q + i), load<X>(u + i), load<X>(t + i)}; }
  INGOT_FN void update(i64 i, pack<X, 3> in, sums& total) const {
    const X next = in.at[0] - beta * in.at[2] - alpha * in.at[1];
    store(t + i, next);
    total += square(next);
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    if (is_plain) s->rotate(run, op::real(*vav), total);
  }
};

/// Rotates, given t* m t. One thread runs it.
template <class W>
struct minres_rotate {
  static constexpr const char* source = "iterative/kernel/minres.hpp";
  minres_scalars* s;
  const W* vav;
  const W* tmt;
  control run;

  INGOT_FN void operator()(i64 /*only*/) const {
    if (!run.stopped()) s->rotate(run, op::real(*vav), op::real(*tmt));
  }
};

/// Writes the new w over the older of the last two, moves x, and scales t and z = m t to the next u and v.
/// With no preconditioner z and r are null, since phi_bar is then the residual.
template <class X>
struct minres_step : plain_pass {
  static constexpr const char* source = "iterative/kernel/minres.hpp";
  static constexpr int resident_blocks = 3;
  static constexpr int batch = 2;
  using R = real_part<X>;
  using sums = f64;
  const minres_scalars* s;
  const X* v;
  const X* last_w;
  X* w;
  X* t;
  X* z;
  X* r;
  moving_iterate<X> x;
  struct {
    R epsilon, delta, over_gamma, phi, over_beta, keep, toward;
  } by{};

  struct fetched {
    X v, last_w, w, x, t, z, r;
  };

  INGOT_FN void begin(const control& run) {
    x.begin(run);
    by = {as<R>(s->epsilon),
          as<R>(s->delta),
          as<R>(1 / s->gamma),
          as<R>(s->phi),
          quotient_or_zero<R>(1.0, s->beta),
          as<R>(s->sine * s->sine),
          as<R>(s->phi_bar * s->cosine)};
  }
  INGOT_FN fetched fetch(i64 i) const {
    fetched in{
        load<X>(v + i), load<X>(last_w + i), load<X>(w + i), load<X>(x.from + i), load<X>(t + i), {}, {}};
    if (z != nullptr) {
      in.z = load<X>(z + i);
      in.r = load<X>(r + i);
    }
    return in;
  }
  INGOT_FN void update(i64 i, const fetched& in, sums& total) const {
    const X direction = by.over_gamma * (in.v - by.epsilon * in.w - by.delta * in.last_w);
    const X u = by.over_beta * in.t;
    store(w + i, direction);
    store(x.to + i, in.x + by.phi * direction);
    store(t + i, u);
    if (z == nullptr) return;
    const X left = by.keep * in.r - by.toward * u;
    store(z + i, by.over_beta * in.z);
    store(r + i, left);
    total += square(left);
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    run.record(z == nullptr ? s->phi_bar * run.first_residual : libm::sqrt(total));
  }
};

}  // namespace ingot::kernel::krylov
