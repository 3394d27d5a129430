#include "sparse/kernel/product_columns.hpp"
#include "sparse/kernel/product_residual.hpp"
#include "sparse/product/rows.hpp"
#include "sparse/product_model.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
namespace internal = ig::detail::sparse;
namespace spmv = ig::kernel::spmv;
using ig::kernel::c128, ig::kernel::c64, ig::kernel::f32, ig::kernel::f64, ig::kernel::i32, ig::kernel::i64;

DEVICE_SUITE(SparseLayout);

constexpr std::int64_t rows = 12'001;
constexpr std::int64_t cols = 300'000;

struct band {
  /// How far the columns stray from their diagonals, in one slice of eight.
  std::int64_t scatter;
  std::int64_t run = 1;
  bool long_rows = false;
};

/// Four runs in each row, but three in a few. The values are whole numbers.
sp::matrix banded(const band& form, ig::dtype type) {
  std::mt19937_64 random(7);
  std::vector<std::int64_t> row_of;
  std::vector<std::int64_t> column_of;
  for (std::int64_t row = 0; row < rows; ++row) {
    const bool is_long = form.long_rows && row % 6000 == 0;
    for (std::int64_t group = row % 97 == 1 ? 1 : 0; group < (is_long ? 700 : 4); ++group) {
      const std::int64_t scatter = row / 32 % 8 == 0 ? form.scatter : 0;
      const std::int64_t stray = 6 * static_cast<std::int64_t>(random() % (scatter / 6 + 1));
      for (std::int64_t j = 0; j < form.run; ++j) {
        row_of.push_back(row);
        column_of.push_back((is_long ? 9 * group : row + (group * 72'000 + stray) % 288'000) + j);
      }
    }
  }
  const auto count = static_cast<std::int64_t>(row_of.size());
  return sp::from_triplets({rows, cols}, ig::asarray(row_of), ig::asarray(column_of),
                           (ig::arange(count) % 7 - 3).astype(type));
}

ig::array normals(std::int64_t count, ig::dtype type) {
  ig::random::generator draws(count);
  const auto part = [&] { return draws.normal({count}, ig::real_type(type)); };
  return ig::eval(ig::is_complex(type) ? part() + std::complex(0.0, 1.0) * part() : part());
}

TEST_P(SparseLayout, SlicesGiveTheBitsOfTheFirstProduct) {
  int turn = 0;
  for (const band& form : {band{0}, band{5000}, band{0, 2}, band{5000, 3, true}, band{288'000, 4}, band{0, 5},
                           band{0, 1, true}}) {
    const ig::dtype type = sparse_types[turn++ % 4];
    SCOPED_TRACE(turn);
    const sp::matrix pattern = banded(form, type);
    const sp::matrix a = pattern.with_values(normals(pattern.nnz(), type));
    const ig::array x = normals(cols, type);
    const ig::array first = ig::matmul(a, x);
    sp::prepare(a);
    const auto plan = internal::present_plan(internal::csr_of(a));
    ASSERT_TRUE(plan->slices.has_value());
    EXPECT_EQ(plan->slices->run, form.run);
    EXPECT_EQ(plan->slices->offsets.size() == 0, form.scatter == 0);
    EXPECT_EQ(plan->slices->long_tiles.size() > 0, form.long_rows);
    EXPECT_TRUE(ig::all(ig::matmul(a, x) == first).item<bool>());
  }
}

TEST_P(SparseLayout, RepeatedProductsGetSlicesUnasked) {
  const sp::matrix a = sp::poisson({30, 31, 32});
  const ig::array x = normals(a.cols(), ig::float64);
  const ig::array first = ig::matmul(a, x);
  EXPECT_FALSE(internal::present_plan(internal::csr_of(a))->slices.has_value());
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(ig::all(ig::matmul(a, x) == first).item<bool>());
  const auto plan = internal::present_plan(internal::csr_of(a));
  ASSERT_TRUE(plan->slices.has_value());

  const sp::matrix doubled = a.with_values(2 * a.values());
  const work_meter meter;
  sp::prepare(doubled);
  EXPECT_EQ(meter.bytes_transferred(), 0);
  EXPECT_TRUE(ig::all(ig::matmul(doubled, x) == 2 * first).item<bool>());
}

TEST_P(SparseLayout, RaggedRowsKeepTheirLayout) {
  host_matrix model{.rows = 20'000, .cols = 20'000};
  for (std::int64_t row = 0; row < model.rows; row += 32) {
    for (std::int64_t j = 0; j < 8; ++j) model.entries[{row, 2 * j}] = 1;
  }
  EXPECT_FALSE(internal::prepared_plan(internal::csr_of(upload(model)))->slices.has_value());
}

TEST_P(SparseLayout, PaddingDoesNotSpreadAnInfinity) {
  const sp::matrix a = sp::poisson({100, 100});
  sp::prepare(a);
  ig::array x = ig::zeros({a.cols()});
  x(0) = infinity;
  x(5099) = infinity;
  EXPECT_EQ(ig::count_nonzero(ig::matmul(a, x)).item<std::int64_t>(), 3 + 4);
}

TEST_P(SparseLayout, AFinishWithATotal) {
  const sp::matrix a = banded({0, 1, true}, ig::float32);
  const ig::array x = ig::eval((ig::arange(cols) % 5).astype(ig::float64));
  const ig::array b = ig::eval(ig::arange(rows, ig::float64));
  const ig::array expected = b - upload(times(download(a), download(x)));
  for (const auto& plan :
       {internal::present_plan(internal::csr_of(a)), internal::prepared_plan(internal::csr_of(a))}) {
    const ig::array r = ig::full({rows}, quiet_nan);
    ig::detail::step call("residual", a.device());
    const ig::array square = internal::multiply_rows<f32>(
        call, *plan, call.read<f64>(x), spmv::residual<f64>{call.read<f64>(b), call.write<f64>(r)});
    EXPECT_TRUE(matches(r, expected));
    EXPECT_TRUE(matches(square, ig::sum(expected * expected)));
  }
}

TEST(SparseProductSource, CompilesWithNoGpu) {
  using namespace ig::detail;
  using namespace spmv;
  using ig::kernel::loop;
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  int architecture = 75;
  for (const std::string& entry :
       {entry_point_of<loop<measure_slices>>(), entry_point_of<loop<find_runs>>(),
        entry_point_of<loop<fill_slots>>(), entry_point_of<loop<fill_values<ig::kernel::u64>>>(),
        entry_point_of<loop<find_tile_starts<i64>>>(), entry_point_of<loop<mark_long_tiles>>(),
        entry_point_of<tile_product<i32, f64, f64, scaled_sum<f64>>>(),
        entry_point_of<tile_product<i64, c64, c128, residual<c128>>>(),
        entry_point_of<join_pieces<i32, c64, residual<c64>>>(),
        entry_point_of<slice_product<f64, f64, scaled_sum<f64>>>(),
        entry_point_of<slice_product<f32, c128, residual<c128>, 3>>(),
        entry_point_of<tile_times_columns<i32, f32, f32, 4>>(),
        entry_point_of<tile_times_columns<i32, c128, c128, 1>>(),
        entry_point_of<tile_times_columns<i64, f32, c64, 2>>(),
        entry_point_of<loop<join_columns<i32, f64>>>()}) {
    const std::string code =
        compiler->compile({"#include \"parallel/kernel/loop.hpp\"", entry}, architecture);
    EXPECT_TRUE(code.starts_with("\177ELF")) << entry;
    architecture = 90;
  }
}

}  // namespace
}  // namespace ingot_test
