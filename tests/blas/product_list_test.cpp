#include "product_truth.hpp"

namespace ingot_test {
namespace {

struct pairs {
  arrays a;
  arrays b;

  void add(ig::dtype type, const ig::dims& left, const ig::dims& right) {
    a.push_back(upload(exact_sample(type, left, 2 * a.size())));
    b.push_back(upload(exact_sample(type, right, 2 * b.size() + 1)));
  }

  void add_random(ig::dtype type, int count, int longest) {
    std::mt19937 random(a.size());
    const auto side = [&] { return 1 + static_cast<std::int64_t>(random() % longest); };
    for (int i = 0; i < count; ++i) {
      const std::array lengths{side(), side(), side()};
      add(type, {lengths[0], lengths[1]}, {lengths[1], lengths[2]});
    }
  }

  void expect_products(const arrays& found) const {
    ASSERT_EQ(found.size(), a.size());
    for (std::size_t i = 0; i < a.size(); ++i)
      EXPECT_TRUE(holds_exactly(found[i], wide_product(a[i], b[i]))) << "pair " << i;
  }
};

DEVICE_SUITE(ProductList);

TEST_P(ProductList, SmallPairsShareALaunch) {
  pairs list;
  list.add_random(ig::float32, 300, 70);
  const work_meter meter;
  const arrays found = ig::matmul(list.a, list.b);
  EXPECT_TRUE(!on_gpu() || meter.launches() == 1);
  list.expect_products(found);
}

TEST_P(ProductList, PairsOfAnyTypeSizeAndLayout) {
  pairs list;
  for (const ig::dtype type : {ig::int8, ig::float16, ig::complex128}) list.add_random(type, 8, 40);
  list.add_random(ig::uint64, 2, 40);
  list.add_random(ig::float64, 8, 40);
  list.add(ig::float64, {330, 330}, {330, 330});
  list.add(ig::float64, {2, 3000}, {3000, 2});
  list.add(ig::float64, {2, 1, 5, 4}, {3, 4, 40});
  list.add(ig::float64, {3, 0}, {0, 2});
  list.add(ig::float64, {0, 3}, {3, 2});
  list.a.push_back(ig::transpose(list.a.front()));
  list.b.push_back(ig::flip(list.a.front()));
  list.expect_products(ig::matmul(list.a, list.b));
}

TEST_P(ProductList, EveryPairGetsTheEpilogue) {
  pairs list;
  list.add_random(ig::float32, 20, 40);
  const arrays found = ig::matmul(list.a, list.b,
                                  {.scale = ig::full({}, 2, ig::float32),
                                   .bias = ig::ones({1}, ig::float32),
                                   .activation = ig::activation::relu});
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_TRUE(holds_exactly(found[i], ig::maximum(2 * wide_product(list.a[i], list.b[i]) + 1, 0)));
}

TEST_P(ProductList, AReplayReadsNewValues) {
  pairs list;
  list.add_random(ig::float32, 20, 40);
  arrays kept = ig::matmul(list.a, list.b);
  ig::recording again = ig::record([&] {
    const arrays found = ig::matmul(list.a, list.b);
    for (std::size_t i = 0; i < found.size(); ++i) kept[i].assign(found[i]);
  });
  for (int round = 0; round < 2; ++round) {
    for (ig::array& a : list.a) a += 1;
    again.replay();
    list.expect_products(kept);
  }
}

}  // namespace
}  // namespace ingot_test
