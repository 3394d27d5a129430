#include "fusion/backend.hpp"
#include "model.hpp"
#include "tensor/cuda/thin.hpp"

// Only large steps take the direct kernel, so the truth here is the CPU's, on whole numbers.
namespace ingot_test::tensors {
namespace {

using namespace ig::detail::tensor;

GPU_SUITE(DirectEinsum);

const lengths even{{'a', 160}, {'b', 200}, {'c', 24}, {'d', 72}, {'e', 4}, {'f', 6}, {'g', 12}};
const lengths odd{{'a', 157}, {'b', 203}, {'c', 13}, {'d', 67}, {'e', 5}, {'f', 3}, {'g', 11}};

ig::array whole_numbers(const ig::dims& shape, ig::dtype type, std::uint64_t seed) {
  ig::random::generator draws(seed);
  const auto part = [&] { return ig::floor(7 * draws.uniform(shape, ig::float32) - 3).astype(type); };
  return ig::eval(ig::is_complex(type) ? part() + std::complex(0.0, 1.0) * part() : part());
}

arrays operands_for(const std::string& expression, const lengths& of, ig::dtype type) {
  const std::vector<std::string> terms = terms_of(expression);
  return {whole_numbers(shape_of(terms[0], of), type, 1), whole_numbers(shape_of(terms[1], of), type, 2)};
}

ig::array on_the_cpu(const std::string& expression, const arrays& x) {
  return ig::einsum(expression, x[0].copy().to(ig::cpu), x[1].copy().to(ig::cpu)).to(x[0].device());
}

step_problem problem_of(const std::string& expression, const arrays& tensors) {
  const std::vector<std::string> terms = terms_of(expression);
  std::map<char, step_axis> axes;
  for (const side tensor : all_sides) {
    for (int i = 0; i < tensors[tensor].ndim(); ++i) {
      step_axis& axis = axes[terms[tensor][i]];
      axis.label = static_cast<unsigned char>(terms[tensor][i]);
      axis.length = tensors[tensor].shape(i);
      axis.add_to(tensor, tensors[tensor].strides()[i]);
    }
  }
  step_problem problem{{}, {}, tensors[side_c].dtype(), true, {}};
  for (const auto& [label, axis] : axes) problem.axes.push_back(axis);
  return problem;
}

/// Runs the kernel, whichever route a plan would take.
testing::AssertionResult agrees(const std::string& expression, const arrays& x) {
  const ig::dims shape = ig::einsum_plan(expression, x).shape();
  const ig::array result = ig::full(shape, 77, x[0].dtype());
  const auto launch = prepare_thin(problem_of(expression, {x[0], x[1], result}));
  if (!launch) return testing::AssertionFailure() << expression << " is refused";
  run_thin(*launch, x[0], x[1], result, 1, 0);
  if (ig::all(result == on_the_cpu(expression, x))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << expression << " is wrong for " << x[1].shape() << " " << x[0].dtype();
}

bool is_direct(const std::string& expression, const arrays& x) {
  return ig::einsum_plan(expression, x).order()[0].route == ig::einsum_route::direct;
}

void check_permutations(const lengths& of) {
  for (const std::string expression : {"bda,dc->abc", "bda,dc->cab", "abd,cd->bca", "dc,bad->acb",
                                       "fbga,gcf->acb", "bfag,fgc->cab", "ebda,edc->abce", "bda,gdf->fagb"}) {
    EXPECT_TRUE(agrees(expression, operands_for(expression, of, ig::float32)));
  }
}

TEST_P(DirectEinsum, ReadsAndWritesAnyPermutation) { check_permutations(even); }

TEST_P(DirectEinsum, TakesOddLengths) { check_permutations(odd); }

TEST_P(DirectEinsum, TakesAnyThinSide) {
  for (const auto& [depth, columns] :
       {std::pair(70, 2), {70, 5}, {70, 32}, {40, 64}, {3, 100}, {7, 40}, {300, 9}}) {
    const lengths of{{'a', 160}, {'b', 200}, {'c', columns}, {'d', depth}};
    EXPECT_TRUE(agrees("bda,dc->cab", operands_for("bda,dc->cab", of, ig::float32)));
  }
}

TEST_P(DirectEinsum, TakesWideTypes) {
  for (const ig::dtype type : {ig::float64, ig::complex64, ig::complex128, ig::int32, ig::uint64}) {
    EXPECT_TRUE(agrees("fbga,gef->abe", operands_for("fbga,gef->abe", even, type)));
    EXPECT_TRUE(agrees("bfag,fge->eab", operands_for("bfag,fge->eab", odd, type)));
  }
}

TEST_P(DirectEinsum, TakesViewsConjugatesAndMixedTypes) {
  const std::string expression = "fbga,gef->abe";
  const arrays x = operands_for(expression, even, ig::complex64);
  EXPECT_TRUE(agrees(expression, {ig::conj(x[0]), x[1]}));
  EXPECT_TRUE(agrees(expression, {x[0], ig::conj(x[1])}));
  EXPECT_TRUE(agrees(expression, {ig::conj(x[0]), ig::conj(x[1])}));
  EXPECT_TRUE(agrees(expression, {ig::conj(ig::flip(x[0], 1)), x[1]}));
  EXPECT_TRUE(agrees(expression, {ig::flip(x[0]), ig::flip(x[1])}));
  EXPECT_TRUE(agrees(expression, {x[0](ig::ellipsis, ig::slice(1, -1)), x[1]}));

  const arrays mixed{x[0], ig::real(ig::flip(x[1]))};
  ASSERT_TRUE(is_direct(expression, mixed));
  EXPECT_TRUE(ig::all(ig::einsum(expression, mixed) == on_the_cpu(expression, mixed)));
}

TEST_P(DirectEinsum, UpdatesOnlyItsTarget) {
  const std::string expression = "bda,dc->cab";
  const arrays x = operands_for(expression, odd, ig::float32);
  const ig::array sums = on_the_cpu(expression, x);
  const ig::array memory = ig::eval(ig::full({15, 159, 205}, 5, ig::float32));
  const ig::slice inner(1, -1);
  const ig::array d = memory(inner, inner, inner);
  const ig::array alpha = ig::eval(ig::asarray(2.0F));
  const work_meter meter;
  ig::einsum_into(d, expression, x, {alpha, -3});
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(ig::all(d == 2 * sums - 15));
  memory(inner, inner, inner) = quiet_nan;
  ig::einsum_into(d, expression, x);
  EXPECT_TRUE(ig::all(d == sums));
  memory(inner, inner, inner) = 5;
  EXPECT_TRUE(ig::all(memory == 5));
}

TEST_P(DirectEinsum, WritesOverItsOperand) {
  const std::string expression = "bda,dc->acb";
  const arrays x = operands_for(expression, {{'a', 200}, {'b', 200}, {'c', 24}, {'d', 24}}, ig::float32);
  ASSERT_TRUE(is_direct(expression, x));
  const ig::array expected = ig::eval(on_the_cpu(expression, x) + x[0]);
  ig::einsum_into(x[0], expression, x, {.beta = 1});
  EXPECT_TRUE(ig::all(x[0] == expected));
}

TEST(DirectEinsumKernels, CompileWithNoGpu) {
  using namespace ig::detail;
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  int variant = 0;
  for (const ig::dtype type :
       {ig::float32, ig::float64, ig::complex64, ig::complex128, ig::int32, ig::int64}) {
    const bool along_depth = variant % 2 == 1;
    const axis_list axes{{0, 4096, role::row, {along_depth ? 64 : 1, 0, 24}},
                         {1, 64, role::depth, {along_depth ? 1 : 4096, 24, 0}},
                         {2, 24, role::column, {0, 1, 1}}};
    const auto launch = prepare_thin({axes, {}, type, true, {}});
    ASSERT_TRUE(launch);
    const std::string source = thin_source(*launch, variant % 3 != 2, type == ig::complex64);
    EXPECT_TRUE(compiler->compile({"", source}, variant < 4 ? 90 : 75).starts_with("\177ELF")) << source;
    ++variant;
  }
}

}  // namespace
}  // namespace ingot_test::tensors
