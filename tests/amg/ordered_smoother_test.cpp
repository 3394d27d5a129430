#include <set>

#include "amg/classical_systems.hpp"
#include "amg/colouring.hpp"
#include "fusion/backend.hpp"
#include "iterative/linear_map.hpp"
#include "parallel/step.hpp"
#include "support/test.hpp"

namespace ingot_test::classical {
namespace {

namespace sp = ig::sparse;
namespace amg = ig::detail::amg;
using enum sp::smoother;

DEVICE_SUITE(OrderedSmoother);

constexpr sp::smoother smoothers[] = {cf_jacobi, block_jacobi, gauss_seidel, symmetric_gauss_seidel};

sp::amg_options with(sp::smoother kind, sp::coarsening method = sp::coarsening::pmis) {
  return {.coarsening = method, .block_size = kind == block_jacobi ? 3 : 1, .smoother = kind};
}

ig::array one_cycle(const sp::amg& levels, const ig::array& b) { return ig::eval(levels.map()->apply(b)); }

/// Hermitian, with the spectrum of `a`.
sp::matrix with_phases(const sp::matrix& a) {
  const ig::array phases = ig::exp(ig::arange(a.rows(), ig::float64) * std::complex<double>(0, 1e-3));
  const sp::matrix turned = sp::scale(a, {phases, ig::conj(phases)});
  return (turned + sp::adjoint(turned)) / 2;
}

TEST_P(OrderedSmoother, NeighboursDifferInColourWhicheverHoldsTheEntry) {
  rows clique(150);
  for (int i = 0; i < 150; ++i) {
    for (int j = 0; j <= i; ++j) clique[i][j] = 1;
  }
  for (const auto& [a, most] : {std::pair{poisson(30), 5}, {random_graph(900, false), 10}, {clique, 150}}) {
    const auto colours = amg::colouring(csr_of(a)).to_vector<int>();
    EXPECT_EQ(std::ranges::min(colours), 0);
    EXPECT_LT(std::ranges::max(colours), most);
    for (int i = 0; i < std::ssize(a); ++i) {
      for (const auto& entry : a[i]) ASSERT_TRUE(entry.first == i || colours[i] != colours[entry.first]);
    }
    const ig::device_scope on_cpu(ig::cpu);
    EXPECT_EQ(amg::colouring(csr_of(a)).to_vector<int>(), colours);
  }
}

TEST_P(OrderedSmoother, GaussSeidelIsASequentialSweepByColour) {
  // So dominant that there is no coarse level, and a cycle is the smoother alone.
  rows a = random_graph(300, false);
  for (int i = 0; i < 300; ++i) a[i][i] *= 10;
  const auto colours = amg::colouring(csr_of(a)).to_vector<int>();
  for (const sp::smoother kind : {gauss_seidel, symmetric_gauss_seidel}) {
    std::vector<int> order(300);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int i) { return colours[i]; });
    std::vector<double> x(300);
    for (int pass = 0; pass < (kind == gauss_seidel ? 2 : 4); ++pass, std::ranges::reverse(order)) {
      for (const int i : order) {
        double left = 1;
        for (const auto& [j, value] : a[i]) left -= value * x[j];
        x[i] += 1.25 * left / a[i][i];
      }
    }
    const sp::amg levels(
        matrix_of(a),
        {.coarsening = sp::coarsening::pmis, .smoother = kind, .weight = 1.25, .single_precision = false});
    const auto actual = one_cycle(levels, ig::ones({300}, ig::float64)).to_vector<double>();
    for (int i = 0; i < 300; ++i) ASSERT_NEAR(actual[i], x[i], 1e-15);
  }
}

TEST_P(OrderedSmoother, BlockJacobiSolvesItsBlocksAndAShortLastOne) {
  rows a(302);
  for (int i = 0; i < 302; ++i) {
    for (int j = i / 3 * 3; j < std::min(i / 3 * 3 + 3, 302); ++j) a[i][j] = i == j ? 5 : 1 + i % 2;
  }
  EXPECT_EQ(iterations(matrix_of(a), {.coarsening = sp::coarsening::pmis,
                                      .block_size = 3,
                                      .smoother = block_jacobi,
                                      .single_precision = false}),
            1);
}

