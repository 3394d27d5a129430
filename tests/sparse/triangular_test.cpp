#include "parallel/step.hpp"
#include "sparse/kernel/triangular_teams.hpp"
#include "sparse/product_model.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;

DEVICE_SUITE(SparseTriangular);

constexpr tolerance rounding{.epsilons = 64, .floor = 4};

host_matrix triangle_of(host_matrix a, const sp::solve_triangular_options& options) {
  std::erase_if(a.entries, [&](const auto& entry) {
    const auto [row, column] = entry.first;
    return options.upper ? column < row : column > row;
  });
  for (std::int64_t i = 0; i < a.rows && options.unit_diagonal; ++i) a.entries[{i, i}] = 1;
  return a;
}

/// Solves for a right side made from a known answer.
void expect_solves(const sp::matrix& a, const host_matrix& model, const sp::solve_triangular_options& options,
                   const host_array& x) {
  const host_array b = times(triangle_of(model, options), x);
  EXPECT_TRUE(matches(sp::solve_triangular(a, upload(b), options), converted(x, b.type), rounding))
      << ig::to_string(b.type) << " upper " << options.upper << " unit " << options.unit_diagonal;
}

TEST_P(SparseTriangular, EitherTriangleOfAFullPattern) {
  for (const ig::dtype type : sparse_types) {
    const host_matrix model =
        random_matrix(type, 900, 900, {.per_row = 3, .long_rows = 4, .long_length = 700, .dominant = true});
    const sp::matrix a = upload(model);
    for (const bool upper : {false, true}) {
      expect_solves(a, model, {.upper = upper}, sample(type, {900}, 1, domain::small));
      expect_solves(a, model, {.upper = upper}, sample(type, {900, 5}, 2, domain::small));
    }
  }
}

TEST_P(SparseTriangular, AUnitDiagonalNeedNotBeStored) {
  const host_matrix model = random_matrix(ig::float64, 60, 60, {.per_row = 2});
  for (const bool upper : {false, true}) {
    const host_array x = sample(ig::float64, {60}, 1, domain::small);
    expect_solves(upload(model), model, {upper, true}, x);
    expect_solves(with_wide_indices(upload(model)), model, {upper, true}, x);
    expect_solves(upload(host_matrix{.rows = 60, .cols = 60}), {.rows = 60, .cols = 60}, {upper, true}, x);
  }
}

TEST_P(SparseTriangular, RightSidesOfAnyLayoutAndType) {
  const host_matrix model = random_matrix(ig::float32, 40, 40, {.per_row = 30, .dominant = true});
  const sp::matrix a = upload(model);
  const host_array x = sample(ig::complex128, {40, 3}, 1, domain::small);
  for (const layout how : writable_layouts) {
    const guarded_array b(times(triangle_of(model, {}), x), how);
    EXPECT_TRUE(matches(sp::solve_triangular(a, b.view()), x, rounding)) << how;
    EXPECT_TRUE(b.unchanged());
  }
  EXPECT_TRUE(has(sp::solve_triangular(a, ig::zeros({40, 0})), {40, 0}, {}));
  EXPECT_TRUE(has(sp::solve_triangular(upload(host_matrix{}), ig::zeros({0, 4})), {0, 4}, {}));
}

TEST_P(SparseTriangular, ALongChain) {
  constexpr std::int64_t order = 20'000;
  const sp::matrix a = sp::poisson({order});
  const ig::array ones = ig::ones({order});
  EXPECT_TRUE(matches(sp::solve_triangular(a, ones, {.unit_diagonal = true}), ig::cumulative_sum(ones)));
  EXPECT_TRUE(matches(sp::solve_triangular(a, ones, {true, true}), ig::flip(ig::cumulative_sum(ones))));
}

TEST_P(SparseTriangular, WideLevelsRepeatBitForBit) {
  const sp::matrix a = sp::poisson({60, 60, 60});
  const ig::array x = ig::eval((ig::arange(a.rows()) % 11).astype(ig::float64) / 7);
  const ig::array b = ig::matmul(sp::triu(a), x);
  const ig::array first = sp::solve_triangular(a, b, {.upper = true});
  EXPECT_LT(ig::max(ig::abs(first - x)).item<double>(), 1e-14);
  EXPECT_TRUE(ig::all(sp::solve_triangular(a, b, {.upper = true}) == first).item<bool>());
}

TEST_P(SparseTriangular, AnyNaNPassesThrough) {
  const ig::array b = ig::asarray({std::bit_cast<double>(~std::uint64_t{0}), 1.0, 1.0});
  EXPECT_TRUE(holds(sp::solve_triangular(sp::poisson({3}), b, {.unit_diagonal = true}),
                    {quiet_nan, quiet_nan, quiet_nan}));
}

TEST_P(SparseTriangular, Errors) {
  host_matrix model{.rows = 3, .cols = 3, .entries = {{{0, 0}, 1}, {{1, 0}, 1}, {{2, 2}, 0}}};
  EXPECT_FAILS(singular, "row 1", sp::solve_triangular(upload(model), ig::ones({3})));
  model.entries[{1, 1}] = 2;
  EXPECT_FAILS(singular, "row 2", sp::solve_triangular(upload(model), ig::ones({3}), {.upper = true}));
  EXPECT_FAILS(shape, "(4,)", sp::solve_triangular(sp::poisson({3}), ig::ones({4})));
  EXPECT_FAILS(shape, "(3, 1, 1)", sp::solve_triangular(sp::poisson({3}), ig::ones({3, 1, 1})));
  EXPECT_FAILS(shape, "square",
               sp::solve_triangular(upload(host_matrix{.rows = 2, .cols = 3}), ig::ones({2})));
}

TEST(SparseTriangularSource, CompilesWithNoGpu) {
  using namespace ig::detail;
  using namespace ig::kernel;
  using namespace trisolve;
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  int architecture = 75;
  for (const std::string& entry :
       {entry_point_of<sweep<find_levels<i64>, 4>>(), entry_point_of<sweep<substitute<i32, f64, f64>, 4>>(),
        entry_point_of<sweep<substitute<i32, f32, c128>, 8>>(),
        entry_point_of<factor_in_teams<factor_rows<i32, f64, false>, 32>>(),
        entry_point_of<factor_in_teams<factor_rows<i64, c64, true>, 4>>(),
        entry_point_of<loop<gather_triangle<i32, c128>>>(), entry_point_of<loop<place_rows<i32>>>(),
        entry_point_of<loop<place_entries<i32>>>(), entry_point_of<loop<find_middles<i32>>>(),
        entry_point_of<loop<blank_words>>()}) {
    const std::string code =
        compiler->compile({"#include \"parallel/kernel/loop.hpp\"", entry}, architecture);
    EXPECT_TRUE(code.starts_with("\177ELF")) << entry;
    architecture = 90;
  }
}

}  // namespace
}  // namespace ingot_test
