#include "blas/cuda/small.hpp"
#include "blas/cuda/tiled.hpp"
#include "fusion/backend.hpp"
#include "fusion/evaluate.hpp"
#include "product_truth.hpp"

// What the public API cannot reach: other architectures, and marks.
namespace ingot_test {
namespace {

using namespace ig::detail;
using ig::slice;

/// Contiguous items, with alpha and beta 0 and no addresses yet.
product_call call_for(ig::dtype type, std::int64_t items, std::int64_t m, std::int64_t n, std::int64_t k) {
  const auto packed = [](std::int64_t rows, std::int64_t columns) {
    return ig::kernel::blas::matrices{nullptr, columns, 1, {0, rows * columns}, false};
  };
  return {
      {packed(m, k), packed(k, n), packed(m, n), m, n, k, {1, items}, {}}, "test", type, type, {}, nullptr};
}

void expect_all_compile(const std::vector<std::string>& sources) {
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  constexpr int architectures[] = {75, 90, 120};
  for (std::size_t i = 0; i < sources.size(); ++i)
    EXPECT_TRUE(compiler->compile({"", sources[i]}, architectures[i % 3]).starts_with("\177ELF"))
        << sources[i];
}

TEST(ProductSources, TilesCompileWithNoGpu) {
  using enum tile_size;
  using enum tile_walk;
  expect_all_compile({tiled_source(ig::float32, ig::float32, true, large, marked),
                      tiled_source(ig::complex64, ig::complex64, false, large, marked),
                      tiled_source(ig::int8, ig::int32, false, large, all),
                      tiled_source(ig::bfloat16, ig::bfloat16, false, small, listed),
                      tiled_source(ig::float16, ig::float32, true, medium, all),
                      tiled_source(ig::float64, ig::float64, false, medium, listed),
                      tiled_source(ig::complex128, ig::complex128, true, large, all),
                      tiled_source(ig::complex128, ig::complex128, false, small, listed),
                      tiled_source(ig::uint64, ig::uint64, false, small, all)});
}

TEST(ProductSources, SmallKernelsCompileWithNoGpu) {
  std::vector<std::string> sources;
  for (product_call call : {call_for(ig::float32, 999, 32, 32, 32), call_for(ig::float16, 999, 64, 64, 64),
                            call_for(ig::uint8, 999, 63, 61, 5), call_for(ig::complex128, 999, 7, 10, 3),
                            call_for(ig::float64, 999, 1, 1, 64), call_for(ig::int16, 999, 2, 2, 1)}) {
    call.finish.clips = sources.size() % 2 == 0;
    sources.push_back(small_kernel_for(call).value().source);
  }
  EXPECT_FALSE(small_kernel_for(call_for(ig::complex128, 999, 64, 64, 64)));
  expect_all_compile(sources);
}

GPU_SUITE(MarkedTiles);

TEST_P(MarkedTiles, OnlyMarkedCellsAreWritten) {
  constexpr std::int64_t items = 3;
  constexpr std::int64_t m = 20 * marked_rows - 5;
  constexpr std::int64_t n = 10 * marked_columns - 3;
  constexpr std::int64_t k = 11;
  for (const ig::dtype type : {ig::float32, ig::complex64}) {
    const ig::array a = upload(exact_sample(type, {items, m, k}, 1));
    const ig::array b = upload(exact_sample(type, {items, k, n}, 2));
    const ig::array product = ig::eval(wide_product(a, b));
    for (const int threshold : {-9, 2, 9}) {
      const ig::array marks = upload(sample(ig::int32, {items, 20, 1, 10, 1}, 3, domain::small)) > threshold;
      const ig::array c = ig::eval(ig::full({items, m, n}, 999, type));
      product_call call = call_for(type, items, m, n, k);
      call.stream = &current_queue(c.device());
      call.a.first = address_for_write(a, *call.stream);
      call.b.first = address_for_write(b, *call.stream);
      call.c.first = address_for_write(c, *call.stream);
      call.finish.alpha.words[0] = std::bit_cast<std::uint32_t>(1.0F);
      multiply_tiled(call, static_cast<const std::uint8_t*>(address_for_read(marks, *call.stream)));

      const ig::array cells =
          ig::broadcast_to(marks.to(ig::cpu), {items, 20, marked_rows, 10, marked_columns});
      const ig::array written =
          ig::reshape(cells, {items, 20 * marked_rows, -1})(slice(), slice(m), slice(n));
      EXPECT_TRUE(holds_exactly(c, ig::where(written, product, 999))) << type << " above " << threshold;
    }
  }
}

}  // namespace
}  // namespace ingot_test
