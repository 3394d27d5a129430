// The public headers under nvcc, a user's own kernels, and Thrust.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gtest/gtest.h>
#include <thrust/scan.h>

#include <cuda/std/complex>
#include <cuda/std/mdspan>

#include "ingot/ingot.hpp"
#include "ingot/interop/dlpack.hpp"
#include "ingot/interop/mdspan.hpp"
#include "ingot/interop/span.hpp"
#include "ingot/interop/strided_view.hpp"
#include "ingot/interop/thrust.hpp"
#include "ingot/npz.hpp"
#include "support/compare.hpp"
#include "support/concurrency.hpp"
#include "support/fixture.hpp"
#include "support/layout.hpp"
#include "support/samples.hpp"
#include "support/work_meter.hpp"

namespace ingot_test {
namespace {

static_assert(ig::shared_dtype<const __half> == ig::float16 &&
              ig::shared_dtype<__nv_bfloat16> == ig::bfloat16);
static_assert(ig::shared_dtype<cuda::std::complex<double>> == ig::complex128);

template <class Values>
concept wraps = requires(Values&& values) {
  ig::wrap(std::forward<Values>(values));
};
static_assert(wraps<thrust::device_vector<int>&> && !wraps<thrust::device_vector<int>>);

__global__ void add_twice(ig::strided_view<int, 2> target, ig::strided_view<const int, 2> source) {
  const unsigned row = blockIdx.x;
  const unsigned column = threadIdx.x;
  target(row, column) += 2 * source.flat(row * source.shape(1) + column);
}

using half_matrix = cuda::std::mdspan<__half, cuda::std::dextents<int, 2>, cuda::std::layout_left>;

__global__ void note_rows(half_matrix target) { target(blockIdx.x, threadIdx.x) = __half(blockIdx.x); }

GPU_SUITE(Nvcc);

TEST_P(Nvcc, ArrayCodeMeansTheSame) {
  const ig::array a = ig::reshape(ig::asarray({1.0, 2.0, 3.0, 4.0}), {2, 2});
  a(ig::slice(), 0) += 1;
  a(a > 3 && a < 9) = 0;
  EXPECT_EQ(ig::sum(a, {.axis = 1}).to_vector<double>(), (std::vector<double>{4, 0}));
  EXPECT_FALSE(ig::attempt([&] { return ig::reshape(a, {3}); }));
}

TEST_P(Nvcc, AKernelTakesEveryLayoutAndKeepsOrderWithOtherStreams) {
  const ig::stream writer;
  const ig::stream launcher;
  for (const layout how : writable_layouts) {
    const guarded_array target(counting({3, 4}), how);
    ig::array source = guarded_array(counting({3, 4}), how).view();
    const ig::array before = target.view() + 0;
    {
      const ig::stream_scope scope(writer);
      keep_stream_busy();
      source *= 2;
    }
    {
      const ig::stream_scope scope(launcher);
      add_twice<<<3, 4, 0, ig::current_stream().native()>>>(ig::device_view<int, 2>(target.view()),
                                                            ig::device_view<const int, 2>(source));
    }
    source = {};
    EXPECT_TRUE(target.holds(tabulate(ig::int32, {3, 4}, [](std::int64_t i) { return number(5 * i); })))
        << how;
    EXPECT_TRUE(matches(before, target.initial())) << how;
  }
}

TEST_P(Nvcc, AKernelTakesAnMdspan) {
  const ig::array x = ig::transpose(ig::empty({3, 2}, ig::float16));
  const half_matrix view = ig::as_device_mdspan<half_matrix>(x);
  note_rows<<<2, 3, 0, ig::current_stream().native()>>>(view);
  EXPECT_TRUE(holds(x, {0, 0, 0, 1, 1, 1}));
  EXPECT_TRUE(matches(ig::wrap(view, ig::gpu()), x));
}

TEST_P(Nvcc, ThrustRunsOnIngotsStreamWithItsMemory) {
  const ig::stream_scope scope{ig::stream()};
  for (int round = 0; round < 2; ++round) {
    ig::array x = ig::eval(ig::zeros({100'000}, ig::int32));
    keep_stream_busy();
    x += 1;
    const work_meter meter;
    const auto [first, last] = ig::as_thrust<int>(x);
    thrust::inclusive_scan(ig::thrust_policy(), first, last, first);
    EXPECT_GT(meter.allocations(), 0);
    EXPECT_EQ(meter.bytes_held(), 0);
    EXPECT_TRUE(ig::all(x == ig::arange(1, 100'001)).item<bool>());
  }
  EXPECT_FAILS(device, "a GPU", ig::thrust_policy(ig::cpu));
}

TEST_P(Nvcc, ThrustVectorsAreWrappedAdoptedAndFilled) {
  const ig::stream_scope scope{ig::stream()};
  thrust::device_vector<int> values = ig::to_device_vector<int>(ig::flip(ig::arange(3)));
  EXPECT_EQ(static_cast<int>(values[0]), 2);
  ig::wrap(values) += 1;
  ig::synchronize();
  thrust::host_vector<int> on_host = values;
  EXPECT_TRUE(holds(ig::wrap(on_host), {3, 2, 1}));
  EXPECT_TRUE(holds(ig::adopt(std::move(on_host)), {3, 2, 1}));
  EXPECT_FAILS(value, "read-only", ig::wrap(std::as_const(values)) += 1);

  const int* first = thrust::raw_pointer_cast(values.data());
  const ig::array owning = ig::adopt(std::move(values));
  EXPECT_EQ(owning.data<const int>(), first);
  EXPECT_TRUE(holds(owning * 2, {6, 4, 2}));
  EXPECT_EQ(ig::adopt(thrust::device_vector<int>()).device(), ig::gpu());
  EXPECT_TRUE(ig::to_device_vector<int>(ig::empty({0, 2})).empty());
}

}  // namespace
}  // namespace ingot_test
