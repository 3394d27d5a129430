#include <set>

#include "direct/systems.hpp"
#include "parallel/step.hpp"

namespace ingot_test {
namespace {

namespace sparse = ig::sparse;
using ig::array;
using sparse::method;

DEVICE_SUITE(SparseSolve);

TEST_P(SparseSolve, PicksTheMethodThatSuitsTheMatrix) {
  const std::pair<system_kind, method> cases[] = {{system_kind::definite, method::cholesky},
                                                  {system_kind::indefinite, method::ldl},
                                                  {system_kind::complex_symmetric, method::ldl},
                                                  {system_kind::general, method::lu},
                                                  {system_kind::weak_diagonal, method::lu}};
  for (const ig::dtype type : sparse_types) {
    for (const auto& [kind, expected] : cases) {
      SCOPED_TRACE(testing::Message() << type << ", kind " << static_cast<int>(kind));
      const auto a = system_of(kind, type, 150);
      const array b = normals({150, 3}, type);
      const auto [x, report] = sparse::solve(a, b);
      EXPECT_EQ(x.dtype(), type);
      EXPECT_EQ(x.device(), a.device());
      EXPECT_LE(errors_of(a, x, b).normwise, backward_limit(type));
      EXPECT_EQ(report.method, expected);
      EXPECT_EQ(report.device, a.device());
      EXPECT_GE(report.fill, 1);
      EXPECT_EQ(report.backward_errors.size(), 3U);
    }
  }
}

TEST_P(SparseSolve, EveryMethodAndOrderingSolves) {
  using sparse::ordering;
  const auto a = sparse::poisson({9, 11});
  const array b = normals({99}, ig::float64);
  const array expected = ig::linalg::solve(sparse::to_dense(a), b);
  for (const method how : {method::lu, method::cholesky, method::ldl, method::qr}) {
    EXPECT_EQ(sparse::method_named(to_string(how)), how);
    std::map<ordering, std::int64_t> entries;
    for (const sparse::ordering_options& order :
         std::vector<sparse::ordering_options>{{ordering::natural},
                                               {ordering::amd},
                                               {ordering::dissection},
                                               {ordering::rcm},
                                               {ordering::geometric, {9, 11}},
                                               {ordering::given, {}, ig::arange(99) * 7 % 99}}) {
      SCOPED_TRACE(testing::Message() << to_string(how) << ", " << to_string(order.method));
      const auto [x, report] = sparse::solve(a, b, {.method = how, .ordering = order});
      EXPECT_LT(distance(x, expected), 1e-13);
      EXPECT_EQ(report.method, how);
      EXPECT_EQ(report.ordering, order.method);
      entries[order.method] = report.factor_entries;
    }
    EXPECT_LT(entries[ordering::amd], entries[ordering::given]) << to_string(how);
  }
  EXPECT_FAILS(value, "cholesky", sparse::method_named("gauss"));
}

TEST_P(SparseSolve, LargeSystemsOfEachKind) {
  for (const ig::dtype type : sparse_types) {
    const auto grid = sparse::poisson({150, 150}, type);
    const array b = normals({grid.rows()}, type);
    const auto uneven =
        grid.with_values(grid.values() + 0.05 * normals({grid.nnz()}, type) + (grid.values() == 4));
    for (const auto& a : {grid, uneven})
      EXPECT_LE(errors_of(a, sparse::solve(a, b).x, b).normwise, backward_limit(type)) << type;
  }
}

TEST_P(SparseSolve, AZeroDiagonalNeedsPivots) {
  for (const method how : {method::automatic, method::lu, method::ldl, method::qr}) {
    const auto [x, report] =
        sparse::solve(small_matrix(2, {0, 1, 1, 0}), ig::asarray({2.0, 3.0}), {.method = how});
    EXPECT_TRUE(holds(x, {3, 2}, {.epsilons = 4})) << to_string(how);
  }
}

TEST_P(SparseSolve, APositiveDiagonalDoesNotMakeAMatrixDefinite) {
  const auto a = small_matrix(2, {1, 2, 2, 1});
  const auto [x, report] = sparse::solve(a, ig::asarray({5.0, 4.0}));
  EXPECT_TRUE(holds(x, {1, 2}, {.epsilons = 4}));
  EXPECT_EQ(report.method, method::ldl);
  EXPECT_TRUE(has_note(report, "not positive"));
  EXPECT_FAILS(singular, "not positive definite", sparse::factor(a, {.method = method::cholesky}));
  EXPECT_FAILS(singular, "not positive definite",
               sparse::factor(a, {.method = method::cholesky, .mixed_precision = true}));
}

TEST_P(SparseSolve, TheReportedErrorsAreTheTrueOnes) {
  const auto a = system_of(system_kind::general, ig::complex128, 80);
  const array b = normals({80, 2}, ig::complex128);
  const auto [x, report] = sparse::solve(a, b, {.rtol = 1e-3, .mixed_precision = true});
  EXPECT_EQ(report.refinement_steps, 0);
  for (int side = 0; side < 2; ++side) {
    const true_errors truth = errors_of(a, x(ig::slice(), side), b(ig::slice(), side));
    EXPECT_GT(truth.normwise, 1e-10);
    EXPECT_NEAR(report.backward_errors[side] / truth.normwise, 1, 1e-5);
    EXPECT_NEAR(report.componentwise_errors[side] / truth.componentwise, 1, 1e-5);
  }
  EXPECT_EQ(report.backward_error, std::ranges::max(report.backward_errors));
}

TEST_P(SparseSolve, RightSidesOfAnyTypeAndLayout) {
  const auto a = system_of(system_kind::general, ig::float32, 40);
  const sparse::factorization factors = sparse::factor(a);
  for (const ig::dtype type :
       {ig::int8, ig::int64, ig::float16, ig::float64, ig::complex64, ig::complex128}) {
    const array b =
        ig::flip(ig::transpose((9 * normals({6, 40}, type == ig::int8 ? ig::float32 : type)).astype(type)))(
            ig::slice(), ig::slice(0, 6, 2));
    const ig::dtype promoted = ig::result_type(ig::float32, type);
    for (const auto& [x, report] : {factors.solve(b), sparse::solve(a, b)}) {
      EXPECT_EQ(x.dtype(), promoted);
      EXPECT_EQ(report.backward_errors.size(), 3U);
      EXPECT_LE(errors_of(a, x, b).normwise, backward_limit(promoted)) << type;
    }
  }
  const array b = normals({40}, ig::float32);
  EXPECT_LE(errors_of(a, sparse::solve(with_wide_indices(a), b).x, b).normwise, 5e-6);
  EXPECT_TRUE(matches(factors.solve(0 * b).x, ig::zeros_like(b)));
}

TEST_P(SparseSolve, EmptySystems) {
  const auto nothing = [](std::int64_t rows, std::int64_t cols) { return upload({ig::float64, rows, cols}); };
  EXPECT_EQ(sparse::solve(nothing(0, 0), ig::zeros({0, 4})).x.shape(), (ig::dims{0, 4}));
  EXPECT_EQ(sparse::solve(nothing(3, 0), ig::ones({3})).x.shape(), (ig::dims{0}));
  EXPECT_TRUE(holds(sparse::solve(nothing(0, 2), ig::ones({0})).x, {0, 0}));
  EXPECT_TRUE(holds(sparse::solve(nothing(2, 2), ig::zeros({2})).x, {0, 0}));
  EXPECT_FAILS(singular, "rank 0", sparse::solve(nothing(2, 2), ig::ones({2})));
  for (const method how : {method::automatic, method::qr})
    EXPECT_EQ(sparse::solve(sparse::poisson({5}), ig::ones({5, 0}), {.method = how}).x.shape(),
              (ig::dims{5, 0}));
  const auto empty = sparse::factor(nothing(0, 0));
  EXPECT_TRUE(holds(empty.det(), {1}));
  EXPECT_EQ(empty.factors().l.rows(), 0);
  EXPECT_TRUE(holds(sparse::factor(nothing(2, 2)).det(), {0}));
}

TEST_P(SparseSolve, BadInputIsAClearError) {
  const auto a = small_matrix(2, {2, 1, 0, 3});
  const array b = ig::ones({2});
  for (const double bad : {quiet_nan, infinity}) {
    EXPECT_FAILS(value, "matrix holds an infinity or a NaN",
                 sparse::solve(small_matrix(2, {1, bad, 0, 1}), b));
    for (const method how : {method::lu, method::qr})
      EXPECT_FAILS(value, "right side 0 holds", sparse::solve(a, ig::asarray({1.0, bad}), {.method = how}));
  }
  EXPECT_FAILS(shape, "(3,)", sparse::solve(a, ig::ones({3})));
  EXPECT_FAILS(shape, "2 x 2", sparse::solve(a, ig::ones({2, 2, 2})));
  EXPECT_FAILS(shape, "square", sparse::solve(small_matrix(1, {1, 2}), b, {.method = method::lu}));
  EXPECT_FAILS(value, "Hermitian", sparse::solve(a, b, {.method = method::cholesky}));
  EXPECT_FAILS(value, "symmetric", sparse::solve(a, b, {.pivoting = sparse::pivoting::rook}));
  EXPECT_FAILS(value, "partial",
               sparse::solve(a, b, {.method = method::ldl, .pivoting = sparse::pivoting::partial}));
  EXPECT_FAILS(value, "qr takes no", sparse::solve(a, b, {.method = method::qr, .mixed_precision = true}));
  EXPECT_FAILS(value, "rtol", sparse::solve(a, b, {.rtol = quiet_nan}));
  EXPECT_FAILS(value, "pivot_threshold", sparse::solve(a, b, {.pivot_threshold = 2}));
  EXPECT_FAILS(value, "steps", sparse::solve(a, b, {.refinement = {.steps = -1}}));
  EXPECT_FAILS(size, "limit", sparse::solve(upload({ig::float64, 2, wide_cols}), b));
  EXPECT_FAILS(value, "handle", sparse::factorization().solve(b));
  EXPECT_FAILS(value, "handle", sparse::analysis().factor(a));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", sparse::solve(a, b.to(ig::cpu)));
  }
}

TEST_P(SparseSolve, ItCannotBeRecorded) {
  const auto factors = sparse::factor(sparse::poisson({4}));
  const array b = ig::eval(ig::ones({4}));
  EXPECT_FAILS(value, "host", ig::record([&] { factors.solve(b); }));
}

TEST_P(SparseSolve, ProgressNamesEachPhase) {
  std::vector<std::string> phases;
  sparse::solve(
      sparse::poisson({20, 20}), normals({400}, ig::float64),
      {.mixed_precision = true, .progress = [&](std::string_view phase) { phases.emplace_back(phase); }});
  EXPECT_EQ(phases, (std::vector<std::string>{"analyze", "order", "analyze", "factor", "solve", "refine"}));
}

TEST(SparseSolveSource, KernelsCompile) {
  namespace detail = ig::detail;
  auto* compiler =
      static_cast<detail::fusion_backend*>(detail::try_load_module(detail::module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "the fusion-cuda module is not built";
  static std::set<std::string> entries;
  const ig::device_scope on_cpu(ig::cpu);
  detail::observe_loops([](const detail::kernel_source& source) {
    if (source.instance.find("direct/") != std::string_view::npos) entries.emplace(source.instance);
  });
  for (const ig::dtype type : {ig::float64, ig::complex64})
    sparse::solve(system_of(system_kind::general, type, 9), ig::ones({9}, type), {.scale = true});
  detail::observe_loops(nullptr);
  EXPECT_EQ(entries.size(), 6U);
  for (const std::string& entry : entries)
    EXPECT_TRUE(
        compiler->compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
}

}  // namespace
}  // namespace ingot_test
