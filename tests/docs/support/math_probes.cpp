#include "docs/support/probe.hpp"

namespace ingot_test::support {

probes math_probes() {
  // clang-format off
  return {
    CALL(add, x, y), CALL(subtract, x, y), CALL(multiply, x, y), CALL(divide, x, y), CALL(floor_divide, x, y),
    CALL(remainder, x, y), CALL(equal, x, y), CALL(not_equal, x, y), CALL(less, x, y), CALL(less_equal, x, y),
    CALL(greater, x, y), CALL(greater_equal, x, y), CALL(logical_and, x, y), CALL(logical_or, x, y),
    CALL(logical_xor, x, y), CALL(bitwise_and, x, y), CALL(bitwise_or, x, y), CALL(bitwise_xor, x, y),
    CALL(bitwise_left_shift, x, y), CALL(bitwise_right_shift, x, y), CALL(minimum, x, y), CALL(maximum, x, y),
    CALL(hypot, x, y), CALL(pow, x, y), CALL(atan2, x, y), CALL(fmod, x, y), CALL(ieee_remainder, x, y),
    CALL(remquo, x, y), CALL(fmax, x, y), CALL(fmin, x, y), CALL(fdim, x, y), CALL(copysign, x, y),
    CALL(isclose, x, y), CALL(negative, x), CALL(positive, x), CALL(abs, x), CALL(logical_not, x),
    CALL(bitwise_invert, x), CALL(real, x), CALL(imag, x), CALL(conj, x), CALL(sqrt, x), CALL(exp, x),
    CALL(log, x), CALL(erf, x), CALL(tanh, x), CALL(square, x), CALL(reciprocal, x), CALL(rsqrt, x),
    CALL(cbrt, x), CALL(sign, x), CALL(sin, x), CALL(cos, x), CALL(tan, x), CALL(asin, x), CALL(acos, x),
    CALL(atan, x), CALL(sincos, x), CALL(sinpi, x), CALL(cospi, x), CALL(tanpi, x), CALL(sinh, x),
    CALL(cosh, x), CALL(asinh, x), CALL(acosh, x), CALL(atanh, x), CALL(exp2, x), CALL(exp10, x),
    CALL(expm1, x), CALL(log2, x), CALL(log10, x), CALL(log1p, x), CALL(logb, x), CALL(erfc, x),
    CALL(erfinv, x), CALL(erfcinv, x), CALL(ndtr, x), CALL(ndtri, x), CALL(gamma, x), CALL(lgamma, x),
    CALL(j0, x), CALL(j1, x), CALL(y0, x), CALL(y1, x), CALL(ceil, x), CALL(floor, x), CALL(trunc, x),
    CALL(rint, x), CALL(nearbyint, x), CALL(round, x), CALL(round_away, x), CALL(modf, x), CALL(frexp, x),
    CALL(signbit, x), CALL(isnan, x), CALL(isinf, x), CALL(isfinite, x), CALL(angle, x), CALL(proj, x),
    CALL(sigmoid, x), CALL(relu, x), CALL(sigmoid_derivative, x), CALL(relu_derivative, x),
    CALL(tanh_derivative, x), CALL(binarize, x), CALL(where, mask, x, y), CALL(clip, x, y, y),
    CALL(fma, x, y, x), CALL(jn, 2, x), CALL(yn, 2, x), CALL(ldexp, x, 2),
    CALL(make_complex, x, y), CALL(polar, x, y), PROBE("allclose", ig::asarray(ig::allclose(x, y))),
  };
  // clang-format on
}

}  // namespace ingot_test::support
