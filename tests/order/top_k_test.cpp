#include "model.hpp"

namespace ingot_test::order {
namespace {

DEVICE_SUITE(TopK);

void check_top(pattern kind, ig::dtype type, const ig::dims& shape, const std::vector<std::int64_t>& counts) {
  const ig::array x = patterned(kind, type, shape);
  const std::int64_t length = shape.back();
  for (const bool largest : {true, false}) {
    const positions_list all = stable_order(x, largest, length);
    for (const std::int64_t k : counts) {
      SCOPED_TRACE(label(x, kind) + (largest ? ", largest " : ", smallest ") + std::to_string(k));
      positions_list order;
      for (auto row = all.begin(); row != all.end(); row += length) order.insert(order.end(), row, row + k);
      const auto [values, indices] = ig::top_k(x, k, {.largest = largest});
      EXPECT_TRUE(lists(indices, order));
      EXPECT_TRUE(gathered(values, x, order));
    }
  }
}

TEST_P(TopK, GivesTheFirstOfEqualsAndLeavesNanForLast) {
  const ig::array x = ig::asarray({2.0, quiet_nan, 5.0, 2.0, 1.0});
  const auto [values, indices] = ig::top_k(x, 2);
  EXPECT_TRUE(has(values, {2}, {5, 2}));
  EXPECT_TRUE(has(indices, {2}, {2, 0}));
  EXPECT_TRUE(holds(ig::top_k(x, 5, {.largest = false}).indices, {4, 0, 3, 2, 1}));
}

TEST_P(TopK, AlongAnotherAxis) {
  const auto [values, indices] = ig::top_k(ig::asarray({{1, 9}, {7, 3}, {4, 5}}), 2, {.axis = 0});
  EXPECT_TRUE(has(values, {2, 2}, {7, 9, 4, 5}));
  EXPECT_TRUE(has(indices, {2, 2}, {1, 0, 2, 2}));
}

TEST_P(TopK, EveryType) {
  for (const ig::dtype type : ordered_types()) {
    for (const std::int64_t length : {1501, 17001}) {
      check_top(pattern::any_bits, type, {2, length}, {100});
      check_top(pattern::tied, type, {2, length}, {100});
    }
  }
}

TEST_P(TopK, EveryPatternInALongRow) {
  for (const pattern kind : all_patterns) check_top(kind, ig::float32, {150001}, {1, 100, 9000});
}

TEST_P(TopK, EveryPatternInSeveralRows) {
  for (const pattern kind : all_patterns) check_top(kind, ig::float64, {3, 20000}, {1, 2500, 2501});
}

TEST_P(TopK, EveryPatternInMiddlingRows) {
  for (const pattern kind : all_patterns) {
    for (const std::int64_t length : {65, 1024, 1025, 16384})
      check_top(kind, ig::float32, {5, length}, {1, 8, length / 2});
    check_top(kind, ig::int64, {2, 16383}, {50});
  }
}

TEST_P(TopK, ShortRows) { check_top(pattern::tied, ig::float32, {100, 60}, {1, 6, 60}); }

TEST_P(TopK, NansFillUpWhatNumbersCannot) {
  for (const std::int64_t length : {500, 50000}) {
    const ig::array x = ig::full({length}, quiet_nan, ig::float32);
    x(400) = -1;
    EXPECT_TRUE(holds(ig::top_k(x, 3).indices, {400, 0, 1}));
  }
}

TEST_P(TopK, EmptyResultsAndBadArguments) {
  const ig::array x = ig::ones({2, 3});
  EXPECT_TRUE(has(ig::top_k(x, 0).indices, {2, 0}, {}));
  EXPECT_TRUE(has(ig::top_k(ig::ones({0, 3}), 2).values, {0, 2}, {}));
  EXPECT_FAILS(value, "k is 4", ig::top_k(x, 4));
  EXPECT_FAILS(value, "k is -1", ig::top_k(x, -1));
  EXPECT_FAILS(index, "axis 2", ig::top_k(x, 1, {.axis = 2}));
  EXPECT_FAILS(type, "complex128", ig::top_k(x.astype(ig::complex128), 1));
}

TEST_P(TopK, ReplaysOnNewData) {
  ig::array x = patterned(pattern::rising, ig::float32, {50000});
  ig::array results = ig::empty({4}, ig::float32);
  ig::recording recorded = ig::record([&] {
    results(ig::slice(2)) = ig::top_k(x, 2).values;
    results(2) = ig::median(x);
    results(3) = ig::sort(x)(1);
  });
  EXPECT_TRUE(holds(results, {49999, 49998, 24999.5, 1}));
  x *= -2;
  recorded.replay();
  EXPECT_TRUE(holds(results, {0, -2, -49999, -99996}));
}

}  // namespace
}  // namespace ingot_test::order
