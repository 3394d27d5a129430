#include "model.hpp"

namespace ingot_test::tensors {
namespace {

DEVICE_SUITE(Einsum);
DEVICE_SUITE(EinsumInto);
DEVICE_SUITE(Tensordot);

const lengths small{{'i', 3}, {'j', 4}, {'k', 5}, {'l', 2}};
const lengths medium{{'i', 30}, {'j', 20}, {'k', 17}, {'l', 6}};

ig::array counted(const ig::dims& shape) { return upload(counting(shape, ig::float64)); }

TEST_P(Einsum, GivesKnownValues) {
  const ig::array a = counted({2, 3});
  const ig::array square = counted({3, 3});
  EXPECT_TRUE(has(ig::einsum("ii", square), {}, {12}));
  EXPECT_TRUE(has(ig::einsum("ii->i", square), {3}, {0, 4, 8}));
  EXPECT_TRUE(has(ig::einsum("ba", a), {3, 2}, {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(has(ig::einsum("aB", a), {3, 2}, {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(has(ig::einsum("i...->...", a), {3}, {3, 5, 7}));
  EXPECT_TRUE(has(ig::einsum(" i j , j -> i ", a, a(0)), {2}, {5, 14}));
  EXPECT_TRUE(has(ig::einsum(",i", a(1, 0), a(0)), {3}, {0, 3, 6}));
  EXPECT_TRUE(has(ig::einsum("", a(1, 1)), {}, {4}));
  EXPECT_TRUE(has(ig::einsum("ij,jk,kl->li", a, square, square), {3, 2}, {180, 558, 234, 720, 288, 882}));
}

TEST_P(Einsum, TakesIntegerModes) {
  const ig::array a = counted({2, 3});
  const ig::array b = counted({3, 4});
  const ig::array product = ig::matmul(a, b);
  EXPECT_TRUE(matches(ig::einsum({{{0, 700}, {700, 2}}, {2, 0}}, a, b), ig::transpose(product)));
  EXPECT_TRUE(matches(ig::einsum(ig::einsum_expression::implicit({{9, 1}, {1, 10}}), a, b), product));
  EXPECT_TRUE(matches(ig::einsum({{{ig::ellipsis_mode, 0}, {0, 1}}, {ig::ellipsis_mode, 1}}, a, b), product));
  EXPECT_TRUE(has(ig::einsum({{{0, 1}, {0, 1}}, {}}, a, a), {}, {55}));
}

TEST_P(Einsum, TracesARingOfHundredsOfMatrices) {
  constexpr int count = 300;
  std::vector<ig::dims> modes(count);
  for (int i = 0; i < count; ++i) modes[i] = {i, (i + 1) % count};
  std::ranges::shuffle(modes, std::mt19937(1));
  // Its nth power is [[1, n], [0, 1]].
  const ig::array shear = ig::reshape(ig::asarray({1.0, 1.0, 0.0, 1.0}), {2, 2});
  EXPECT_TRUE(has(ig::einsum({modes, {}}, arrays(count, shear)), {}, {2}));
  std::erase(modes, ig::dims{count - 1, 0});
  EXPECT_TRUE(
      has(ig::einsum({modes, {0, count - 1}}, arrays(count - 1, shear)), {2, 2}, {1, count - 1, 0, 1}));
}

TEST_P(Einsum, TakesEveryType) {
  for (const ig::dtype type : ig::all_dtypes) {
    for (const std::string expression : {"ij,jk,kl->li", "ij,ij->i", "ij->j"}) {
      const host_arrays x = samples_for(expression, medium, type);
      const ig::dtype result = type == ig::int8 && x.size() > 1 ? ig::int32 : type;
      EXPECT_TRUE(matches(ig::einsum(expression, upload_all(x)), naive_einsum(expression, x, result)))
          << expression << " " << type;
    }
  }
}

TEST_P(Einsum, PromotesAndTakesAResultType) {
  const std::string expression = "ij,jk,kl->li";
  const auto check = [&](std::array<ig::dtype, 3> types, std::optional<ig::dtype> asked, ig::dtype result) {
    host_arrays x;
    for (const ig::dtype type : types) x.push_back(samples_for(expression, medium, type)[x.size()]);
    EXPECT_TRUE(matches(ig::einsum(expression, upload_all(x), {.dtype = asked}),
                        naive_einsum(expression, x, result)));
  };
  check({ig::int8, ig::uint8, ig::float16}, {}, ig::float16);
  check({ig::float64, ig::boolean, ig::complex64}, {}, ig::complex128);
  check({ig::boolean, ig::boolean, ig::boolean}, ig::int64, ig::int64);
  check({ig::float16, ig::float16, ig::float16}, ig::float32, ig::float32);
  check({ig::float64, ig::float64, ig::float64}, ig::bfloat16, ig::bfloat16);
  check({ig::uint64, ig::uint64, ig::uint64}, ig::int8, ig::int8);
}

TEST_P(Einsum, KeepsIntermediatesOfHalvesInFloat32) {
  const ig::array large = ig::full({8, 8}, 1024, ig::float16);
  const ig::array tiny = ig::full({8, 64}, 1.0 / 8192, ig::float16);
  EXPECT_TRUE(matches(ig::einsum("ij,jk,kl", large, large, tiny), ig::full({8, 64}, 8192, ig::float16)));
  EXPECT_TRUE(holds(ig::einsum("i->", ig::ones({4096}, ig::float16)), {4096}));
}

TEST_P(Einsum, TakesEmptyArrays) {
  EXPECT_TRUE(has(ig::einsum("ij,jk", counted({2, 0}), counted({0, 2})), {2, 2}, {0, 0, 0, 0}));
  EXPECT_TRUE(has(ig::einsum("ij,jk", counted({0, 3}), counted({3, 2})), {0, 2}, {}));
  EXPECT_TRUE(has(ig::einsum("i,i", counted({1}), counted({0})), {}, {0}));
}

TEST_P(Einsum, NeverReturnsAView) {
  ig::array a = counted({2, 2});
  const ig::array same = ig::einsum("ij->ij", a);
  const ig::array turned = ig::einsum("ij->ji", a);
  a += 1;
  EXPECT_TRUE(holds(same, {0, 1, 2, 3}));
  EXPECT_TRUE(holds(turned, {0, 2, 1, 3}));
}

TEST_P(Einsum, FusesAProductAndItsSum) {
  const ig::array a = counted({40, 50});
  const work_meter meter;
  const ig::array total = ig::einsum("ij,ij,ij->", a, a, a);
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_EQ(meter.allocations(), 1);
  EXPECT_TRUE(holds(total, {1999000.0L * 1999000}));
}

TEST_P(Einsum, TellsCallsApartThatDifferOnlyInStrides) {
  const ig::array a = counted({3, 3});
  for (int round = 0; round < 2; ++round) {
    for (const ig::array& x : {a, ig::transpose(a), ig::flip(a)})
      EXPECT_TRUE(matches(ig::einsum("ij,jk", x, a), ig::matmul(x, a)));
    ig::clear_caches();
  }
}

TEST_P(Einsum, RunsOnManyThreads) {
  const ig::array a = counted({3, 3});
  const ig::einsum_plan plan("ij,jk", {a, a});
  run_together(4, [&](int thread) {
    for (int i = 0; i < 700; ++i) {
      // Together these overflow the cache of plans.
      const int mode = 2 + thread * 1000 + i;
      EXPECT_EQ(ig::einsum({{{0, mode}, {mode, 1}}, {0, 1}}, a, a)(0, 0).item<double>(), 15);
    }
    EXPECT_EQ(plan(a, a)(0, 0).item<double>(), 15);
  });
}

TEST_P(Einsum, Replays) {
  const std::string expression = "ijl,jk,kl->li";
  host_arrays x = samples_for(expression, medium, ig::float32);
  arrays operands = upload_all(x);
  const ig::array d = ig::eval(ig::zeros({6, 30}, ig::float32));
  ig::recording work = ig::record([&] { ig::einsum_into(d, expression, operands); });
  x[1] = sample(ig::float32, x[1].shape, 99, domain::small);
  operands[1].assign(upload(x[1]));
  work.replay();
  EXPECT_TRUE(matches(d, naive_einsum(expression, x, ig::float32)));
}

host_array updated(const host_array& sums, const host_array& c) {
  return map_elements({sums, c}, sums.type, [](const numbers& x) { return 2.0L * x[0] - 3.0L * x[1]; });
}

/// Fused; a matrix product in place; one through a copy; and of nothing.
const std::pair<std::string, lengths> updates[] = {{"ij,ij->ji", small},
                                                   {"ij,jk->ki", medium},
                                                   {"ijl,jkl->ikl", medium},
                                                   {"ij,jk->ik", {{'i', 2}, {'j', 0}, {'k', 3}}}};
constexpr ig::einsum_options by_matrices{.method = {.split_k = 1}};

TEST_P(EinsumInto, ScalesAndAdds) {
  for (const auto& [expression, of] : updates) {
    SCOPED_TRACE(expression);
    const host_arrays x = samples_for(expression, of, ig::float32);
    const host_array sums = naive_einsum(expression, x, ig::float32);
    const host_array old = sample(ig::float32, sums.shape, 7, domain::small);
    const host_array row = sample(ig::int8, {sums.shape.back()}, 8, domain::small);
    for (const bool stored : {false, true}) {
      const auto number = [&](double value) {
        return stored ? ig::operand(ig::asarray(value)) : ig::operand(value);
      };
      const auto check = [&](const std::string& text, const std::optional<ig::array>& c,
                             const host_array& of_c) {
        const guarded_array d(old, layout::offset);
        ig::einsum_into(d.view(), text, upload_all(x), {number(2), number(-3), c}, by_matrices);
        EXPECT_TRUE(d.holds(updated(sums, of_c)));
      };
      check(expression, {}, old);
      check(expression, upload(row), row);
    }
  }
}

TEST_P(EinsumInto, IgnoresWhatIsScaledByZero) {
  for (const auto& [expression, of] : updates) {
    SCOPED_TRACE(expression);
    const host_arrays x = samples_for(expression, of, ig::float32);
    const host_array sums = naive_einsum(expression, x, ig::float32);
    arrays poisoned = upload_all(x);
    poisoned[0].assign(quiet_nan);
    for (const ig::operand& zero : {ig::operand(0), ig::operand(ig::asarray(0.0F))}) {
      const ig::array d = ig::full(sums.shape, quiet_nan, ig::float32);
      ig::einsum_into(d, expression, upload_all(x), {.beta = zero}, by_matrices);
      ig::einsum_into(d, expression, poisoned, {.alpha = zero, .beta = 1}, by_matrices);
      EXPECT_TRUE(matches(d, sums));
    }
  }
}

TEST_P(EinsumInto, GivesTheOutOfPlaceAnswerForAnyOverlap) {
  for (const std::string expression : {"ij,jk->ik", "ij,jk,kl->li", "ij,ji->ij", "ij->ji", "ij,ij,ji->ij"}) {
    const host_array start = sample(ig::float64, {24, 24}, 1, domain::small);
    const std::size_t count = terms_of(expression).size() - 1;
    const host_array sums = naive_einsum(expression, host_arrays(count, start), ig::float64);
    for (const bool turned : {false, true}) {
      const ig::array d = upload(start);
      const ig::array c = turned ? ig::transpose(d) : d;
      const ig::array expected = ig::eval(d(0, 1) * upload(sums) + d(2, 3) * c);
      ig::einsum_into(d, expression, arrays(count, d), {d(0, 1), d(2, 3), c});
      EXPECT_TRUE(matches(d, expected)) << expression << " " << turned;
    }
  }
}

TEST_P(Tensordot, SumsTheGivenAxes) {
  const host_arrays x = samples_for("ijk,jkl->il", small, ig::float32);
  const ig::array a = upload(x[0]);
  const ig::array b = upload(x[1]);
  EXPECT_TRUE(matches(ig::tensordot(a, b), naive_einsum("ijk,jkl->il", x, ig::float32)));
  EXPECT_TRUE(matches(ig::tensordot(a, b, 0), naive_einsum("abc,def->abcdef", x, ig::float32)));
  EXPECT_TRUE(matches(ig::tensordot(a, b, {-1}, {1}), naive_einsum("ijk,mkl->ijml", x, ig::float32)));
  EXPECT_TRUE(matches(ig::tensordot(a, b, {2, 1}, {1, 0}, {.dtype = ig::float64}),
                      naive_einsum("ijk,jkl->il", x, ig::float64)));
}

TEST_P(Tensordot, RefusesAxesThatDoNotMatch) {
  const ig::array a = counted({2, 3});
  EXPECT_FAILS(shape, "tensordot: axes (-1,) of shape (2, 3)", ig::tensordot(a, a, 1));
  EXPECT_FAILS(shape, "do not match", ig::tensordot(a, counted({1, 3}), {0}, {0}));
  EXPECT_FAILS(shape, "do not match", ig::tensordot(a, a, {0, 1}, {0}));
  EXPECT_FAILS(index, "3 axes", ig::tensordot(a, a, 3));
  EXPECT_FAILS(index, "tensordot", ig::tensordot(a, a, {2}, {0}));
  EXPECT_FAILS(type, "tensordot", ig::tensordot(a, a, 2, {.dtype = ig::int32}));
}

}  // namespace
}  // namespace ingot_test::tensors
