#include <map>
#include <set>

#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

DEVICE_SUITE(SortedSets);

integers sorted_draws(std::int64_t count, std::int64_t high, std::uint64_t seed) {
  integers values = draw_integers(count, 0, high, seed);
  std::sort(values.begin(), values.end());
  return values;
}

void check_search_and_merge(const integers& a, const integers& b, ig::dtype type) {
  SCOPED_TRACE(testing::Message() << type << " " << a.size() << " " << b.size());
  integers left;
  integers right;
  integers merged;
  for (const std::int64_t value : b) {
    left.push_back(std::lower_bound(a.begin(), a.end(), value) - a.begin());
    right.push_back(std::upper_bound(a.begin(), a.end(), value) - a.begin());
  }
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(merged));
  const ig::array x = ig::asarray(a, type);
  const ig::array y = ig::asarray(b, type);
  EXPECT_TRUE(integers_of(ig::searchsorted(x, y)) == left);
  EXPECT_TRUE(integers_of(ig::flip(ig::searchsorted(x, ig::flip(y), {.side = ig::side::right}))) == right);
  EXPECT_TRUE(matches(ig::merge(x, y), host_of(merged, type, {merged.size()})));
}

TEST_P(SortedSets, SearchAndMergeAgreeWithTheStandardLibrary) {
  for (const std::int64_t m : {0, 1, 2, 7, 64, 1024, 40'001}) {
    for (const std::int64_t n : {0, 1, 33, 5000})
      check_search_and_merge(sorted_draws(m, m + 2, 1), sorted_draws(n, m + 5, 2), ig::int32);
  }
  for (const ig::dtype type : types_where([](ig::dtype each) { return !ig::is_complex(each); })) {
    const std::int64_t high = type == ig::boolean ? 2 : 100;
    check_search_and_merge(sorted_draws(90, high, 3), sorted_draws(70, high, 4), type);
  }
}

TEST_P(SortedSets, NanIsLastAndZerosKeepTheirOrder) {
  const ig::array x = ig::asarray({-infinity, 0.0, infinity, quiet_nan});
  EXPECT_TRUE(holds(ig::searchsorted(x, x), {0, 1, 2, 3}));
  EXPECT_TRUE(holds(ig::searchsorted(x, -x, {.side = ig::side::right}), {3, 2, 1, 4}));
  EXPECT_TRUE(holds(ig::merge(x, ig::asarray({-0.0, quiet_nan})),
                    {-infinity, 0.0, -0.0, infinity, quiet_nan, quiet_nan}, {.signed_zeros = true}));
}

TEST_P(SortedSets, SearchesForNumbersOfAnyKind) {
  const ig::array x = ig::asarray({1, 2, 200}, ig::uint8);
  EXPECT_TRUE(has(ig::searchsorted(x, 2), {}, {1}));
  EXPECT_TRUE(holds(ig::searchsorted(x, 2.5), {2}));
  EXPECT_TRUE(holds(ig::searchsorted(x, 300), {3}));
  EXPECT_TRUE(holds(ig::searchsorted(x, -1), {0}));
  EXPECT_TRUE(holds(ig::searchsorted(ig::asarray({0.1F}), 0.1, {.side = ig::side::right}), {1}));
}

TEST_P(SortedSets, UnsortedInputStaysInBounds) {
  const ig::array x = ig::asarray(draw_integers(5000, 1, 99));
  EXPECT_LE(ig::max(ig::searchsorted(x, x)).item<int>(), 5000);
  const ig::array merged = ig::merge(x, x);
  EXPECT_TRUE(ig::all(merged >= 1 && merged < 99).item<bool>());
}

TEST_P(SortedSets, UniqueAgreesWithAMap) {
  for (const std::int64_t count : {0, 1, 50, 30'000}) {
    const integers x = draw_integers(count, -700, 700);
    std::map<std::int64_t, integers> places;
    for (std::int64_t i = 0; i < count; ++i) places[x[i]].push_back(i);
    integers values;
    integers firsts;
    integers counts;
    integers inverse(count);
    for (const auto& [value, where] : places) {
      for (const std::int64_t i : where) inverse[i] = std::ssize(values);
      values.push_back(value);
      firsts.push_back(where[0]);
      counts.push_back(std::ssize(where));
    }
    const ig::array given = ig::reshape(ig::asarray(x, ig::float32), {1, count});
    const ig::unique_all_result all = ig::unique_all(given);
    EXPECT_TRUE(integers_of(all.values) == values && integers_of(all.indices) == firsts &&
                integers_of(all.counts) == counts);
    EXPECT_TRUE(matches(ig::unique_inverse(given).inverse_indices, host_of(inverse, ig::int64, {1, count})));
    EXPECT_TRUE(integers_of(ig::unique(given)) == values &&
                integers_of(ig::unique_counts(given).counts) == counts);
  }
}

TEST_P(SortedSets, UniqueComparesAsEqualityDoes) {
  const ig::array x = ig::asarray({2.0, 2.0, quiet_nan, quiet_nan, 0.0, -0.0, 2.0});
  EXPECT_TRUE(holds(ig::unique_consecutive(x), {2, quiet_nan, quiet_nan, 0, 2}));
  EXPECT_TRUE(holds(ig::unique_consecutive_counts(x.astype(ig::complex64)).counts, {2, 1, 1, 2, 1}));
  EXPECT_TRUE(holds(ig::unique_values(x), {0, 2, quiet_nan, quiet_nan}));
  EXPECT_TRUE(holds(ig::intersect1d(x, x), {0, 2}));
}

TEST_P(SortedSets, SetOperationsAgreeWithTheStandardLibrary) {
  for (const auto& [m, n] : {std::pair(0, 0), {0, 9}, {9, 0}, {3000, 2000}}) {
    const integers a = draw_integers(m, -2000, 2000, 1);
    const integers b = draw_integers(n, -2000, 2000, 2);
    const std::set<std::int64_t> in_a(a.begin(), a.end());
    const std::set<std::int64_t> in_b(b.begin(), b.end());
    const auto expected = [&](bool (*keep)(bool, bool), ig::dtype type = ig::float32) {
      integers values;
      for (int value = -2000; value < 2000; ++value) {
        if (keep(in_a.contains(value), in_b.contains(value))) values.push_back(value);
      }
      return host_of(values, type, {values.size()});
    };
    const ig::array x = ig::asarray(a, ig::int16);
    const ig::array y = ig::asarray(b, ig::float32);
    EXPECT_TRUE(matches(ig::union1d(x, y), expected([](bool p, bool q) { return p || q; })));
    EXPECT_TRUE(matches(ig::intersect1d(x, y), expected([](bool p, bool q) { return p && q; })));
    EXPECT_TRUE(matches(ig::setdiff1d(x, y), expected([](bool p, bool q) { return p && !q; }, ig::int16)));
    EXPECT_TRUE(matches(ig::setxor1d(ig::sort(x), ig::sort(y), {.assume_sorted = true}),
                        expected([](bool p, bool q) { return p != q; })));
    EXPECT_TRUE(matches(ig::isin(x, y), tabulate(ig::boolean, {m}, [&](std::int64_t i) {
                          return in_b.contains(a[i]) ? 1 : 0;
                        })));
  }
}

TEST_P(SortedSets, RefusesBadArguments) {
  const ig::array z = ig::ones({2}, ig::complex64);
  EXPECT_FAILS(shape, "vector", ig::searchsorted(ig::ones({2, 2}), 1));
  EXPECT_FAILS(shape, "vector", ig::merge(ig::ones({2}), ig::ones({2, 2})));
  EXPECT_FAILS(type, "searchsorted", ig::searchsorted(z, 1));
  EXPECT_FAILS(type, "unique", ig::unique(z));
  EXPECT_FAILS(type, "union1d", ig::union1d(ig::ones({2}), z));
}

TEST_P(SortedSets, CompareUnsignedWithSignedExactly) {
  constexpr std::int64_t big = std::int64_t{1} << 60;
  const ig::array with_sign = ig::asarray(integers{-1, big, big + 2});
  const ig::array without_sign =
      ig::asarray(std::vector<std::uint64_t>{big + 1, big + 2, big + 3, UINT64_MAX});
  EXPECT_TRUE(holds(ig::searchsorted(without_sign, with_sign), {0, 0, 1}));
  EXPECT_TRUE(holds(ig::searchsorted(with_sign, without_sign, {.side = ig::side::right}), {2, 3, 3, 3}));
  EXPECT_TRUE(holds(ig::isin(with_sign, without_sign), {0, 0, 1}));
  EXPECT_TRUE(holds(ig::isin(without_sign, with_sign), {0, 1, 0, 0}));
  EXPECT_EQ(integers_of(ig::setdiff1d(with_sign, without_sign)), (integers{-1, big}));
}

TEST_P(SortedSets, AFewSearchesDoNotCopyALongVector) {
  // Each number below `top` three times, and then NaNs.
  constexpr std::int64_t top = 700'001;
  constexpr std::int64_t size = 3 * top + 100;
  const ig::array numbers = ig::floor_divide(ig::arange(size), 3).astype(ig::float32);
  const ig::array sorted = ig::where(numbers < top, numbers, quiet_nan);
  const ig::array keys = ig::asarray({-1.0, 0.0, 21.0, 21.0 + 1e-12, top - 1.0, infinity, quiet_nan});
  ig::eval(sorted);
  const std::int64_t before = ig::counters().bytes_written;
  EXPECT_EQ(integers_of(ig::searchsorted(sorted, keys)),
            (integers{0, 0, 63, 66, 3 * top - 3, 3 * top, 3 * top}));
  EXPECT_EQ(integers_of(ig::searchsorted(sorted, keys, {.side = ig::side::right})),
            (integers{0, 3, 66, 66, 3 * top, 3 * top, size}));
  EXPECT_LT(ig::counters().bytes_written - before, size);
  const ig::array evens = ig::arange(1 << 22)(ig::slice(0, ig::none, 2));
  EXPECT_TRUE(has(ig::searchsorted(evens, 1001), {}, {501}));
  EXPECT_TRUE(has(ig::searchsorted(evens, 1 << 23), {}, {1 << 21}));
}

}  // namespace
}  // namespace ingot_test::algorithm