TEST_P(OrderedSmoother, CfJacobiEndsOnFinePointsAndSoSolvesAChainInOneCycle) {
  const sp::amg_options options{
      .coarsening = sp::coarsening::ruge_stuben, .smoother = cf_jacobi, .single_precision = false};
  EXPECT_EQ(iterations(sp::poisson({1023}), options), 1);
}

TEST_P(OrderedSmoother, CyclesAreSymmetricAndDistinct) {
  const sp::matrix a = matrix_of(jumps(25));
  const ig::array u = ig::cos(ig::arange(625, ig::float64));
  const ig::array v = ig::cos(3 * ig::arange(625, ig::float64));
  std::set<float> distinct;
  for (const sp::smoother kind : smoothers) {
    for (const std::optional<double> weight : {std::optional<double>(), std::optional(0.5)}) {
      sp::amg_options options = with(kind);
      options.weight = weight;
      options.single_precision = false;
      const sp::amg levels(a, options);
      const auto one_way = ig::sum(u * one_cycle(levels, v)).item<double>();
      EXPECT_NEAR(ig::sum(v * one_cycle(levels, u)).item<double>(), one_way, 1e-10);
      distinct.insert(static_cast<float>(one_way));
    }
  }
  EXPECT_EQ(distinct.size(), 8U);
}

TEST_P(OrderedSmoother, EachConvergesWithItsDefaultWeight) {
  for (const rows& host : {poisson(47), anisotropic(47), jumps(47), convection(47)}) {
    const sp::matrix a = matrix_of(host);
    for (const sp::smoother kind : smoothers) {
      EXPECT_LE(iterations(a, with(kind)), 18) << int(kind);
      const sp::amg levels(a, with(kind));
      ig::array left = ig::ones({a.rows()}, ig::float64);
      for (int i = 0; i < 30; ++i) left = ig::eval(left - ig::matmul(a, one_cycle(levels, left)));
      EXPECT_LT(ig::sum(left * left).item<double>(), 1e-6) << int(kind);
    }
  }
}

TEST_P(OrderedSmoother, ComplexMatricesThroughAggregation) {
  const sp::matrix a = with_phases(sp::poisson({24, 24}));
  for (const sp::smoother kind : {block_jacobi, gauss_seidel}) {
    for (const bool single : {true, false}) {
      sp::amg_options options = with(kind, sp::coarsening::smoothed_aggregation);
      options.single_precision = single;
      EXPECT_LE(iterations(a, options), 25) << int(kind);
    }
  }
}

TEST(ClassicalSource, KernelsCompile) {
  namespace detail = ig::detail;
  auto* backend =
      static_cast<detail::fusion_backend*>(detail::try_load_module(detail::module_id::fusion_cuda));
  if (backend == nullptr) GTEST_SKIP() << "there is no run-time compiler";
  static std::set<std::string> loops;
  const ig::device_scope on_cpu(ig::cpu);
  detail::observe_loops([](const detail::kernel_source& source) {
    if (source.instance.find("kernel::classical::") != std::string_view::npos) loops.emplace(source.instance);
  });
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const sp::amg levels(sp::poisson({12, 12}, type), {.coarsening = sp::coarsening::falgout,
                                                       .aggressive_levels = 1,
                                                       .smoother = gauss_seidel,
                                                       .coarse_size = 4,
                                                       .single_precision = type == ig::float32});
    one_cycle(levels, ig::ones({144}, type));
    iterations(sp::poisson({16, 16}, type), with(cf_jacobi));
  }
  iterations(with_phases(sp::poisson({16, 16})), with(gauss_seidel, sp::coarsening::aggregation));
  detail::observe_loops(nullptr);
  EXPECT_GE(loops.size(), 15U);
  for (const std::string& loop : loops) {
    EXPECT_EQ(backend->compile({"#include \"parallel/kernel/loop.hpp\"", loop}, 90).substr(1, 3), "ELF")
        << loop;
  }
}

}  // namespace
}  // namespace ingot_test::classical
