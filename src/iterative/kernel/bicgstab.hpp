#pragma once

#include "iterative/kernel/vectors.hpp"

namespace ingot::kernel::krylov {

/// They start as zeros.
template <class W>
struct bicgstab_scalars {
  W rho;
  W last_rho;
  W alpha;
  W omega;
};

/// p = r + beta (p - omega v), after the first iteration.
template <class X>
struct bicgstab_turn : plain_pass {
  static constexpr const char* source = "iterative/kernel/bicgstab.hpp";
  using W = wide<X>;
  /// Nothing is summed, but only a pass with sums concludes.
  using sums = f64;
  const bicgstab_scalars<W>* s;
  const X* r;
  const X* v;
  X* p;
  X beta{};
  X omega{};

  INGOT_FN W growth() const { return s->rho / s->last_rho * s->alpha; }
  INGOT_FN void begin(const control& /*run*/) {
    beta = quotient_or_zero<X>(growth(), s->omega);
    omega = as<X>(s->omega);
  }
  INGOT_FN pack<X, 3> fetch(i64 i) const { return {load<X>(r + i), load<X>(p + i), load<X>(v + i)}; }
  INGOT_FN void update(i64 i, pack<X, 3> in, sums& /*total*/) const {
    store(p + i, in.at[0] + beta * (in.at[1] - omega * in.at[2]));
  }
  INGOT_FN void conclude(const control& run, sums /*total*/) const {
    if (run.can_divide(s->last_rho, s->rho)) run.can_divide(growth(), s->omega);
  }
};

/// r -= alpha v, with alpha = rho / shadow* v.
template <class X>
struct bicgstab_half_step : plain_pass {
  static constexpr const char* source = "iterative/kernel/bicgstab.hpp";
  using W = wide<X>;
  using sums = f64;
  bicgstab_scalars<W>* s;
  const W* shadow_v;
  const X* v;
  X* r;
  X alpha{};

  INGOT_FN W rho(const control& run) const {
    return run.iteration == 0 ? as<W>(run.first_residual * run.first_residual) : s->rho;
  }
  INGOT_FN void begin(const control& run) { alpha = quotient_or_zero<X>(rho(run), *shadow_v); }
  INGOT_FN pack<X, 2> fetch(i64 i) const { return {load<X>(r + i), load<X>(v + i)}; }
  INGOT_FN void update(i64 i, pack<X, 2> in, sums& /*total*/) const {
    store(r + i, in.at[0] - alpha * in.at[1]);
  }
  INGOT_FN void conclude(const control& run, sums /*total*/) const {
    s->last_rho = rho(run);
    if (run.can_divide(s->last_rho, *shadow_v)) s->alpha = s->last_rho / *shadow_v;
  }
};

/// x += alpha y + omega z, r -= omega t, and rho = shadow* r. z may be r.
template <class X>
struct bicgstab_full_step : plain_pass {
  static constexpr const char* source = "iterative/kernel/bicgstab.hpp";
  static constexpr int resident_blocks = 3;
  static constexpr int batch = 2;
  using W = wide<X>;
  bicgstab_scalars<W>* s;
  const X* y;
  const X* z;
  const X* t;
  const X* shadow;
  X* r;
  moving_iterate<X> x;
  X alpha{};
  X omega{};

  struct sums {
    W rho;
    f64 rr;
  };
  struct fetched {
    X x, y, z, r, t, shadow;
  };

  INGOT_FN void begin(const control& run) {
    x.begin(run);
    alpha = as<X>(s->alpha);
    omega = as<X>(s->omega);
  }
  INGOT_FN fetched fetch(i64 i) const {
    return {load<X>(x.from + i), load<X>(y + i), load<X>(z + i),
            load<X>(r + i),      load<X>(t + i), load<X>(shadow + i)};
  }
  INGOT_FN void update(i64 i, const fetched& in, sums& total) const {
    const X left = in.r - omega * in.t;
    store(x.to + i, in.x + (alpha * in.y + omega * in.z));
    store(r + i, left);
    add_to(total.rho, inner(in.shadow, left));
    total.rr += square(left);
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    s->rho = total.rho;
    run.record(libm::sqrt(total.rr));
  }
};

}  // namespace ingot::kernel::krylov
