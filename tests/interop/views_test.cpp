// std::span, std::vector and strided_view.
#include "support/test.hpp"

#include <memory_resource>

#include "ingot/interop/span.hpp"
#include "ingot/interop/strided_view.hpp"

namespace ingot_test {
namespace {

template <class Values>
concept wraps = requires(Values&& values) {
  ig::wrap(std::forward<Values>(values));
};
template <class Values>
concept adopts = requires(Values&& values) {
  ig::adopt(std::forward<Values>(values));
};
template <class Array>
concept gives_span = requires(Array&& x) {
  ig::as_span<const float>(std::forward<Array>(x));
};
template <class Array>
concept gives_view = requires(Array&& x) {
  ig::device_view<float, 1>(std::forward<Array>(x));
};

static_assert(wraps<std::vector<int>&> && wraps<const std::vector<int>&> && wraps<std::span<int, 3>>);
static_assert(!wraps<std::vector<int>> && !wraps<const std::vector<int>> &&
              !wraps<std::vector<std::string>&>);
static_assert(adopts<std::vector<int>> && !adopts<std::vector<int>&> && !adopts<const std::vector<int>>);
static_assert(gives_span<ig::array&> && gives_span<const ig::array&> && gives_span<ig::indexed&>);
static_assert(!gives_span<ig::array> && !gives_span<ig::indexed> && !gives_span<ig::array::selection&>);
static_assert(gives_view<ig::array&> && !gives_view<ig::array> && !gives_view<ig::indexed>);
static_assert(std::is_trivially_copyable_v<ig::strided_view<float, 3>>);
static_assert(std::is_convertible_v<ig::strided_view<float, 2>, ig::strided_view<const float, 2>>);
static_assert(!std::is_convertible_v<ig::strided_view<const float, 2>, ig::strided_view<float, 2>>);
static_assert(!std::is_invocable_v<ig::strided_view<float, 2>, int>);

INGOT_SUITE_ON(Spans, "cpu");

TEST_P(Spans, AWrappedVectorIsWrittenThroughAndNeverReadLate) {
  std::vector<int> values = {1, 2, 3};
  ig::array x = ig::wrap(values);
  const ig::array doubled = x * 2;
  values[0] = 10;
  x += 1;
  EXPECT_TRUE(holds(doubled, {2, 4, 6}));
  EXPECT_EQ(values, (std::vector{11, 3, 4}));
  EXPECT_FAILS(value, "read-only", ig::wrap(std::as_const(values)) += 1);
  EXPECT_FAILS(value, "read-only", ig::wrap(std::span<const int>(values)) += 1);
}

TEST_P(Spans, TwoWrapsOfOneVectorGetTheOutOfPlaceAnswer) {
  std::vector<int> values = ig::arange(5000).to_vector<int>();
  ig::wrap(values).assign(ig::flip(ig::wrap(std::span(values))));
  EXPECT_EQ(values, ig::flip(ig::arange(5000)).to_vector<int>());
}

TEST_P(Spans, AnAdoptedVectorKeepsItsAddressAndFuses) {
  std::vector<double> values = {1, 2, 3};
  const double* first = values.data();
  ig::array x = ig::adopt(std::move(values));
  EXPECT_EQ(x.data<const double>(), first);
  const ig::array later = x * 2 + 1;
  EXPECT_TRUE(ig::is_pending(later));
  x += 5;
  x = {};
  EXPECT_TRUE(holds(later, {3, 5, 7}));
  EXPECT_EQ(ig::adopt(std::vector<float>()).shape(), ig::dims{0});
}

struct counting_resource : std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++live;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* first, std::size_t bytes, std::size_t alignment) override {
    --live;
    std::pmr::new_delete_resource()->deallocate(first, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  int live = 0;
};

TEST_P(Spans, AnAdoptedVectorIsFreedWithItsLastView) {
  counting_resource memory;
  ig::array tail = ig::adopt(std::pmr::vector<int>({1, 2, 3}, &memory))(ig::slice(1, {}));
  const ig::array doubled = tail * 2;
  EXPECT_EQ(memory.live, 1);
  tail = {};
  EXPECT_EQ(memory.live, 0);
  EXPECT_TRUE(holds(doubled, {4, 6}));
}

TEST_P(Spans, AWritableSpanSettlesReadersBeforeAndAfter) {
  const ig::array x = ig::ones({2, 2}, ig::int32) + 1;
  const ig::array before = x * 10;
  const std::span<int> elements = ig::as_span<int>(x);
  const ig::array between = x * 100;
  elements[3] = 7;
  EXPECT_EQ(elements.size(), 4);
  EXPECT_TRUE(holds(before, {20, 20, 20, 20}));
  EXPECT_TRUE(holds(between, {200, 200, 200, 200}));
  EXPECT_TRUE(holds(x, {2, 2, 2, 7}));
}

TEST_P(Spans, AConstSpanLeavesFusionAlone) {
  const ig::array x = ig::arange(3);
  EXPECT_EQ(ig::as_span<const std::int64_t>(x)[2], 2);
  EXPECT_TRUE(ig::is_pending(x * 2));
}

struct alignas(16) aligned_pair {
  double real;
  double imaginary;
};

}  // namespace
}  // namespace ingot_test

