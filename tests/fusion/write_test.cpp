#include "fusion/elementwise_table.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::slice;

DEVICE_SUITE(Writes);

TEST_P(Writes, EveryInPlaceOperatorOnEveryLayout) {
  using update = ig::array& (ig::array::*)(ig::operand);
  const std::tuple<const char*, update, ig::dtype> operators[] = {
      {"add", &ig::array::operator+=, ig::complex64},
      {"subtract", &ig::array::operator-=, ig::float16},
      {"multiply", &ig::array::operator*=, ig::float32},
      {"divide", &ig::array::operator/=, ig::float64},
      {"remainder", &ig::array::operator%=, ig::int32},
      {"bitwise_and", &ig::array::operator&=, ig::boolean},
      {"bitwise_or", &ig::array::operator|=, ig::uint8},
      {"bitwise_xor", &ig::array::operator^=, ig::int64},
      {"bitwise_left_shift", &ig::array::operator<<=, ig::uint16},
      {"bitwise_right_shift", &ig::array::operator>>=, ig::int8}};
  for (const auto& [name, apply, type] : operators) {
    const host_array row = sample(type, {11}, 1);
    for (const layout how : writable_layouts) {
      guarded_array x(sample(type, {6, 11}), how);
      (x.view().*apply)(upload(row));
      EXPECT_TRUE(x.holds(rule_named(name).reference({x.initial(), row}))) << name << ", " << how;
    }
  }
}

TEST_P(Writes, CastOnlyWithinAKindOrUpward) {
  const auto kind = [](ig::dtype type) {
    if (is_inexact(type)) return ig::is_complex(type) ? 4 : 3;
    return type == ig::boolean ? 0 : ig::is_signed_integer(type) ? 2 : 1;
  };
  for (const ig::dtype target : ig::all_dtypes) {
    for (const ig::dtype source : ig::all_dtypes) {
      const auto outcome = ig::attempt([&] { ig::empty({0}, target).assign(ig::empty({0}, source)); });
      EXPECT_EQ(static_cast<bool>(outcome), kind(source) <= kind(target)) << source << " into " << target;
    }
  }
}

TEST_P(Writes, ComputeInTheCommonTypeThenNarrow) {
  ig::array x = ig::asarray({1.0F});
  x -= ig::asarray({1 + 0x1p-40});
  EXPECT_TRUE(matches(x, {ig::float32, {1}, {-0x1p-40}}));
  ig::array bytes = ig::asarray({100}, ig::int8);
  bytes %= ig::asarray({257});
  EXPECT_TRUE(matches(bytes, {ig::int8, {1}, {100}}));
}

TEST_P(Writes, AddingItsOwnTranspose) {
  ig::array small = ig::asarray({{1, 2}, {3, 4}});
  small += ig::transpose(small);
  EXPECT_TRUE(holds(small, {2, 5, 5, 8}));

  ig::array large = upload(counting({512, 512}));
  large += ig::transpose(large);
  const auto symmetric = [](std::int64_t i) { return 513 * (i / 512 + i % 512); };
  EXPECT_TRUE(matches(large, tabulate(ig::int32, {512, 512}, symmetric)));
}

TEST_P(Writes, ReversedIntoReversed) {
  const ig::array output = ig::empty({3}, ig::int32);
  ig::flip(output).assign(3 * ig::flip(ig::asarray({1, 2, 3})));
  EXPECT_TRUE(holds(output, {3, 6, 9}));
}

