#pragma once

#include "iterative/kernel/vectors.hpp"

namespace ingot::kernel::krylov {

/// x += z and r -= q. z may be r.
template <class X>
struct richardson_step : plain_pass {
  static constexpr const char* source = "iterative/kernel/richardson.hpp";
  static constexpr int batch = 2;
  using sums = f64;
  const X* z;
  const X* q;
  X* r;
  moving_iterate<X> x;

  INGOT_FN void begin(const control& run) { x.begin(run); }
  INGOT_FN pack<X, 4> fetch(i64 i) const {
    return {load<X>(x.from + i), load<X>(z + i), load<X>(r + i), load<X>(q + i)};
  }
  INGOT_FN void update(i64 i, pack<X, 4> in, sums& total) const {
    const X left = in.at[2] - in.at[3];
    store(x.to + i, in.at[0] + in.at[1]);
    store(r + i, left);
    total += square(left);
  }
  INGOT_FN void conclude(const control& run, sums total) const { run.record(libm::sqrt(total)); }
};

}  // namespace ingot::kernel::krylov
