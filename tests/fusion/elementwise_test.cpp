#include "fusion/elementwise_table.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

/// Ordinary samples, then every pairing of special values.
host_arrays hard_inputs(ig::dtype first, ig::dtype second, bool with_special_values) {
  host_arrays inputs = {sample(first, {301}, 1), sample(second, {301}, 2)};
  if (!with_special_values) return inputs;
  const host_array left = special_values(first);
  const host_array right = special_values(second);
  for (const number a : left.values) {
    for (const number b : right.values) {
      inputs[0].values.push_back(a);
      inputs[1].values.push_back(b);
    }
  }
  for (host_array& input : inputs) input.shape = {input.values.size()};
  return inputs;
}

void check_rule(const elementwise_rule& rule, ig::dtype first, ig::dtype second) {
  const ig::dtype common = ig::result_type(first, second);
  // Complex arithmetic on infinities has no one answer; complex_test.cpp has the edges that do.
  host_arrays inputs = hard_inputs(first, second, !ig::is_complex(common) || rule.complex_epsilons == 0);
  if (rule.working_type(common)) {
    inputs.resize(rule.arity);
    check(rule.as_operation(common), inputs);
  } else {
    EXPECT_FAILS(type, rule.name, rule.call({upload(inputs[0]), upload(inputs[1])})) << common;
  }
}

void check_in_every_type(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    for (const ig::dtype type : ig::all_dtypes) check_rule(rule_named(name), type, type);
  }
}

DEVICE_SUITE(Elementwise);

TEST_P(Elementwise, Arithmetic) { check_in_every_type({"add", "subtract", "multiply", "divide"}); }
TEST_P(Elementwise, FlooredDivision) { check_in_every_type({"floor_divide", "remainder"}); }
TEST_P(Elementwise, Signs) { check_in_every_type({"negative", "positive", "abs"}); }
TEST_P(Elementwise, Extremes) { check_in_every_type({"minimum", "maximum"}); }
TEST_P(Elementwise, ComplexParts) { check_in_every_type({"real", "imag", "conj"}); }
TEST_P(Elementwise, Functions) { check_in_every_type({"sqrt", "exp", "log", "erf", "tanh"}); }

TEST_P(Elementwise, Comparisons) {
  check_in_every_type({"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"});
}

TEST_P(Elementwise, Logic) {
  check_in_every_type({"logical_and", "logical_or", "logical_xor", "logical_not"});
}

TEST_P(Elementwise, Bits) {
  check_in_every_type({"bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_invert", "bitwise_left_shift",
                       "bitwise_right_shift"});
}

TEST_P(Elementwise, MixedTypesMeetInTheirCommonType) {
  const std::pair<ig::dtype, ig::dtype> pairs[] = {
      {ig::boolean, ig::uint8},    {ig::int8, ig::uint8},    {ig::uint32, ig::int16},
      {ig::int64, ig::uint64},     {ig::uint64, ig::int8},   {ig::uint8, ig::float16},
      {ig::float16, ig::bfloat16}, {ig::int32, ig::float32}, {ig::float64, ig::complex64}};
  for (const auto& [first, second] : pairs) {
    for (const char* name : {"add", "divide", "less", "equal", "bitwise_and"}) {
      check_rule(rule_named(name), first, second);
    }
  }
}

TEST_P(Elementwise, FunctionsAreAccurateOverTheirWholeRange) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    const long double low = std::log2(limits_of(type).tiniest);
    const long double high = std::log2(limits_of(type).highest);
    constexpr int count = 4001;
    // Even in the exponent, then even in the span where exp neither overflows nor vanishes.
    const host_array x = tabulate(type, {2 * count}, [&](std::int64_t i) {
      const long double power = low - 1 + (high - low + 2) * (i % count) / count;
      return i < count ? std::exp2(power) * (i % 3 == 0 ? -1 : 1) : power * std::log(2.0L);
    });
    for (const char* name : {"sqrt", "exp", "log", "erf", "tanh"})
      check(rule_named(name).as_operation(type), {x});
  }
}

TEST_P(Elementwise, WhereSelectsInEveryType) {
  const operation select = {
      "where",
      [](const arrays& x) { return ig::where(x[0], x[1], x[2]); },
      [](const host_arrays& x) {
        return map_elements(x, x[1].type, [](const numbers& v) { return v[0] != number{} ? v[1] : v[2]; });
      },
      {.signed_zeros = true}};
  for (const ig::dtype type : ig::all_dtypes) {
    const host_arrays values = hard_inputs(type, type, true);
    check(select, {sample(ig::boolean, values[0].shape), values[0], values[1]});
  }
  check(select, {sample(ig::float32, {4, 1}, 0, domain::small), sample(ig::int8, {5}), sample(ig::int8, {})});
}

TEST_P(Elementwise, ClipIsMaximumThenMinimum) {
  const operation clip = {
      "clip", [](const arrays& x) { return ig::clip(x[0], x[1], x[2]); },
      [](const host_arrays& x) {
        return rule_named("minimum").reference({rule_named("maximum").reference({x[0], x[1]}), x[2]});
      }};
  for (const ig::dtype type : ig::all_dtypes) {
    if (ig::is_complex(type)) continue;
    const host_arrays values = hard_inputs(type, type, true);
    check(clip, {values[0], values[1], sample(type, values[0].shape, 3)});
  }
  EXPECT_TRUE(holds(ig::clip(ig::asarray({-5.0, 0.5, quiet_nan, 5.0}), 0, 1), {0, 0.5, quiet_nan, 1}));
}

TEST_P(Elementwise, OperatorsAreTheirFunctions) {
  const host_arrays inputs = {sample(ig::int32, {64}, 1, domain::small),
                              sample(ig::int32, {64}, 2, domain::small)};
  const ig::array a = upload(inputs[0]);
  const ig::array b = upload(inputs[1]);
  const std::pair<const char*, ig::array> results[] = {{"add", a + b},
                                                       {"subtract", a - b},
                                                       {"multiply", a * b},
                                                       {"divide", a / b},
                                                       {"remainder", a % b},
                                                       {"bitwise_and", a & b},
                                                       {"bitwise_or", a | b},
                                                       {"bitwise_xor", a ^ b},
                                                       {"bitwise_left_shift", a << b},
                                                       {"bitwise_right_shift", a >> b},
                                                       {"logical_and", a && b},
                                                       {"logical_or", a || b},
                                                       {"equal", a == b},
                                                       {"not_equal", a != b},
                                                       {"less", a < b},
                                                       {"less_equal", a <= b},
                                                       {"greater", a > b},
                                                       {"greater_equal", a >= b},
                                                       {"positive", +a},
                                                       {"negative", -a},
                                                       {"bitwise_invert", ~a},
                                                       {"logical_not", !a}};
  for (const auto& [name, result] : results)
    EXPECT_TRUE(matches(result, rule_named(name).reference(inputs))) << name;
}

}  // namespace
}  // namespace ingot_test
