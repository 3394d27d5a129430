#include "support/test.hpp"

namespace ingot_test {
namespace {

static_assert(std::is_base_of_v<ig::error, ig::shape_error> && std::is_base_of_v<std::exception, ig::error>);

DEVICE_SUITE(Errors);

TEST_P(Errors, AreCaughtByTheirOwnClass) {
  const ig::array x = ig::ones({2, 3});
  EXPECT_THROW(x + ig::ones({2}), ig::shape_error);
  EXPECT_THROW(x(2), ig::index_error);
  EXPECT_THROW(~x, ig::type_error);
  EXPECT_THROW(ig::arange(0, 1, 0), ig::value_error);
  EXPECT_THROW(ig::empty({INT64_MAX, 2}), ig::size_error);
  EXPECT_THROW(ig::gpu(ig::gpu_count()), ig::device_error);
}

TEST_P(Errors, NameTheOperationAndBothShapesAtTheLineThatIsWrong) {
  const ig::array x = ig::ones({2, 3});
  const ig::array y = ig::ones({4});
  for (const char* mention : {"add: ", "(2, 3)", "(4,)"}) EXPECT_FAILS(shape, mention, x + y);
  EXPECT_FAILS(shape, "where: ", ig::where(x > 0, y, 0));
  EXPECT_FAILS(shape, "(4,)", ig::clip(x, y, 1));
}

TEST_P(Errors, ARefusedWriteChangesNothing) {
  guarded_array x(sample(ig::int32, {2, 3}), layout::offset);
  const ig::array reader = x.view() * 1;
  EXPECT_FAILS(shape, "(2,)", x.view() += ig::ones({2}, ig::int32));
  EXPECT_FAILS(shape, "(4, 2, 3)", x.view() += ig::ones({4, 2, 3}, ig::int32));
  EXPECT_FAILS(shape, "(2, 3)", x.view()(0) = x.view());
  EXPECT_FAILS(type, "float64", x.view() += 0.5);
  EXPECT_FAILS(type, "int32", x.view() /= 2);
  EXPECT_FAILS(type, "float32", x.view().assign(ig::ones({2, 3}, ig::float32)));
  EXPECT_FAILS(value, "int32", x.view().assign(INT64_MAX));
  EXPECT_TRUE(x.unchanged());
  EXPECT_TRUE(matches(reader, x.initial()));
}

TEST_P(Errors, AttemptReturnsTheValueOrTheError) {
  ig::array x = ig::asarray({1, 2});
  auto good = ig::attempt([&] { return x + 1; });
  ASSERT_TRUE(good);
  EXPECT_TRUE(holds(good.value(), {2, 3}));

  auto bad = ig::attempt([&] { return x + ig::ones({3}); });
  ASSERT_FALSE(bad);
  EXPECT_EQ(bad.error().code(), ig::error_code::shape);
  EXPECT_THROW(bad.value(), ig::shape_error);
  EXPECT_FAILS(shape, bad.error().what(), bad.value());

  EXPECT_TRUE(ig::attempt([&] { x += 1; }));
  EXPECT_FALSE(ig::attempt([&] { x += 0.5; }));
  EXPECT_TRUE(holds(x, {2, 3}));
}

TEST(Attempt, LetsOtherExceptionsPass) {
  EXPECT_THROW(static_cast<void>(ig::attempt([] { throw std::logic_error("the caller's own"); })),
               std::logic_error);
}

}  // namespace
}  // namespace ingot_test
