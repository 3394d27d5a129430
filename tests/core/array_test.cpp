#include "support/test.hpp"

namespace ingot_test {
namespace {

template <class Left, class Right>
concept assignable = requires(Left&& left, Right&& right) {
  static_cast<Left&&>(left) = static_cast<Right&&>(right);
};

// b = x rebinds, and a(1) = x writes.
static_assert(assignable<ig::array&, ig::array> && assignable<ig::array&, ig::indexed>);
static_assert(assignable<ig::indexed, ig::array> && assignable<ig::indexed, ig::indexed>);
static_assert(assignable<ig::indexed, const ig::indexed&> && assignable<ig::indexed, double>);
// f() = x would be lost, and `auto r = a(1); r = x;` could mean either.
static_assert(!assignable<ig::array, ig::array> && !assignable<ig::array, const ig::array&>);
static_assert(!assignable<ig::indexed&, ig::array> && !assignable<ig::indexed&, ig::indexed>);
static_assert(!assignable<ig::indexed&, double> && !assignable<ig::array&, double>);
// Subscripts are integers, slices, newaxis and ellipsis.
static_assert(std::is_invocable_v<ig::array, int, std::size_t, ig::slice, ig::newaxis_t, ig::ellipsis_t>);
static_assert(!std::is_invocable_v<ig::array, double> && !std::is_invocable_v<ig::array, bool>);
static_assert(!std::is_convertible_v<ig::array, bool> && !std::is_convertible_v<ig::array, double>);
static_assert(std::is_nothrow_move_constructible_v<ig::array>);

DEVICE_SUITE(Array);

TEST_P(Array, HandlesShareDataAndAssignmentRebinds) {
  const ig::array a = ig::asarray({1, 2, 3});
  ig::array b = a;
  b += 1;
  EXPECT_TRUE(holds(a, {2, 3, 4}));
  b = ig::asarray({7, 8, 9});
  b += 1;
  EXPECT_TRUE(holds(a, {2, 3, 4}));
  EXPECT_TRUE(holds(b, {8, 9, 10}));
}

TEST_P(Array, OperationsThatChangeNothingStillGiveNewData) {
  ig::array a = ig::asarray({1.0, 2.0});
  arrays results = {a.copy(), a.astype(ig::float64), a.to(a.device()), +a, a + 0, a * 1, ig::conj(a)};
  for (ig::array& result : results) result += 10;
  EXPECT_TRUE(holds(a, {1, 2}));
  a.assign(0);
  for (const ig::array& result : results) EXPECT_TRUE(holds(result, {11, 12}));
}

TEST_P(Array, CopyOfAnyLayoutIsContiguous) {
  for (const layout how : all_layouts) {
    const guarded_array x(sample(ig::int16, shape_in(how, {5, 7})), how);
    const ig::array copy = x.view().copy();
    EXPECT_TRUE(copy.is_contiguous()) << how;
    EXPECT_TRUE(matches(copy, x.initial())) << how;
    EXPECT_TRUE(matches(x.view(), x.initial())) << how;
  }
}

TEST_P(Array, AViewOutlivesItsBase) {
  const ig::array row = upload(counting({3, 2}))(1);
  const ig::array other = upload(sample(ig::int32, {3, 2}));
  EXPECT_TRUE(holds(row, {2, 3}));
}

TEST_P(Array, ItemAndToVectorConvert) {
  const ig::array x = ig::asarray({2.75, -1.5, 0.0});
  EXPECT_EQ(x(0).item<double>(), 2.75);
  EXPECT_EQ(x(1).item<int>(), -1);
  EXPECT_EQ(x(0).item<std::complex<float>>(), std::complex<float>(2.75F));
  EXPECT_EQ(static_cast<float>(x(ig::slice(1), ig::newaxis).item<ig::half>()), 2.75F);
  EXPECT_EQ(x.to_vector<int>(), (std::vector{2, -1, 0}));
  EXPECT_EQ(x.to_vector<bool>(), (std::vector{true, true, false}));
  EXPECT_TRUE(static_cast<bool>(x(0) > 2));
  EXPECT_FALSE(static_cast<bool>(x(2)));
}

TEST_P(Array, ItemNeedsExactlyOneElement) {
  EXPECT_FAILS(shape, "(2,)", ig::ones({2}).item<double>());
  EXPECT_FAILS(shape, "(0,)", ig::ones({0}).item<double>());
  EXPECT_FAILS(shape, "(2,)", static_cast<bool>(ig::ones({2})));
  EXPECT_FAILS(type, "complex64", ig::ones({}, ig::complex64).item<double>());
}

TEST_P(Array, AHandleToNothingThrowsOnUse) {
  ig::array nothing;
  const ig::array x = ig::ones({2});
  EXPECT_THROW(nothing.shape(), ig::error);
  EXPECT_THROW(nothing + x, ig::error);
  EXPECT_THROW(nothing(0), ig::error);
  EXPECT_THROW(nothing.assign(1), ig::error);
  EXPECT_THROW(x(0) = nothing, ig::error);
  EXPECT_THROW(ig::sum(nothing), ig::error);
  EXPECT_THROW(ig::eval(nothing), ig::error);
  nothing = x;
  EXPECT_TRUE(holds(nothing, {1, 1}));
}

TEST_P(Array, TheIntroductoryExample) {
  ig::array a = ig::reshape(ig::asarray({1.0, 2.0, 3.0, 4.0, 5.0, 6.0}), {2, 3});
  ig::array b = ig::ones({3, 3}, ig::float32, ig::cpu).to(a.device()).astype(ig::float64);
  a(ig::slice(), ig::slice(0, 2)) += 1;
  a(1) = ig::flip(a(0), 0);
  double total = ig::sum(a).item<double>();
  std::vector<double> rows = ig::sum(a, {.axis = 1}).to_vector<double>();
  auto k = ig::matmul(ig::transpose(a), a) + ig::eye(3, ig::float64);

  EXPECT_TRUE(has(a, {2, 3}, {2, 3, 3, 3, 3, 2}));
  EXPECT_TRUE(matches(b, {ig::float64, {3, 3}, numbers(9, 1)}));
  EXPECT_EQ(total, 16);
  EXPECT_EQ(rows, (std::vector{8.0, 8.0}));
  EXPECT_TRUE(has(k, {3, 3}, {14, 15, 12, 15, 19, 15, 12, 15, 14}));
  EXPECT_FAILS(shape, "matmul: shapes (2, 3) and (2, 3) do not align", ig::matmul(a, a));
}

}  // namespace
}  // namespace ingot_test
