#include <set>

#include "algorithm/kernel/tally.hpp"
#include "algorithm/scan_lines.hpp"
#include "parallel/step.hpp"
#include "support/test.hpp"

// NVRTC needs no GPU, so any machine with the toolkit checks that the algorithms' kernels compile.
namespace ingot_test {
namespace {

namespace detail = ig::detail;
using namespace ig::kernel;
using namespace ig::kernel::algorithm;

class AlgorithmSource : public testing::Test {
 protected:
  void SetUp() override {
    if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr) {
      GTEST_SKIP() << "the fusion-cuda module is not built";
    }
  }

  static void expect_compiles(const std::string& entry) {
    auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
    EXPECT_TRUE(backend.compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
  }

  template <class... Kernels>
  static void expect_all_compile() {
    (expect_compiles(detail::entry_point_of<Kernels>()), ...);
  }
};

TEST_F(AlgorithmSource, LoopsThatBothDevicesRun) {
  static std::set<std::string> entries;
  const ig::device_scope on_cpu(ig::cpu);
  detail::observe_loops([](const detail::kernel_source& source) { entries.emplace(source.instance); });
  const ig::array x = ig::arange(40, ig::float32);
  const ig::array indices = ig::asarray({3, 3});
  ig::cumulative_sum(x);
  ig::cumulative_max(x);
  ig::copy_if(x, x > 1);
  ig::scatter_add(x, indices, 1, {.deterministic = false});
  ig::put(x, indices, 1);
  ig::histogram(x, 4, {.weights = x});
  ig::merge(x, x);
  detail::observe_loops(nullptr);
  EXPECT_GE(entries.size(), 8U);
  for (const std::string& entry : entries) expect_compiles(entry);
}

TEST_F(AlgorithmSource, Scans) {
  using detail::algorithm::tile_scan_source;
  expect_compiles(tile_scan_source(ig::combine::sum, ig::float32, ig::float32, restart::never));
  expect_compiles(tile_scan_source(ig::combine::sum, ig::boolean, ig::int64, restart::at_flags));
  expect_compiles(tile_scan_source(ig::combine::prod, ig::complex128, ig::complex128, restart::each_row));
  expect_compiles(tile_scan_source(ig::combine::min, ig::float16, ig::float16, restart::each_row));
  expect_compiles(tile_scan_source(ig::combine::max, ig::boolean, ig::boolean, restart::each_row));
}

TEST_F(AlgorithmSource, TalliesGathersAndSearches) {
  expect_all_compile<tally<occurrences<u8>, true>, tally<intervals<f32, f32>, true>,
                     tally<scattered<f64, i32>, true>, tally<peaks<f32, i64>, false>,
                     tally<digits<f64, i64>, true>, loop<gather<word<16>, i32, false>>,
                     loop<search<f64, true, 2>>, loop<settle_bins<f32>>>();
  expect_compiles(detail::entry_point_of_loops<clear_bins, tally_one<peaks<f64, i32>>,
                                               tally_one<digits<f64, i32>>, settle_bins<f64>>());
}

}  // namespace
}  // namespace ingot_test
