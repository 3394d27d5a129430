#include "bench/sweep/calls.hpp"

namespace bench::sweep {
namespace {

ig::random::generator& rng() {
  static ig::random::generator source(1);
  return source;
}

#define DRAW(function, ...) NAMED("random::generator::" #function, rng().function(__VA_ARGS__))
#define ALONG(function)                                        \
  NAMED(#function " (rows)", ig::function(x[0], {.axis = 1})), \
      NAMED(#function " (columns)", ig::function(x[0], {.axis = 0}))

// clang-format off
const calls making{
  CALL(zeros, x[0].shape(), type), CALL(ones, x[0].shape(), type), CALL(full, x[0].shape(), 2, type),
  UNARY(zeros_like), UNARY(ones_like), CALL(full_like, x[0], 2), CALL(arange, x[0].size(), type),
  CALL(linspace, 0, 1, x[0].size(), {.dtype = type}), CALL(eye, x[0].shape(0), x[0].shape(1), type),
  NAMED("meshgrid", ig::meshgrid({x[0], x[1]})[0].copy()), VIEW(reshape, x[0], {-1}), VIEW(transpose, x[0]),
  VIEW(flip, x[0]), VIEW(diagonal, x[0]), VIEW(permute_dims, x[0], {0, 2, 3, 1}), VIEW(moveaxis, x[0], 3, 0),
  VIEW(broadcast_to, x[0], x[1].shape()), VIEW(sliding_window_view, x[0], 3), UNARY(tril), UNARY(triu),
  UNARY(diff), CALL(concat, {x[0], x[1]}, 1), CALL(stack, {x[0], x[1]}), CALL(tile, x[0], {1, 2}),
  CALL(roll, x[0], 5, 1), CALL(pad, x[0], 2), INTO(copy_to, x[1], x[0]),
};

const calls math{
  BINARY(add), BINARY(subtract), BINARY(multiply), BINARY(divide), BINARY(floor_divide), BINARY(remainder),
  BINARY(equal), BINARY(not_equal), BINARY(less), BINARY(less_equal), BINARY(greater), BINARY(greater_equal),
  BINARY(logical_and), BINARY(logical_or), BINARY(logical_xor), BINARY(bitwise_and), BINARY(bitwise_or),
  BINARY(bitwise_xor), BINARY(bitwise_left_shift), BINARY(bitwise_right_shift), BINARY(minimum),
  BINARY(maximum), BINARY(hypot), BINARY(pow), BINARY(atan2), BINARY(fmod), BINARY(fmax), BINARY(fmin),
  BINARY(fdim), BINARY(copysign), BINARY(isclose), BINARY(ldexp), BINARY(make_complex), BINARY(polar),
  UNARY(negative), UNARY(abs), UNARY(logical_not), UNARY(bitwise_invert), VIEW(real, x[0]), VIEW(imag, x[0]),
  UNARY(conj), UNARY(angle), UNARY(sqrt), UNARY(exp), UNARY(log), UNARY(erf), UNARY(tanh), UNARY(square),
  UNARY(reciprocal), UNARY(rsqrt), UNARY(cbrt), UNARY(sign), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin),
  UNARY(acos), UNARY(atan), UNARY(sincos), UNARY(sinpi), UNARY(cospi), UNARY(tanpi), UNARY(sinh), UNARY(cosh),
  UNARY(asinh), UNARY(acosh), UNARY(atanh), UNARY(exp2), UNARY(exp10), UNARY(expm1), UNARY(log2),
  UNARY(log10), UNARY(log1p), UNARY(erfc), UNARY(erfinv), UNARY(erfcinv), UNARY(ndtr), UNARY(ndtri),
  UNARY(gamma), UNARY(lgamma), UNARY(j0), UNARY(j1), UNARY(y0), UNARY(y1), UNARY(ceil), UNARY(floor),
  UNARY(trunc), UNARY(rint), CALL(round, x[0], 2), UNARY(modf), UNARY(frexp), UNARY(signbit), UNARY(isnan),
  UNARY(isinf), UNARY(isfinite), UNARY(sigmoid), UNARY(relu), CALL(where, x[0], x[1], x[2]),
  CALL(clip, x[0], 0.25, 0.75), CALL(fma, x[0], x[1], x[2]), CALL(jn, 3, x[0]), CALL(yn, 3, x[0]),
  UNARY(binarize), BINARY(ieee_remainder), BINARY(remquo), UNARY(logb), UNARY(proj), UNARY(round_away),
  UNARY(relu_derivative), UNARY(sigmoid_derivative), UNARY(tanh_derivative),
  NAMED("allclose", ig::asarray(ig::allclose(x[0], x[1]), ig::boolean, ig::cpu)),
};

const calls algorithms{
  UNARY(sum), UNARY(prod), UNARY(mean), UNARY(var), UNARY(std), UNARY(min), UNARY(max), UNARY(argmin),
  UNARY(argmax), UNARY(nanmin), UNARY(nanmax), UNARY(nansum), UNARY(any), UNARY(all), UNARY(count_nonzero),
  ALONG(sum), ALONG(max), ALONG(argmax), ALONG(var), ALONG(median), ALONG(cumulative_sum), ALONG(sort),
  ALONG(argsort), UNARY(cumulative_sum), CALL(cumulative_prod, x[0], {.axis = 1}),
  CALL(cumulative_min, x[0], {.axis = 1}), CALL(cumulative_max, x[0], {.axis = 1}), UNARY(sort),
  UNARY(argsort), UNARY(median), CALL(quantile, x[0], 0.25), UNARY(nonzero), UNARY(flatnonzero),
  UNARY(unique), PART(unique_counts, values, x[0]), PART(unique_inverse, values, x[0]),
  PART(unique_all, values, x[0]), UNARY(unique_consecutive), PART(unique_consecutive_counts, values, x[0]),
  UNARY(bincount), PART(histogram, counts, x[0], 100, {.range = {{0, 1}}}), BINARY(union1d),
  BINARY(intersect1d), BINARY(setdiff1d), BINARY(setxor1d), BINARY(isin), BINARY(copy_if), BINARY(take),
  CALL(take_along_axis, x[0], x[1], {.axis = 1}), INTO(put, x[2], x[0], x[1]),
  INTO(put_along_axis, x[2], x[0], x[1], {.axis = 1}), INTO(scatter_add, x[2], x[0], x[1]),
  INTO(scatter_add_along_axis, x[2], x[0], x[1], {.axis = 1}), PART(reduce_by_key, values, x[0], x[1]),
  PART(sort_by_key, values, x[0], x[1]), PART(top_k, values, x[0], 10),
  PART(stable_partition, values, x[0], x[1]), CALL(count, x[0], 3), BINARY(searchsorted), BINARY(merge),
  CALL(find, x[0], x[0](-1)), CALL(find_if, x[0], x[0] > 0.9),
};

const calls draws{
  DRAW(uniform, x[0].shape(), type), DRAW(normal, x[0].shape(), type),
  DRAW(lognormal, 0, 1, x[0].shape(), type), DRAW(exponential, 1, x[0].shape(), type),
  DRAW(integers, 0, 1000, x[0].shape()), DRAW(bernoulli, x[0]), DRAW(poisson, x[0]), DRAW(permutation, x[0]),
  DRAW(choice, x[0], x[0].shape()), DRAW(bits, x[0].shape()),
  NAMED("random::sobol::normal", ig::random::sobol(16, {.offset = 1}).normal(x[0].size(), type)),
};
// clang-format on

}  // namespace
}  // namespace bench::sweep
