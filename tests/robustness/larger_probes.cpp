#include "robustness/larger_probes.hpp"

namespace ingot_test::support {
namespace {

ig::array noise(const ig::dims& shape, ig::dtype type = ig::float64) {
  return ig::random::generator(1).normal(shape, type);
}

ig::array definite(std::int64_t order) {
  const ig::array a = noise({order, order});
  return a + ig::transpose(a) + static_cast<double>(order) * ig::eye(order);
}

ig::array photo() { return (ig::reshape(ig::arange(96 * 128 * 3), {96, 128, 3}) % 251).astype(ig::uint8); }

ig::sparse::matrix grid() { return ig::sparse::poisson({48, 48}); }
ig::array sources() { return ig::ones({grid().rows()}); }

ig::array replayed() {
  ig::array x = ig::eval(noise({64, 64}));
  auto step = ig::record([&] { x.assign(ig::tanh(ig::matmul(x, x)) - ig::mean(x)); });
  step.replay();
  return x;
}

}  // namespace

probes larger_probes() {
  // clang-format off
  return {
    CALL(sort, noise({100'000})), CALL(median, noise({100'000})), CALL(cumulative_sum, noise({100'000})),
    PART(top_k, values, noise({100'000}), 9), CALL(sum, noise({300, 500}), {.axis = 0}),
    CALL(einsum, "abc,cd,bde->ae", noise({20, 30, 40}), noise({40, 10}), noise({30, 10, 5})),
    CALL(fft::fft, noise({70'001})), CALL(signal::convolve, noise({20'000}), noise({900})),
    CALL(linalg::solve, definite(300), noise({300, 2})), CALL(linalg::cholesky, definite(300)),
    PART(linalg::qr, r, noise({4000, 16})), CALL(linalg::eigvalsh, definite(100)),
    CALL(linalg::svdvals, noise({150, 100})), CALL(linalg::inv, definite(12) + noise({500, 12, 12}) / 8),
    CALL(nn::conv2d, noise({2, 16, 20, 20}, ig::float32), noise({16, 16, 3, 3}, ig::float32)),
    PROBE("record", replayed()),
    PROBE("sparse::matmul", ig::matmul(ig::matmul(grid(), grid()), sources())),
    PROBE("sparse::amg", ig::sparse::amg(grid(), {.single_precision = false})(sources())),
    PART(sparse::factor, solve(sources()).x, grid()), PART(sparse::ic0, solve(sources()), grid()),
    PROBE("sparse::poisson_solver", ig::sparse::poisson_solver({96, 96}).solve(noise({96, 96})).x),
    CALL(image::resize, photo(), {40, 50}),
  };
  // clang-format on
}

}  // namespace ingot_test::support
