#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Creation);

TEST_P(Creation, EveryTypeRoundTripsThroughTheDevice) {
  for (const ig::dtype type : ig::all_dtypes) {
    const host_array values = special_values(type);
    EXPECT_TRUE(matches(upload(values), values, {.signed_zeros = true}));
  }
}

TEST_P(Creation, AsarrayTakesListsRowsSpansAndNumbers) {
  const ig::array matrix = ig::asarray({{1, 2, 3}, {4, 5, 6}});
  EXPECT_TRUE(matches(matrix, {ig::int32, {2, 3}, {1, 2, 3, 4, 5, 6}}));
  EXPECT_EQ(matrix.device(), ig::default_device());
  EXPECT_EQ(matrix.strides(), ig::dims(3, 1));
  EXPECT_EQ(matrix.ndim(), 2);
  EXPECT_EQ(matrix.size(), 6);
  EXPECT_EQ(matrix.shape(-1), 3);

  const float values[] = {1.5F, 2.5F};
  EXPECT_TRUE(matches(ig::asarray(std::span<const float>(values)), {ig::float32, {2}, {1.5, 2.5}}));
  EXPECT_TRUE(matches(ig::asarray(2.5), {ig::float64, {}, {2.5}}));
  EXPECT_TRUE(matches(ig::asarray({{true}, {false}}), {ig::boolean, {2, 1}, {1, 0}}));
  EXPECT_TRUE(matches(ig::asarray({1, 2}, ig::float16), {ig::float16, {2}, {1, 2}}));
  EXPECT_TRUE(matches(ig::asarray(std::vector<double>{}), {ig::float64, {0}, {}}));
  EXPECT_FAILS(shape, "asarray", ig::asarray({{1, 2}, {3}}));
}

TEST_P(Creation, AsarrayCopiesAtOnce) {
  std::vector<int> values = {1, 2, 3};
  const ig::array same = ig::asarray(values);
  const ig::array cast = ig::asarray(values, ig::float32);
  values.assign(3, 9);
  EXPECT_TRUE(holds(same, {1, 2, 3}));
  EXPECT_TRUE(holds(cast, {1, 2, 3}));
}

TEST_P(Creation, ConstantsInEveryType) {
  for (const ig::dtype type : ig::all_dtypes) {
    const ig::array model = ig::empty({3, 5}, type);
    const auto all = [&](int value) { return tabulate(type, {3, 5}, [=](std::int64_t) { return value; }); };
    EXPECT_TRUE(matches(ig::zeros({3, 5}, type), all(0)));
    EXPECT_TRUE(matches(ig::ones({3, 5}, type), all(1)));
    EXPECT_TRUE(matches(ig::full({3, 5}, 1, type), all(1)));
    EXPECT_TRUE(matches(ig::zeros_like(model), all(0)));
    EXPECT_TRUE(matches(ig::ones_like(model), all(1)));
    EXPECT_TRUE(matches(ig::empty_like(model).assign(true), all(1)));
    if (type != ig::boolean) {
      EXPECT_TRUE(matches(ig::full_like(model, 7), all(7)));
    }
  }
}

TEST_P(Creation, AnotherTypeMayBeGivenBesideAModel) {
  const ig::array model = ig::empty({2}, ig::uint8);
  EXPECT_TRUE(matches(ig::zeros_like(model, ig::float32), {ig::float32, {2}, {0, 0}}));
  EXPECT_TRUE(matches(ig::ones_like(model, ig::boolean), {ig::boolean, {2}, {1, 1}}));
  EXPECT_TRUE(matches(ig::full_like(model, -0.5, ig::float16), {ig::float16, {2}, {-0.5, -0.5}}));
  EXPECT_EQ(ig::empty_like(model, ig::complex64).dtype(), ig::complex64);
}

TEST_P(Creation, FullKeepsEveryBitOfItsValue) {
  EXPECT_TRUE(matches(ig::full({1}, INT64_MAX), {ig::int64, {1}, {INT64_MAX}}));
  EXPECT_TRUE(matches(ig::full({1}, UINT64_MAX), {ig::uint64, {1}, {UINT64_MAX}}));
  EXPECT_TRUE(matches(ig::full({}, true), {ig::boolean, {}, {1}}));
  EXPECT_TRUE(matches(ig::full({1}, -0.0), {ig::float64, {1}, {-0.0}}, {.signed_zeros = true}));
  EXPECT_TRUE(matches(ig::full({1}, std::complex(0.1, -0.2)), {ig::complex128, {1}, {number(0.1, -0.2)}}));
  EXPECT_FAILS(value, "300", ig::full({1}, 300, ig::uint8));
}

TEST_P(Creation, AWriteToAConstantChangesOneElement) {
  const ig::array x = ig::zeros({2, 2});
  x(0, 1) = 5;
  EXPECT_TRUE(holds(x, {0, 5, 0, 0}));
}

