#include <numeric>

#include "support/test.hpp"

namespace ingot_test {
namespace {

long double size_of(const numbers& run) { return static_cast<long double>(run.size()); }

number total(const numbers& run) { return std::accumulate(run.begin(), run.end(), number{}); }
number average(const numbers& run) { return total(run) / size_of(run); }

number variance(const numbers& run) {
  const number centre = average(run);
  long double squares = 0;
  for (const number value : run) squares += std::norm(value - centre);
  return squares / size_of(run);
}

template <class Order>
std::int64_t first_extreme(const numbers& run) {
  return std::ranges::min_element(run, Order{}, [](number value) { return value.real(); }) - run.begin();
}

number nonzeros(const numbers& run) { return size_of(run) - std::ranges::count(run, number{}); }

template <int Order>
number norm(const numbers& run) {
  long double result = 0;
  for (const number value : run) {
    if (Order == 0) result = std::max(result, std::abs(value));
    if (Order != 0) result += Order == 1 ? std::abs(value) : std::norm(value);
  }
  return Order == 2 ? std::sqrt(result) : result;
}

ig::dtype widened(ig::dtype type) {
  if (is_inexact(type)) return type;
  return ig::is_unsigned_integer(type) ? ig::uint64 : ig::int64;
}
ig::dtype inexact(ig::dtype type) { return is_inexact(type) ? type : ig::float64; }
ig::dtype magnitude(ig::dtype type) { return ig::real_type(inexact(type)); }
ig::dtype same(ig::dtype type) { return type; }
ig::dtype position(ig::dtype /*type*/) { return ig::int64; }
ig::dtype truth(ig::dtype /*type*/) { return ig::boolean; }

struct reduction_rule {
  std::string_view name;
  ig::array (*call)(const ig::array&, const ig::axes&, bool keepdims);
  ig::dtype (*result)(ig::dtype);
  number (*fold)(const numbers&);
  tolerance within{};
  bool needs_order = false;
};

#define REDUCTION(name, function, ...)                                         \
  name, [](const ig::array& x, const ig::axes& axis, bool keepdims) {          \
    return ig::function(x, {.axis = axis, .keepdims = keepdims, __VA_ARGS__}); \
  }

const reduction_rule rules[] = {
    {REDUCTION("sum", sum, ), widened, total, {.epsilons = 2, .floor = 8}},
    {REDUCTION("prod", prod, ),
     widened,
     [](const numbers& run) { return std::accumulate(run.begin(), run.end(), number{1}, std::multiplies{}); },
     {.epsilons = 8}},
    {REDUCTION("mean", mean, ), inexact, average, {.epsilons = 2, .floor = 2}},
    {REDUCTION("var", var, ), magnitude, variance, {.epsilons = 8, .floor = 1}},
    {REDUCTION("std", std, ),
     magnitude,
     [](const numbers& run) { return std::sqrt(variance(run)); },
     {.epsilons = 8, .floor = 1}},
    {REDUCTION("min", min, ),
     same,
     [](const numbers& run) { return run[first_extreme<std::less<>>(run)]; },
     {},
     true},
    {REDUCTION("max", max, ),
     same,
     [](const numbers& run) { return run[first_extreme<std::greater<>>(run)]; },
     {},
     true},
    {REDUCTION("argmin", argmin, ),
     position,
     [](const numbers& run) -> number { return first_extreme<std::less<>>(run); },
     {},
     true},
    {REDUCTION("argmax", argmax, ),
     position,
     [](const numbers& run) -> number { return first_extreme<std::greater<>>(run); },
     {},
     true},
    {REDUCTION("any", any, ), truth, [](const numbers& run) -> number { return nonzeros(run) != number{}; }},
    {REDUCTION("all", all, ), truth,
     [](const numbers& run) -> number { return nonzeros(run) == size_of(run); }},
    {REDUCTION("count_nonzero", count_nonzero, ), position, nonzeros},
    {REDUCTION("1-norm", linalg::vector_norm, .ord = 1), magnitude, norm<1>, {.epsilons = 4}},
    {REDUCTION("2-norm", linalg::vector_norm, .ord = 2), magnitude, norm<2>, {.epsilons = 4}},
    {REDUCTION("infinity norm", linalg::vector_norm, .ord = ig::inf), magnitude, norm<0>, {.epsilons = 2}},
};

const reduction_rule& rule_named(std::string_view name) {
  return *std::ranges::find(rules, name, &reduction_rule::name);
}

operation along(const reduction_rule& rule, const ig::dims& axes, domain inputs = domain::small) {
  return {
      std::string(rule.name) + " over " + ig::to_string(axes),
      [&rule, axes](const arrays& x) { return rule.call(x[0], axes, false); },
      [&rule, axes](const host_arrays& x) { return map_axes(x[0], axes, rule.result(x[0].type), rule.fold); },
      rule.within, inputs};
}

void check_in_every_type(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const reduction_rule& rule = rule_named(name);
    for (const ig::dtype type : ig::all_dtypes) {
      const bool whole_range = is_inexact(type) || rule.within.epsilons == 0;
      const host_array x = sample(type, {37, 7}, 0, whole_range ? domain::ordinary : domain::small);
      if (rule.needs_order && ig::is_complex(type)) {
        EXPECT_FAILS(type, name, rule.call(upload(x), {}, false));
      } else {
        check(along(rule, {1}), {x});
      }
    }
  }
}

DEVICE_SUITE(Reductions);

TEST_P(Reductions, SumsAndProducts) { check_in_every_type({"sum", "prod", "mean"}); }
TEST_P(Reductions, Spreads) { check_in_every_type({"var", "std"}); }
TEST_P(Reductions, Extremes) { check_in_every_type({"min", "max", "argmin", "argmax"}); }
TEST_P(Reductions, Truths) { check_in_every_type({"any", "all", "count_nonzero"}); }
TEST_P(Reductions, Norms) { check_in_every_type({"1-norm", "2-norm", "infinity norm"}); }

TEST_P(Reductions, OverEverySetOfAxes) {
  for (int set = 0; set < 16; ++set) {
    ig::dims axes;
    for (int axis = 0; axis < 4; ++axis) {
      if ((set >> axis) % 2 == 1) axes.push_back(axis);
    }
    for (const char* name : {"sum", "argmax", "var"}) {
      check(along(rule_named(name), axes), {sample(ig::float32, {3, 5, 4, 7}, 0, domain::small)});
    }
  }
}

// Small whole numbers tie often, so these also check that the first extreme wins in every layout.
TEST_P(Reductions, OverEveryLayout) {
  constexpr layout layouts[] = {layout::transposed, layout::reversed, layout::offset, layout::stepped,
                                layout::broadcast};
  for (const ig::dims& axes : {ig::dims{0}, ig::dims{1}, ig::dims{0, 1}}) {
    for (const char* name : {"sum", "argmin"}) {
      check_over(along(rule_named(name), axes), {{67, 130}}, {ig::float32, ig::int8}, layouts);
    }
  }
}

void check_shapes(const char* name) {
  const std::pair<ig::dims, ig::dims> cases[] = {{{1}, {0}},
                                                 {{31}, {0}},
                                                 {{1025}, {0}},
                                                 {{300007}, {0}},
                                                 {{1 << 17}, {0}},
                                                 {{40001, 3}, {0}},
                                                 {{40001, 3}, {1}},
                                                 {{3, 40001}, {0}},
                                                 {{3, 40001}, {1}},
                                                 {{256, 512}, {0}},
                                                 {{256, 512}, {1}},
                                                 {{301, 67}, {1}},
                                                 {{2, 20001, 2}, {1}},
                                                 {{130, 5, 131}, {0, 2}},
                                                 {{2, 3, 2, 3, 2, 3, 2, 3}, {0, 2, 4, 6}}};
  for (const auto& [shape, axes] : cases) {
    check(along(rule_named(name), axes), {sample(ig::float32, shape, 0, domain::small)});
  }
}

TEST_P(Reductions, SumOfEveryShape) { check_shapes("sum"); }
TEST_P(Reductions, VarianceOfEveryShape) { check_shapes("var"); }
TEST_P(Reductions, ArgmaxOfEveryShape) { check_shapes("argmax"); }
TEST_P(Reductions, NormOfEveryShape) { check_shapes("2-norm"); }

TEST_P(Reductions, EachOverALongRunAndDownColumns) {
  for (const reduction_rule& rule : rules) {
    // One element stands out, at the very end; the signs keep the product in range.
    host_array x = tabulate(ig::float64, {20011, 3}, [](std::int64_t i) { return i % 7 == 0 ? -1 : 1; });
    x.values.back() = rule.name == "all" ? 0 : rule.name.ends_with("min") ? -5 : 5;
    if (rule.name == "any") std::fill(x.values.begin(), x.values.end() - 1, 0);
    check(along(rule, {0, 1}), {x});
    check(along(rule, {0}), {x});
  }
}

// A run is taken in blocks, rows and single values, or beside its neighbours if they are many.
TEST_P(Reductions, EachOverRowsOfManyLengths) {
  const std::int64_t step = ig::default_device().is_gpu() ? 173 : 1;
  for (std::int64_t length = 1; length < 560; length += std::max(step, length / 24)) {
    for (const std::int64_t rows : {2, 19}) {
      const ig::dtype type = length % 2 == 0 ? ig::float32 : ig::float64;
      const host_array x = sample(type, {rows, length}, length, domain::small);
      for (const char* name : {"sum", "var", "max", "argmin", "2-norm", "count_nonzero"})
        check(along(rule_named(name), {1}), {x});
      const host_array powers = tabulate(type, {rows, length}, [](std::int64_t i) {
        return std::array{-2.0, 1.0, 0.5}[i % 3];
      });
      check(along(rule_named("prod"), {1}), {powers});
    }
  }
}

TEST_P(Reductions, KeepdimsNegativeAxesAndTheDefault) {
  const ig::array x = upload(sample(ig::float32, {2, 3, 4}));
  for (const reduction_rule& rule : rules) {
    SCOPED_TRACE(rule.name);
    EXPECT_TRUE(matches(rule.call(x, {-1, 1}, true), ig::reshape(rule.call(x, {1, 2}, false), {2, 1, 1})));
    EXPECT_TRUE(matches(rule.call(x, {}, true), ig::reshape(rule.call(x, {0, 1, 2}, false), {1, 1, 1})));
    EXPECT_FAILS(index, "3", rule.call(x, 3, false));
    EXPECT_FAILS(index, "-4", rule.call(x, -4, false));
    EXPECT_THROW(rule.call(x, {0, -3}, false), ig::error);
  }
}

TEST_P(Reductions, OfScalarsAndEmptyArrays) {
  const host_array none = sample(ig::float32, {0, 3});
  for (const reduction_rule& rule : rules) {
    check(along(rule, {}), {sample(ig::float32, {})});
    check(along(rule, {1}), {none});
    if (rule.needs_order) {
      EXPECT_FAILS(shape, rule.name, rule.call(upload(none), 0, false));
    } else {
      check(along(rule, {0}), {none});
    }
  }
}

TEST_P(Reductions, OfPendingViewsAndBroadcasts) {
  const ig::array grid = ig::asarray({{10}, {20}}) + ig::arange(3, ig::int32);
  EXPECT_TRUE(holds(ig::sum(ig::transpose(grid), {.axis = 1}), {30, 32, 34}));
  EXPECT_TRUE(holds(ig::argmax(ig::flip(grid * 1, 1)), {3}));
  EXPECT_TRUE(holds(ig::sum(ig::reshape(grid * 1, {3, 2}), {.axis = 0}), {43, 53}));
  EXPECT_TRUE(holds(grid - ig::mean(grid, {.axis = -1, .keepdims = true}), {-1, 0, 1, -1, 0, 1}));
}

}  // namespace
}  // namespace ingot_test
