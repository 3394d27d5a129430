#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

DEVICE_SUITE(DenseRepeats);

TEST_P(DenseRepeats, BitForBit) {
  using solver = ig::array (*)(const ig::array&);
  const std::pair<const char*, solver> solvers[] = {
      {"solve", [](const ig::array& a) { return linalg::solve(a, ig::diagonal(a)(0)); }},
      {"inv", [](const ig::array& a) { return linalg::inv(a); }},
      {"cholesky", [](const ig::array& a) { return linalg::cholesky(a); }},
      {"ldl", [](const ig::array& a) { return linalg::ldl_factor(a).l(); }},
      {"qr", [](const ig::array& a) { return linalg::qr(a).q; }},
      {"eigh", [](const ig::array& a) { return linalg::eigh(a).eigenvectors; }},
      {"svd", [](const ig::array& a) { return linalg::svd(a).u; }},
      {"eig", [](const ig::array& a) { return linalg::eig(a).eigenvectors; }}};
  for (const auto& [count, n] : {std::pair{1, on_gpu() ? 1100 : 200}, {6, 136}}) {
    const ig::array half = gaussian(ig::float64, {count, n, n}, 1);
    const ig::array a = placed(half + adjoint(half) + n * ig::eye(n, ig::float64, ig::cpu), ig::float64);
    for (const auto& [name, run] : solvers) {
      const ig::array first = run(a).to(ig::cpu);
      for (int again = 0; again < 2; ++again)
        EXPECT_TRUE(ig::all(run(a).to(ig::cpu) == first).item<bool>()) << name << " " << n;
    }
  }
}

}  // namespace
}  // namespace ingot_test