TEST_P(Writes, ThroughAPermutedViewWithALongMiddleAxis) {
  ig::dims order = {0, 1, 2};
  do {
    const ig::array x = ig::zeros({2, 70000, 2}, ig::float32);
    ig::permute_dims(x, order) += 1;
    EXPECT_EQ(x.to_vector<float>(), std::vector(280000, 1.0F)) << order;
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_P(Writes, AnyOverlapGetsTheOutOfPlaceAnswer) {
  constexpr std::int64_t n = 50000;
  const auto expect = [](void (*write)(ig::array&), const std::function<number(std::int64_t)>& value_at) {
    ig::array x = upload(counting({n}));
    write(x);
    return matches(x, tabulate(ig::int32, {n}, value_at));
  };
  EXPECT_TRUE(
      expect([](ig::array& x) { x(slice(1, {})) = x(slice(-1)); }, [](auto i) { return i > 0 ? i - 1 : 0; }));
  EXPECT_TRUE(expect([](ig::array& x) { x(slice(-1)) = x(slice(1, {})) * 1; },
                     [](auto i) { return i + (i < n - 1); }));
  EXPECT_TRUE(expect([](ig::array& x) { x.assign(ig::flip(x)); }, [](auto i) { return n - 1 - i; }));
  EXPECT_TRUE(expect([](ig::array& x) { x += ig::flip(x * 1); }, [](auto) { return n - 1; }));
  EXPECT_TRUE(expect([](ig::array& x) { x -= x(7); }, [](auto i) { return i - 7; }));
  EXPECT_TRUE(expect([](ig::array& x) { x -= ig::max(x); }, [](auto i) { return i - n + 1; }));
  EXPECT_TRUE(expect([](ig::array& x) { x += x; }, [](auto i) { return 2 * i; }));
  EXPECT_TRUE(expect([](ig::array& x) { x.assign(x); }, [](auto i) { return i; }));
  EXPECT_TRUE(expect([](ig::array& x) { x(slice({}, {}, 2)) = x(slice(n / 2)); },
                     [](auto i) { return i % 2 == 0 ? i / 2 : i; }));
}

TEST_P(Writes, BetweenRandomStridedViewsOfOneArray) {
  std::mt19937 engine(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(engine() % (high - low + 1)); };
  const host_array initial = counting({128});
  for (int trial = 0; trial < 3000; ++trial) {
    const ig::array x = upload(initial);
    const ig::dims shape = {between(1, 4), between(1, 4)};
    const auto any_view = [&] {
      const ig::dims strides = {between(-8, 8), between(-3, 3)};
      const int first = between(58, 70);
      return std::pair(ig::as_strided(x, shape, strides, first), positions(shape, strides, first));
    };
    auto [target, written] = any_view();
    const auto [source, read] = any_view();
    host_array expected = initial;
    bool repeats = false;
    bool races = false;
    for (std::size_t i = 0; i < written.size(); ++i) {
      expected.values[written[i]] = read[i];
      repeats = repeats || std::ranges::count(written, written[i]) > 1;
      races = races || (read[i] != written[i] && std::ranges::count(written, read[i]) > 0);
    }

    SCOPED_TRACE(testing::Message() << "trial " << trial);
    const work_meter meter;
    if (repeats) {
      ASSERT_THROW(target.assign(source), ig::value_error);
    } else {
      target.assign(source);
      // So few elements can win a race by luck; the temporary shows that the overlap was seen.
      ASSERT_TRUE(!races || meter.allocations() == 1);
    }
    ASSERT_TRUE(matches(x, repeats ? initial : expected));
  }
}

TEST_P(Writes, ToEmptyViewsAndScalars) {
  ig::array x = ig::asarray({1, 2, 3});
  x(slice(2, 2)) = 9;
  x(slice(0)) += ig::empty({0}, ig::int32);
  EXPECT_TRUE(holds(x, {1, 2, 3}));
  x = ig::asarray(4);
  x *= x;
  EXPECT_TRUE(has(x, {}, {16}));
}

TEST_P(Writes, InterleavedStridesThatNeverCollideAreWritable) {
  const ig::array x = ig::eval(ig::zeros({8}, ig::int32));
  ig::as_strided(x, {2, 3}, {3, 2}) += 1;
  EXPECT_TRUE(holds(x, {1, 0, 1, 1, 1, 1, 0, 1}));
}

}  // namespace
}  // namespace ingot_test
