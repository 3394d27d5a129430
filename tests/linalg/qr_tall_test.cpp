#include "linalg/qr_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

DEVICE_SUITE(QrTall);

constexpr std::int64_t height = 4096;
constexpr std::int64_t width = 24;

/// LAPACK's ratios divide by the height, which hides much in a tall matrix. These do not, and judge each
/// column by its own size.
void expect_tight_qr(const ig::array& values, ig::dtype type, const std::string& name) {
  SCOPED_TRACE(name);
  const ig::array a = placed(values, type);
  const linalg::qr_result factors = linalg::qr(a);
  expect_qr_of(a, factors);
  const ig::array q = exact(factors.q);
  const ig::array misfit = linalg::vector_norm(exact(a) - ig::matmul(q, exact(factors.r)), {.axis = -2});
  const ig::array sizes = linalg::vector_norm(exact(a), {.axis = -2});
  const double limit = 4 * ratio_limit * epsilon_of(type);
  EXPECT_LT(ig::max(ig::where(sizes == 0, misfit, misfit / sizes)).item<double>(), limit);
  const ig::array identity = ig::eye(q.shape(-1), ig::float64, ig::cpu);
  EXPECT_LT(ig::max(ig::abs(ig::matmul(adjoint(q), q) - identity)).item<double>(), limit);
}

/// Dense, with about this condition.
ig::array conditioned(ig::dtype type, double condition) {
  return ig::matmul(gaussian(type, {height, width}, 1) / std::sqrt(height),
                    with_singular_values(type, width, width, geometric(width, condition), 1));
}

void expect_every_condition(ig::dtype type) {
  for (double condition = 1; condition < 100 / epsilon_of(type); condition *= condition < 100 ? 1.8 : 10)
    expect_tight_qr(conditioned(type, condition), type, "condition " + std::to_string(condition));
  const gallery hard = hard_matrices(type, height, width, structure::general, true);
  for (std::size_t i = 0; i < hard.names.size(); ++i) {
    const ig::array a = placed(hard.matrices(i), type);
    expect_qr_of(a, linalg::qr(a), {hard.names[i]});
  }
}

TEST_P(QrTall, EveryConditionFloat32) { expect_every_condition(ig::float32); }
TEST_P(QrTall, EveryConditionFloat64) { expect_every_condition(ig::float64); }
TEST_P(QrTall, EveryConditionComplex64) { expect_every_condition(ig::complex64); }
TEST_P(QrTall, EveryConditionComplex128) { expect_every_condition(ig::complex128); }

void expect_awkward_columns(ig::dtype type) {
  const double huge = type == ig::float32 ? 1e30 : 1e150;
  const ig::array a = conditioned(type, 100);
  const ig::array place = ig::arange(width, ig::int32, ig::cpu);
  expect_tight_qr(a * geometric(width, huge * huge) * huge, type, "graded columns");
  expect_tight_qr(a * ig::expand_dims(geometric(height, huge), 1), type, "graded rows");
  expect_tight_qr(a * (place != 5), type, "a zero column");
  expect_tight_qr(ig::where(place == 5, a(ig::slice(), ig::slice(1)), a), type, "a repeated column");
  expect_tight_qr(a + 100, type, "a large mean");
  expect_tight_qr(ig::stack({a, conditioned(type, 1), conditioned(type, 1e5)}), type, "a batch");
}

TEST_P(QrTall, ScaledAndDependentColumnsFloat32) { expect_awkward_columns(ig::float32); }
TEST_P(QrTall, ScaledAndDependentColumnsFloat64) { expect_awkward_columns(ig::float64); }

TEST_P(QrTall, VeryLongRealAndComplexMatrices) {
  for (const ig::dtype type : {ig::float64, ig::complex128}) {
    const ig::array values =
        ig::matmul(gaussian(type, {33000, 40}, 1), with_singular_values(type, 40, 40, geometric(40, 100), 1));
    expect_tight_qr(values, type, "long");
    const ig::array x = gaussian(type, {40}, 2);
    EXPECT_TRUE(
        close_to(linalg::lstsq(placed(values, type), placed(ig::matmul(values, x), type)).solution, x, 1000));
  }
}

TEST_P(QrTall, BothSidesOfEachSwitchAgree) {
  for (const ig::dims& shape :
       {ig::dims{1023, 64}, {1024, 64}, {1031, 129}, {1032, 129}, {4095, 8}, {4096, 8}}) {
    const ig::array a = random_matrices(ig::float64, shape);
    const linalg::qr_result chosen = linalg::qr(a);
    const linalg::qr_result reflected = linalg::qr(a, {.method = linalg::qr_method::householder});
    EXPECT_TRUE(close_to(chosen.q, reflected.q, 100));
    EXPECT_TRUE(close_to(chosen.r, reflected.r, 100));
  }
}

TEST_P(QrTall, AWellConditionedMatrixIsReadOnlyForItsGramMatrix) {
  const ig::array a = ig::eval(random_matrices(ig::float64, {16 * height, 8}));
  const work_meter meter;
  linalg::qr(a, {.mode = linalg::qr_mode::r});
  EXPECT_LT(meter.bytes_written(), a.size());
}

TEST_P(QrTall, NanFlowsThroughAndInputIsKept) {
  const ig::array values = conditioned(ig::float64, 1e6);
  const ig::array a = placed(values, ig::float64);
  linalg::qr(a);
  EXPECT_TRUE(close_to(a, values, 0));
  values(7, 3) = quiet_nan;
  EXPECT_TRUE(std::isnan(linalg::qr(placed(values, ig::float64)).r(-1, -1).item<double>()));
}

TEST_P(QrTall, CanBeRecorded) {
  ig::array a = random_matrices(ig::float64, {height, width});
  ig::array q = ig::empty_like(a);
  ig::array r = ig::empty({width, width});
  ig::recording work = ig::record([&] {
    const linalg::qr_result factors = linalg::qr(a);
    q.assign(factors.q);
    r.assign(factors.r);
  });
  a.assign(random_matrices(ig::float64, a.shape(), 2));
  work.replay();
  expect_qr_of(a, {q, r});
}

}  // namespace
}  // namespace ingot_test
