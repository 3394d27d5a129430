#pragma once

#include "fusion/kernel/base.hpp"

namespace ingot::kernel::hopper {

/// The epilogue's functions for results that are rounded to 16 bits. They have a relative error of a few
/// millionths, a third of the instructions of those for float32, and no branch.
struct short_math {
  static INGOT_FN f32 maximum(f32 x, f32 y) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
  }

  static INGOT_FN f32 minimum(f32 x, f32 y) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
  }

  static INGOT_FN f32 sigmoid(f32 x) {
    const f32 small = decay(fabsf(x));
    const f32 upper = reciprocal(1 + small);
    return x < 0 ? small * upper : upper;
  }

  /// The polynomial is a fit to erfc(x) exp(x^2), within 1e-6 of it from 0 to where erfc underflows.
  static INGOT_FN f32 erfc(f32 x) {
    constexpr f32 factors[] = {0.0943480754F, -0.358615951F, 0.3577408F,  0.0555370573F,
                               0.278889894F,  0.284184329F,  0.287915247F};
    const f32 t = reciprocal(fmaf(fabsf(x), 0.51F, 1));
    f32 sum = factors[0];
    INGOT_UNROLL
    for (int i = 1; i < 7; ++i) sum = fmaf(sum, t, factors[i]);
    const f32 tail = sum * t * decay(x * x);
    return x < 0 ? 2 - tail : tail;
  }

 private:
  static INGOT_FN f32 reciprocal(f32 x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }

  /// exp(-x), as a square so that subnormal results are kept.
  static INGOT_FN f32 decay(f32 x) {
    f32 root;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x * -0.72134752F));
    return root * root;
  }
};

}  // namespace ingot::kernel::hopper
