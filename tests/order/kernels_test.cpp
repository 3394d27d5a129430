#include "algorithm/order/cuda/kernels.hpp"

#include "support/test.hpp"

namespace ingot_test {
namespace {

using namespace ig::detail;
using namespace ig::detail::order;

row_set rows_of(int width, bool floating, std::int64_t length) {
  return {.data = nullptr, .count = 1, .length = length, .rule = {0, floating ? 1U : 0U}, .width = width};
}

TEST(OrderKernels, CompileWithNoGpu) {
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  const row_set floats = rows_of(4, true, 1 << 20);
  const row_set huge = rows_of(1, false, std::int64_t{1} << 33);
  int architecture = 90;
  for (const gpu_kernel& kernel : {
           network_kernel(rows_of(4, true, 64), 0),
           network_kernel(rows_of(8, false, 1024), 8),
           network_kernel(rows_of(2, true, 3), 16),
           radix_count_kernel(floats),
           radix_count_kernel(huge),
           radix_pass_kernel(floats, 0),
           radix_pass_kernel(floats, 4),
           radix_pass_kernel(huge, 16),
           bisect_kernel(rows_of(4, true, 200), true),
           bisect_kernel(rows_of(8, true, 5000), false),
           search_kernel(floats, false, search_step::sample),
           search_kernel(floats, false, search_step::filter),
           search_kernel(floats, false, search_step::narrow),
           search_kernel(rows_of(8, true, 9000), true, search_step::filter),
           search_kernel(rows_of(8, true, 9000), true, search_step::narrow),
           search_kernel(rows_of(1, false, 9000), true, search_step::collect),
       }) {
    EXPECT_TRUE(compiler->compile(kernel.source(), architecture).starts_with("\177ELF")) << kernel.instance;
    architecture = architecture == 90 ? 75 : 90;
  }
}

}  // namespace
}  // namespace ingot_test
