#include "support/test.hpp"

#include "ingot/interop/mdspan.hpp"

#ifdef __cpp_lib_mdspan
namespace md = std;
#else
#include <cuda/std/mdspan>
namespace md = cuda::std;
#endif

namespace ingot_test {
namespace {

template <class T, std::size_t Rank, class Layout = md::layout_stride, class Index = std::int64_t>
using span_of = md::mdspan<T, md::dextents<Index, Rank>, Layout>;

template <class Array>
concept gives_mdspan = requires(Array&& x) {
  ig::as_mdspan<span_of<float, 1>>(std::forward<Array>(x));
};
static_assert(gives_mdspan<ig::array&> && !gives_mdspan<ig::array> && !gives_mdspan<ig::indexed>);

template <class Span, class... Indices>
auto& element_of(const Span& values, Indices... indices) {
  return values.data_handle()[values.mapping()(indices...)];
}

INGOT_SUITE_ON(Mdspans, "cpu");

TEST_P(Mdspans, WrapsEachLayout) {
  int values[] = {0, 1, 2, 3, 4, 5};
  EXPECT_TRUE(has(ig::wrap(span_of<int, 2, md::layout_right>(values, 2, 3)), {2, 3}, {0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(has(ig::wrap(span_of<int, 2, md::layout_left>(values, 2, 3)), {2, 3}, {0, 2, 4, 1, 3, 5}));
  EXPECT_TRUE(has(ig::wrap(md::mdspan<int, md::extents<int>>(values + 4)), {}, {4}));
  EXPECT_TRUE(has(ig::wrap(span_of<int, 2, md::layout_left>(nullptr, 0, 3)), {0, 3}, {}));
  const span_of<int, 1> odd(values + 1, {md::dextents<std::int64_t, 1>(3), md::array<int, 1>{2}});
  ig::wrap(odd) *= -1;
  EXPECT_TRUE(holds(ig::wrap(md::mdspan<int, md::extents<int, 6>>(values)), {0, -1, 2, -3, 4, -5}));
  EXPECT_FAILS(value, "read-only", ig::wrap(span_of<const int, 1>(odd)) += 1);
}

TEST_P(Mdspans, ShowsEveryLayoutWithPositiveStrides) {
  for (const layout how : {layout::contiguous, layout::transposed, layout::offset, layout::stepped}) {
    const guarded_array x(counting({3, 1, 4}), how);
    const auto values = ig::as_mdspan<span_of<int, 3>>(x.view());
    host_array expected = x.initial();
    for (int i = 0; i < 12; ++i) ASSERT_EQ(element_of(values, i / 4, 0, i % 4), i) << how;
    expected.values[6] = element_of(values, 1, 0, 2) = -1;
    EXPECT_TRUE(x.holds(expected)) << how;
  }
  const ig::array none = ig::empty({0, 3});
  EXPECT_EQ((ig::as_mdspan<span_of<double, 2>>(none).extent(1)), 3);
  const ig::array one = ig::asarray(2.5);
  EXPECT_EQ(element_of(ig::as_mdspan<span_of<const double, 0, md::layout_left>>(one)), 2.5);
}

#ifdef __cpp_lib_mdspan
TEST_P(Mdspans, TheStandardOneNeedsOnlyATypeAndARank) {
  const ig::array x = ig::transpose(upload(counting({2, 3})));
  EXPECT_EQ(element_of(ig::as_mdspan<const int, 2>(x), 2, 1), 5);
}
#endif

TEST_P(Mdspans, ChecksLayoutExtentsAndIndexType) {
  const ig::array x = upload(counting({20, 30}));
  const ig::array turned = ig::transpose(x);
  const ig::array reversed = ig::flip(x, 1);
  const ig::array repeated = ig::broadcast_to(x(0), {2, 30});
  EXPECT_EQ(element_of(ig::as_mdspan<md::mdspan<int, md::extents<short, 20, 30>>>(x), 2, 1), 61);
  EXPECT_EQ(element_of(ig::as_mdspan<span_of<int, 2, md::layout_left, unsigned>>(turned), 1, 2), 61);
  EXPECT_FAILS(shape, "another layout", ig::as_mdspan<span_of<int, 2, md::layout_right>>(turned));
  EXPECT_FAILS(shape, "static extents", ig::as_mdspan<md::mdspan<int, md::extents<int, 30, 20>>>(x));
  EXPECT_FAILS(shape, "too narrow", ig::as_mdspan<span_of<int, 2, md::layout_right, std::uint8_t>>(x));
  EXPECT_FAILS(shape, "reversed", ig::as_mdspan<span_of<const int, 2>>(reversed));
  EXPECT_FAILS(shape, "broadcast", ig::as_mdspan<span_of<const int, 2>>(repeated));
  EXPECT_FAILS(device, "a GPU", ig::as_device_mdspan<span_of<int, 2>>(x));
}

}  // namespace
}  // namespace ingot_test
