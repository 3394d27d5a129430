#include <memory>

#include "support/test.hpp"
#include "support/work_meter.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(CustomFunction);

int collatz_steps(std::int64_t n) {
  int steps = 0;
  for (; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

ig::custom_function collatz() {
  return {"steps", R"(
    int steps(int64_t n) {
      int count = 0;
      for (; n > 1; ++count) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      return count;
    })",
          collatz_steps};
}

ig::custom_function shifted_by(int amount) {
  return {"shift", "double shift(double x) { return x + " + std::to_string(amount) + "; }",
          [amount](double x) { return x + amount; }};
}

TEST_P(CustomFunction, RunsALoopThatNoExpressionCanSay) {
  EXPECT_TRUE(holds(collatz()(ig::asarray({1, 2, 3, 6, 27})), {0, 1, 7, 8, 111}));
  EXPECT_EQ(collatz()(ig::arange(3)).dtype(), ig::int32);
}

TEST_P(CustomFunction, FusesWithWhatIsAroundIt) {
  const work_meter meter;
  // Below a million, the longest chain starts at 837799.
  EXPECT_EQ(ig::argmax(collatz()(ig::arange(999'999) + 1) * 2).item<std::int64_t>() + 1, 837'799);
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(CustomFunction, TakesEveryLayoutAndConvertsItsArguments) {
  const ig::custom_function gap("gap", "__device__ double gap(double a, double b) { return fabs(a - b); }",
                                [](double a, double b) { return std::fabs(a - b); });
  const operation op{.name = "gap",
                     .call = [&](const arrays& x) { return gap(x[0], x[1]); },
                     .reference =
                         [](const host_arrays& x) {
                           return map_elements(x, ig::float64,
                                               [](const numbers& v) { return std::abs(v[0] - v[1]); });
                         },
                     .inputs = domain::small};
  check_over(op, {{37, 50}, {37, 50}}, {ig::int16, ig::float16, ig::float64});
}

TEST_P(CustomFunction, TakesSixArgumentsOfMixedTypesAndShapes) {
  const ig::custom_function mix(
      "mix",
      "float mix(bool on, int8_t a, float b, double c, uint64_t d, int e) { return on ? a + b + c + d + e : "
      "0; }",
      [](bool on, std::int8_t a, float b, double c, std::uint64_t d, int e) {
        return on ? static_cast<float>(a + static_cast<double>(b) + c + static_cast<double>(d) + e) : 0.0F;
      });
  EXPECT_TRUE(
      has(mix(ig::asarray({{true}, {false}}), -1, ig::asarray({0.5F, 1.5F}), 10, 100, ig::asarray(1000)),
          {2, 2}, {1109.5, 1110.5, 0, 0}));
}

TEST_P(CustomFunction, TwoOfOneNameStayApart) {
  const ig::array x = ig::eval(ig::arange(2.0));
  EXPECT_TRUE(holds(shifted_by(1)(x), {1, 2}));
  EXPECT_TRUE(holds(shifted_by(2)(x), {2, 3}));
  EXPECT_TRUE(holds(shifted_by(1)(shifted_by(20)(shifted_by(1)(x))), {22, 23}));
}

TEST_P(CustomFunction, LivesAsLongAsAPendingArrayNeedsIt) {
  const auto state = std::make_shared<int>(3);
  const ig::array result = ig::custom_function(
      "f", "int f(int x) { return 3 * x; }", [state](int x) { return *state * x; })(ig::arange(3, ig::int32));
  EXPECT_EQ(state.use_count(), 2);
  EXPECT_TRUE(holds(result, {0, 3, 6}));
  EXPECT_EQ(state.use_count(), 1);
}

TEST_P(CustomFunction, SourceAsEditorsSaveItCompiles) {
  const ig::custom_function twice(
      "twice", "\xEF\xBB\xBF// {0} {}\r\nint twice(int x) {\r\n\treturn 2 * x;\r\n} // end",
      [](int x) { return 2 * x; });
  EXPECT_TRUE(holds(twice(ig::asarray({4})), {8}));
}

TEST_P(CustomFunction, BadCallsAreRefused) {
  const auto same = [](int x) { return x; };
  const ig::array x = ig::arange(3);
  EXPECT_FAILS(value, "not an identifier", ig::custom_function("f(x); g", "int f(x); g", same));
  EXPECT_FAILS(value, "does not define same",
               ig::custom_function("same", "int f(int x) { return x; }", same));
  EXPECT_FAILS(value, "takes 1 arguments, not 2", collatz()(x, x));
  EXPECT_FAILS(type, "float64", collatz()(x * 0.5));
  EXPECT_FAILS(type, "must be an array", collatz()(3));
}

TEST_P(CustomFunction, AFailureLeavesTheArrayPending) {
  const ig::custom_function broken("broken", "int broken(int x) {\n  return y;\n}",
                                   [](int /*x*/) -> int { throw ig::value_error("broken(2): no y"); });
  const ig::array result = broken(ig::arange(100'000, ig::int32));
  EXPECT_FAILS(value, "broken(2)", ig::eval(result));
  EXPECT_TRUE(ig::is_pending(result));
}

}  // namespace
}  // namespace ingot_test