template <>
struct ingot::element_for<ingot_test::aligned_pair> {
  using type = std::complex<double>;
};

namespace ingot_test {
namespace {

TEST_P(Spans, AUsersTypeIsSharedWhereItIsAligned) {
  const ig::array z = ig::asarray({std::complex(1.0, 2.0)});
  EXPECT_EQ(ig::as_span<const aligned_pair>(z)[0].imaginary, 2);
  alignas(16) double parts[3] = {};
  const ig::array askew = ig::wrap(parts + 1, ig::complex128, {1});
  EXPECT_FAILS(value, "aligned to 16", ig::as_span<aligned_pair>(askew));
}

TEST_P(Spans, RefusesWhatASpanCannotShow) {
  const ig::array x = ig::ones({2, 3});
  const ig::array turned = ig::transpose(x);
  const ig::array repeated = ig::broadcast_to(x(0), {4, 3});
  const std::vector<double> fixed(2);
  const ig::array read_only = ig::wrap(fixed);
  EXPECT_FAILS(type, "as_span: the array holds float64, not float32", ig::as_span<float>(x));
  EXPECT_FAILS(shape, "not contiguous", ig::as_span<const double>(turned));
  EXPECT_FAILS(value, "ask for const", ig::as_span<double>(read_only));
  EXPECT_FAILS(value, "broadcast", ig::host_view<double, 2>(repeated));
  EXPECT_FAILS(shape, "rank 2, not 3", ig::host_view<double, 3>(x));
  EXPECT_FAILS(device, "a GPU", ig::device_view<double, 2>(x));
  EXPECT_TRUE(ig::is_pending(x));
}

TEST_P(Spans, AStridedViewReadsEveryLayout) {
  for (const layout how : all_layouts) {
    if (how == layout::scalar) continue;
    const guarded_array x(counting(shape_in(how, {3, 4, 5})), how);
    const auto view = ig::host_view<const int, 3>(x.view());
    ASSERT_EQ(view.size(), x.view().size()) << how;
    for (int i = 0; i < view.size(); ++i) {
      ASSERT_EQ(number(view.flat(i)), x.initial().values[i]) << how;
      ASSERT_EQ(&view(i / 20, i / 5 % 4, i % 5), &view.flat(i)) << how;
    }
  }
  const ig::array one = ig::asarray(4.0);
  ig::host_view<double, 0>(one)() += 1;
  EXPECT_EQ((ig::host_view<const double, 0>(one).flat(0)), 5);
}

GPU_SUITE(SpansOfAGpu);

TEST_P(SpansOfAGpu, TheHostGetsNoViewOfAGpusMemory) {
  const ig::array x = ig::ones({3});
  EXPECT_FAILS(device, "the CPU", ig::as_span<const double>(x));
  EXPECT_FAILS(device, "the CPU", ig::host_view<const double, 1>(x));
  std::vector<double> on_host(3);
  EXPECT_FAILS(device, "not to memory of gpu", ig::wrap(std::span(on_host), ig::gpu()));
}

TEST_P(SpansOfAGpu, ASpanOfPinnedMemoryWaitsForItsCopy) {
  const ig::array x = ig::eval(ig::ones({1000}));
  keep_stream_busy();
  const ig::array pinned = x.to(ig::cpu, {.pinned = true});
  EXPECT_EQ(std::ranges::count(ig::as_span<const double>(pinned), 1.0), 1000);
}

}  // namespace
}  // namespace ingot_test
