#include <set>

#include "core/module.hpp"
#include "iterative/linear_map.hpp"
#include "iterative/systems.hpp"
#include "parallel/step.hpp"

namespace ingot_test::krylov {
namespace {

using namespace std::complex_literals;

DEVICE_SUITE(KrylovMethods);

/// Each type costs a GPU some twenty compilations, so each gets a test of its own, of three methods at most.
void expect_solved(std::span<const named_method> methods, ig::dtype type, bool hermitian) {
  const auto a = drifting_grid(35, hermitian ? 0.02i : 0.3 + 0.1i, type);
  const ig::array b = noise({a.rows()}, type);
  const double rtol = ig::real_type(type) == ig::float32 ? 1e-4 : 1e-8;
  const sp::linear_operator factors = hermitian ? sp::ic0(a) : sp::ilu0(a);
  for (const auto& [name, solve] : methods) {
    SCOPED_TRACE(name);
    const auto [x, report] = solve(a, b, {});
    const auto [y, helped] = solve(a, b, {.preconditioner = factors});
    EXPECT_EQ(x.dtype(), type);
    EXPECT_LT(true_residual(a, x, b), 1.05 * rtol);
    EXPECT_LT(true_residual(a, y, b), 1.05 * rtol);
    EXPECT_LT(helped.iterations, report.iterations / 2);
    for (const auto& how : {report, helped}) {
      ASSERT_EQ(how.history.size(), how.iterations + 1U);
      EXPECT_NEAR(how.history.back(), how.residual, (rtol > 1e-6 ? 0.5 : 1e-3) * rtol * how.history[0]);
    }
  }
}

#define KRYLOV_IN_TYPE(Name, type)                                                              \
  TEST_P(KrylovMethods, SolveHermitian##Name) { expect_solved(hermitian_methods, type, true); } \
  TEST_P(KrylovMethods, SolveByGmres##Name) {                                                   \
    expect_solved(std::span(general_methods).subspan(1, 2), type, false);                       \
  }                                                                                             \
  TEST_P(KrylovMethods, SolveByBicgstabAndIdr##Name) {                                          \
    expect_solved(std::array{general_methods[0], general_methods[3]}, type, false);             \
  }

KRYLOV_IN_TYPE(Float32, ig::float32)
KRYLOV_IN_TYPE(Float64, ig::float64)
KRYLOV_IN_TYPE(Complex64, ig::complex64)
KRYLOV_IN_TYPE(Complex128, ig::complex128)

TEST_P(KrylovMethods, EndWithinAsManyStepsAsThereAreEigenvalues) {
  const auto a = sp::diags(ig::tile(ig::asarray({1.0, 2.0, 3.0, 5.0, 8.0}), {500}));
  const ig::array b = noise({a.rows()});
  for (const auto& [name, solve] : krylov_methods()) {
    // IDR(4) takes five products for each four dimensions.
    EXPECT_EQ(solve(a, b, {.rtol = 1e-10}).report.iterations, name == std::string_view("idr") ? 6 : 5)
        << name;
  }
}

TEST_P(KrylovMethods, MinresAndFullGmresHaveTheSameResiduals) {
  const auto a = sp::poisson({12, 12}) - sp::identity(144);
  const ig::array b = noise({144});
  const auto short_way = sp::minres(a, b).report.history;
  const auto long_way = sp::gmres(a, b, {.restart = 144}).report.history;
  for (int i = 0; i < 25; ++i) EXPECT_NEAR(short_way[i], long_way[i], 1e-8 * long_way[i]);
  EXPECT_TRUE(std::ranges::is_sorted(long_way, std::greater()));
  const auto [x, report] = sp::minres(a, b, {.preconditioner = sp::ic0(sp::poisson({12, 12}))});
  EXPECT_LT(true_residual(a, x, b), 1e-8);
}

TEST_P(KrylovMethods, GmresKeepsItsBasisOrthogonalOnAnIllConditionedMatrix) {
  const auto a = sp::diags(ig::exp(ig::linspace(0, -22, 80)));
  const auto [x, report] = sp::gmres(a, ig::ones({80}), {.rtol = 1e-5, .restart = 80});
  EXPECT_LE(report.iterations, 80);
}

TEST_P(KrylovMethods, GmresRestartsWhenToldTo) {
  // No residual falls until a cyclic shift has gone all the way round.
  const auto shift = sp::from_dense(ig::roll(ig::eye(60), {1}, 0));
  const ig::array b = ig::eye(60)(0);
  EXPECT_EQ(sp::gmres(shift, b, {.restart = 60}).report.iterations, 60);
  const auto report = sp::gmres(shift, b, {.restart = 10, .throw_on_failure = false}).report;
  EXPECT_EQ(report.reason, sp::stop_reason::stagnation);
  EXPECT_EQ(report.iterations, 10);
}

TEST_P(KrylovMethods, MoreShadowsBringIdrNearerToFullGmres) {
  const auto a = drifting_grid(30, 1.5);
  const ig::array b = noise({900});
  const int least = sp::gmres(a, b, {.restart = 900}).report.iterations;
  const int one = sp::idr(a, b, {.shadows = 1}).report.iterations;
  const int eight = sp::idr(a, b, {.shadows = 8}).report.iterations;
  EXPECT_LE(least, eight);
  EXPECT_LT(eight, one);
  EXPECT_LT(eight, 1.5 * least);
}

TEST_P(KrylovMethods, FlexibleOnesTakeAnInnerIteration) {
  const auto a = sp::poisson({30, 30});
  const ig::array b = noise({900});
  const sp::linear_operator inner(
      a.shape(), [&](const ig::array& r) { return sp::cg(a, r, {.rtol = 0.1}).x; }, {.linear = false});
  for (const auto solve : {sp::fcg, sp::fgmres, sp::richardson}) {
    const auto [x, report] = solve(a, b, {.preconditioner = inner});
    EXPECT_LT(true_residual(a, x, b), 1e-8);
    EXPECT_LE(report.iterations, 10);
  }
  for (const auto solve : {sp::cg, sp::minres, sp::gmres, sp::bicgstab, sp::idr}) {
    EXPECT_FAILS(value, "not linear", solve(a, b, {.preconditioner = inner}));
  }
}

TEST_P(KrylovMethods, FlexibleCgTakesAnUnsymmetricPreconditioner) {
  const auto a = sp::poisson({10, 10});
  const auto lower = sp::tril(a);
  const sp::linear_operator forward(
      a.shape(), [&](const ig::array& r) { return sp::solve_triangular(lower, r); }, {.hermitian = false});
  const ig::array b = noise({100});
  EXPECT_LT(true_residual(a, sp::fcg(a, b, {.preconditioner = forward}).x, b), 1e-8);
  EXPECT_FAILS(value, "not symmetric", sp::cg(a, b, {.preconditioner = forward}));
  EXPECT_FAILS(value, "not symmetric", sp::minres(a, b, {.preconditioner = lower}));
  EXPECT_FAILS(value, "not symmetric", sp::cg(a, b, {.preconditioner = sp::to_dense(lower)}));
}

TEST_P(KrylovMethods, RichardsonCutsTheResidualByItsSpectralRadius) {
  const auto a = sp::identity(2000) * 0.75;
  const auto [x, report] = sp::richardson(a, ig::ones({2000}));
  EXPECT_EQ(report.iterations, 14);
  EXPECT_NEAR(report.relative_residual, std::pow(0.25, 14), 1e-15);
  const auto wild = sp::richardson(a * 4, ig::ones({2000}), {.throw_on_failure = false});
  EXPECT_EQ(wild.report.reason, sp::stop_reason::divergence);
  EXPECT_EQ(wild.report.relative_residual, 1);
}

TEST_P(KrylovMethods, CgReadsASinglePrecisionPreconditionerWithNoCopy) {
  const auto a = sp::poisson({40, 40});
  const ig::array b = noise({1600});
  struct rough_map final : ig::detail::iterative::linear_map {
    explicit rough_map(bool stores)
        : linear_map(1600, 1600, ig::float64, ig::default_device()), stores(stores) {}
    ig::array apply(const ig::array& x) const override {
      ig::array wide = ig::eval(x.astype(ig::float32)).astype(ig::float64);
      return stores ? ig::eval(wide) : wide;
    }
    bool stores;
  };
  const auto solve = [&](bool stores) {
    const work_meter meter;
    const sp::linear_operator rough(std::make_shared<rough_map>(stores));
    auto solution = sp::cg(a, b, {.preconditioner = rough, .monitor = [](auto) { return true; }});
    return std::pair(solution, meter.launches());
  };
  const auto [stored, more] = solve(true);
  const auto [fused, fewer] = solve(false);
  EXPECT_TRUE(matches(fused.x, stored.x));
  EXPECT_LE(fewer, more - fused.report.iterations);
}

TEST_P(KrylovMethods, CgTakesFourLaunchesAndSixVectors) {
  const auto a = sp::poisson({200, 200});
  const ig::array b = noise({a.rows()});
  sp::cg(a, b, {.rtol = 0.1});
  const work_meter meter;
  const int iterations = sp::cg(a, b).report.iterations;
  EXPECT_LE(meter.launches(), 4 * iterations + 100);
  EXPECT_LE(meter.peak_bytes(), 6 * 8 * a.rows());
}

TEST_P(KrylovMethods, SumOverMoreTilesThanRunAtOnce) {
  const std::int64_t n = 700'001;
  const ig::array entries = ig::linspace(1, 2, n);
  const auto [x, report] = sp::cg(sp::diags(entries), ig::ones({n}));
  EXPECT_LE(report.iterations, 11);
  EXPECT_NEAR(report.history.back(), report.residual, 1e-4 * report.residual);
  EXPECT_LT(distance(x, 1 / entries), 2e-8);
}

TEST(KrylovSource, KernelsCompileForTheGpu) {
  namespace detail = ig::detail;
  if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr) GTEST_SKIP() << "no CUDA module";
  static std::set<std::string> entries;
  const ig::device_scope on_cpu(ig::cpu);
  detail::observe_loops([](const detail::kernel_source& source) {
    if (source.instance.find("iterative/kernel") != std::string_view::npos) entries.emplace(source.instance);
  });
  const auto a = sp::poisson({5, 5}, ig::complex64);
  const sp::krylov_options options{.preconditioner = sp::block_jacobi(a, 2)};
  for (const auto& method : krylov_methods()) method.solve(a, noise({25}), options);
  sp::richardson(a, noise({25}), options);
  detail::observe_loops(nullptr);
  EXPECT_GE(entries.size(), 24U);
  entries.insert(detail::entry_point("iterative/kernel/product.hpp",
                                     "spmv::slice_product<f32, f32, krylov::product_and_inner<f32>>"));
  entries.insert(
      detail::entry_point("iterative/kernel/cg.hpp", "loop<krylov::sweep<krylov::cg_weigh<f64, f32>>>"));
  auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
  for (const std::string& entry : entries) {
    EXPECT_TRUE(backend.compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace ingot_test::krylov
