// The GPU's kernels, as far as a machine with no GPU can check them.
#include "fft/engines.hpp"
#include "signal/convolution.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

using namespace ig::detail::fourier;

constexpr std::int64_t shared_bytes = 227 << 10;

TEST(FftKernels, EveryScheduleFitsABlock) {
  int count = 0;
  for (std::int64_t n = 1; n <= 30'000; ++n) {
    for (int variant = 0; variant < 4; ++variant) {
      const auto plan =
          schedule_for(n, variant < 2 ? ig::float32 : ig::float64, variant % 2 == 1, shared_bytes);
      if (!plan) continue;
      ++count;
      ASSERT_EQ(plan->length(), n);
      ASSERT_LE(plan->lines * plan->threads_per_line, 1024) << n;
      ASSERT_GE(plan->pitch(), n);
    }
  }
  EXPECT_GT(count, 1500);
}

TEST(FftKernels, Compile) {
  auto* backend = static_cast<ig::detail::fusion_backend*>(
      ig::detail::try_load_module(ig::detail::module_id::fusion_cuda));
  if (backend == nullptr) GTEST_SKIP() << "there is no run-time compiler";
  const ig::array real = ig::empty({4, 60}, ig::float32, ig::cpu);
  const ig::array complex = ig::empty({4, 60}, ig::complex64, ig::cpu);
  const side twisted{.values = complex, .weights = complex, .coarse = complex};
  const line_job jobs[] = {{task::inverse, 60, {real, form::real_parts}, {complex}},
                           {task::filter, 60, {real, form::pairs}, {real, form::pairs}},
                           {task::filter, 60, {complex, form::folded}, twisted},
                           {task::forward, 60, {.values = complex, .weights = complex}, {real, form::powers}},
                           {task::real_forward, 60, {real}, {real, form::powers}},
                           {task::real_filter, 60, {real}, {real}},
                           {task::real_forward,
                            60,
                            {real, form::evens_first},
                            {.values = real, .how = form::cosines, .weights = complex}},
                           {task::real_inverse, 60, {real, form::cosines}, {real, form::evens_first}}};
  std::vector<std::string> sources{
      ig::detail::convolution::direct_kernel(ig::float32, 8, 2, 3),
      ig::detail::convolution::direct_kernel(ig::complex128, 1, 4, 1),
      ig::detail::convolution::direct_kernel(ig::int64, 1, 1, 0),
      ig::detail::entry_point("signal/kernel/direct.hpp", "loop<signal::mend<c64>>"),
      ig::detail::entry_point("signal/kernel/direct.hpp", "loop<signal::long_sum<f32>>"),
      ig::detail::entry_point("signal/kernel/overlap_add.hpp", "loop<signal::overlap_add<c64, f32>>")};
  bool across = false;
  for (const line_job& work : jobs) {
    sources.push_back(
        block_kernel(work, *arrange(work), *schedule_for(60, ig::float32, across, shared_bytes)));
    sources.push_back(staging_kernel(across ? work.in : work.out, across));
    across = !across;
  }
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const line_job peaks{
        task::real_forward, 60, {real.astype(type)}, {ig::empty({4, 1}, type, ig::cpu), form::peak}};
    sources.push_back(block_kernel(peaks, *arrange(peaks), *schedule_for(60, type, false, shared_bytes)));
  }
  for (const std::string& source : sources)
    EXPECT_EQ(backend->compile({"#include \"parallel/kernel/loop.hpp\"", source}, 90).substr(1, 3), "ELF")
        << source;
}

}  // namespace
}  // namespace ingot_test::fourier