TEST_P(Creation, Arange) {
  EXPECT_TRUE(matches(ig::arange(4), {ig::int64, {4}, {0, 1, 2, 3}}));
  EXPECT_TRUE(matches(ig::arange(2, 5, ig::float32), {ig::float32, {3}, {2, 3, 4}}));
  EXPECT_TRUE(matches(ig::arange(2, 9, 3), {ig::int64, {3}, {2, 5, 8}}));
  EXPECT_TRUE(matches(ig::arange(5, -1, -2), {ig::int64, {3}, {5, 3, 1}}));
  EXPECT_TRUE(matches(ig::arange(0, 1, 0.25), {ig::float64, {4}, {0, 0.25, 0.5, 0.75}}));
  EXPECT_TRUE(matches(ig::arange(2.5), {ig::float64, {3}, {0, 1, 2}}));
  EXPECT_TRUE(matches(ig::arange(3, 3), {ig::int64, {0}, {}}));
  EXPECT_TRUE(matches(ig::arange(-3), {ig::int64, {0}, {}}));
  for (const ig::dtype type : ig::all_dtypes) {
    if (type == ig::boolean) continue;
    EXPECT_TRUE(matches(ig::arange(101, type), counting({101}, type)));
  }
  EXPECT_FAILS(value, "arange", ig::arange(0, 5, 0));
  EXPECT_FAILS(value, "arange", ig::arange(quiet_nan));
  EXPECT_THROW(ig::arange(infinity), ig::error);
}

TEST_P(Creation, ArangeIsExactOverTheWholeIntegerRange) {
  EXPECT_TRUE(holds(ig::arange(INT64_MAX - 2, INT64_MAX), {INT64_MAX - 2, INT64_MAX - 1}));
  EXPECT_TRUE(holds(ig::arange(INT64_MIN, INT64_MAX, INT64_MAX), {INT64_MIN, -1, INT64_MAX - 1}));
}

TEST_P(Creation, ArangeDoesNotCountInItsOwnType) {
  EXPECT_TRUE(matches(ig::arange(5000, ig::float16), counting({5000}, ig::float16)));
}

TEST_P(Creation, Linspace) {
  EXPECT_TRUE(matches(ig::linspace(0, 1, 5), {ig::float64, {5}, {0, 0.25, 0.5, 0.75, 1}}));
  EXPECT_TRUE(holds(ig::linspace(1, 0, 4, {.endpoint = false}), {1, 0.75, 0.5, 0.25}));
  EXPECT_TRUE(holds(ig::linspace(3, 9, 1), {3}));
  EXPECT_TRUE(has(ig::linspace(3, 9, 0), {0}, {}));
  for (const ig::dtype type : types_where(is_inexact)) {
    const host_array expected = tabulate(type, {1001}, [](std::int64_t i) { return 1 + i * 0.002L; });
    EXPECT_TRUE(matches(ig::linspace(1, 3, 1001, {.dtype = type}), expected, {.epsilons = 2}));
  }
  EXPECT_THROW(ig::linspace(0, 1, -1), ig::error);
}

TEST_P(Creation, LinspaceEndsExactlyAtItsBounds) {
  for (int count = 2; count < 60; ++count) {
    const std::vector<double> values = ig::linspace(0.1, 1.7, count).to_vector<double>();
    EXPECT_EQ(values.front(), 0.1);
    EXPECT_EQ(values.back(), 1.7);
  }
}

TEST_P(Creation, Eye) {
  for (const ig::dtype type : ig::all_dtypes) {
    EXPECT_TRUE(matches(ig::eye(2, type), {type, {2, 2}, {1, 0, 0, 1}}));
    EXPECT_TRUE(matches(ig::eye(2, 3, type), {type, {2, 3}, {1, 0, 0, 0, 1, 0}}));
  }
  for (int k = -6; k <= 8; ++k) {
    const auto on_diagonal = [=](std::int64_t i) { return i % 7 - i / 7 == k ? 1 : 0; };
    EXPECT_TRUE(matches(ig::eye(5, 7, k), tabulate(ig::float64, {5, 7}, on_diagonal))) << k;
  }
  for (const std::int64_t k : {-70, -59, -1, 0, 7, 48, 49}) {
    const ig::array diagonals = ig::arange(49) - ig::expand_dims(ig::arange(60), 1);
    EXPECT_TRUE(ig::all(ig::eye(60, 49, k, ig::float32) == (diagonals == k)).item<bool>()) << k;
  }
  EXPECT_TRUE(holds(ig::eye(2, 2, INT64_MIN), {0, 0, 0, 0}));
  EXPECT_TRUE(has(ig::eye(0), {0, 0}, {}));
}

TEST_P(Creation, RankGoesUpTo32) {
  ig::dims shape = ig::dims::filled(32, 1);
  shape[0] = shape[17] = 2;
  const ig::array x = ig::reshape(ig::asarray({1, 2, 3, 4}), shape);
  EXPECT_TRUE(holds(ig::transpose(x) + 1, {2, 4, 3, 5}));
  EXPECT_FAILS(shape, "32", ig::expand_dims(x));
}

TEST_P(Creation, BadSizesAreRefused) {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  EXPECT_FAILS(size, "", ig::empty({huge, huge}));
  EXPECT_FAILS(size, "", ig::zeros({huge, huge}));
  EXPECT_FAILS(size, "", ig::ones({huge, huge / 8}, ig::complex128));
  EXPECT_FAILS(size, "", ig::eye(huge));
  EXPECT_FAILS(size, "", ig::broadcast_to(ig::ones({1}), {huge, huge}));
  EXPECT_FAILS(size, "", ig::ones({huge, 1}) + ig::ones({huge}));
  EXPECT_FAILS(shape, "-1", ig::zeros({2, -1}));
  EXPECT_FAILS(shape, "-2", ig::empty({-2, 0}));
  EXPECT_EQ(ig::zeros({huge, 0}).size(), 0);
}

}  // namespace
}  // namespace ingot_test
