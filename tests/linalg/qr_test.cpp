#include "core/module.hpp"
#include "fusion/backend.hpp"
#include "linalg/qr/small_reflections.hpp"
#include "linalg/qr_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;
using linalg::qr_mode;

DEVICE_SUITE(Qr);

void expect_hard(ig::dtype type, std::int64_t m, std::int64_t n, qr_mode mode = qr_mode::reduced) {
  const gallery hard = hard_matrices(type, m, n, structure::general, true);
  const ig::array a = placed(hard.matrices, type);
  expect_qr_of(a, linalg::qr(a, {.mode = mode}), hard.names);
}

TEST_P(Qr, GivesKnownFactorsInEachMode) {
  const ig::array a = ig::asarray({{3, 5}, {4, 0}, {0, 3}});
  const auto [q, r] = linalg::qr(a);
  EXPECT_TRUE(close_to(q, ig::asarray({{0.6, 0.64}, {0.8, -0.48}, {0.0, 0.6}}), 8));
  EXPECT_TRUE(close_to(r, ig::asarray({{5.0, 3.0}, {0.0, 5.0}}), 8));
  const linalg::qr_result complete = linalg::qr(a, {.mode = qr_mode::complete});
  EXPECT_EQ(complete.q.shape(), ig::dims({3, 3}));
  expect_qr_of(a.astype(ig::float64), complete);
  const linalg::qr_result alone = linalg::qr(a, {.mode = qr_mode::r});
  EXPECT_EQ(alone.q.shape(), ig::dims({3, 0}));
  EXPECT_TRUE(matches(alone.r, r));
}

TEST_P(Qr, EveryOrderUpTo70) {
  for (std::int64_t n = 0; n <= 70; ++n) expect_hard(ig::float64, n, n);
}

void expect_hard_shapes(ig::dtype type) {
  for (const auto& [m, n] : {std::pair(1, 1), {7, 3}, {3, 7}, {17, 17}, {33, 31}, {100, 45}, {20, 150}}) {
    expect_hard(type, m, n);
    expect_hard(type, m, n, qr_mode::complete);
  }
}

TEST_P(Qr, HardFloat32) { expect_hard_shapes(ig::float32); }
TEST_P(Qr, HardFloat64) { expect_hard_shapes(ig::float64); }
TEST_P(Qr, HardComplex64) { expect_hard_shapes(ig::complex64); }
TEST_P(Qr, HardComplex128) { expect_hard_shapes(ig::complex128); }

/// On a GPU a batch goes by panels, and a lone matrix to the library.
void expect_mid_size(ig::dtype type) {
  const gallery hard = hard_matrices(type, 170, 135, structure::general, true);
  const ig::array a = placed(hard.matrices, type);
  expect_qr_of(a, linalg::qr(a), hard.names);
  for (std::size_t i = 0; i < hard.names.size(); ++i) expect_qr_of(a(i), linalg::qr(a(i)), {hard.names[i]});
  const ig::array ones = placed(ig::ones({170, 135}, ig::float64, ig::cpu), type);
  expect_qr_of(ones, linalg::qr(ones));
}

TEST_P(Qr, MidSizeFloat32) { expect_mid_size(ig::float32); }
TEST_P(Qr, MidSizeComplex128) { expect_mid_size(ig::complex128); }

TEST_P(Qr, LargeMatricesAndLargeBatches) {
  for (const ig::dims& shape :
       {ig::dims{600, 520}, {3, 300, 310}, {2, 400, 9, 6}, {600, 40, 8}, {600, 70, 3}, {8, 1500, 20}}) {
    const ig::array a = random_matrices(ig::float64, shape);
    expect_qr_of(a, linalg::qr(a));
  }
}

TEST_P(Qr, EmptyMatricesAndBatches) {
  for (const ig::dims& shape : {ig::dims{0, 3}, {3, 0}, {0, 4, 2}, {2, 0, 0}}) {
    const ig::array a = ig::zeros(shape);
    expect_qr_of(a, linalg::qr(a));
    expect_qr_of(a, linalg::qr(a, {.mode = qr_mode::complete}));
  }
}

TEST_P(Qr, TakesAnyStridesAndKeepsItsInput) {
  for (const std::int64_t n : {5, 100}) {
    for (const layout how : writable_layouts) {
      const guarded_array a(download(random_matrices(ig::float64, {2, n + 2, n})), how);
      expect_qr_of(a.view(), linalg::qr(a.view()));
      EXPECT_TRUE(a.unchanged()) << how;
    }
  }
}

TEST_P(Qr, NanStaysInItsOwnMatrix) {
  for (const std::int64_t n : {4, 100}) {
    const ig::array values = gaussian(ig::float64, {2, n, n}, 1);
    values(0, 1, 1) = quiet_nan;
    const ig::array a = placed(values, ig::float64);
    const auto [q, r] = linalg::qr(a);
    EXPECT_TRUE(std::isnan(r(0, -1, -1).item<double>()));
    expect_qr_of(a(1), {q(1), r(1)});
  }
}

TEST_P(Qr, RefusesWhatHoldsNoMatrix) { EXPECT_FAILS(shape, "(3,)", linalg::qr(ig::ones({3}))); }

TEST(QrKernels, CompileWithNoGpu) {
  using namespace ig::detail;
  if (try_load_module(module_id::fusion_cuda) == nullptr)
    GTEST_SKIP() << "the fusion-cuda module is not built";
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    const std::string code =
        load<fusion_backend>(module_id::fusion_cuda)
            .compile({"", dense::reflections_source(type, type == ig::float32 ? 1 : 16)}, 90);
    EXPECT_TRUE(code.starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace ingot_test
