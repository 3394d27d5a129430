#include "fusion/backend.hpp"
#include "math/functions.hpp"
#include "support/test.hpp"

// NVRTC needs no GPU, so any machine with the toolkit checks that what the generator emits compiles.
namespace ingot_test {
namespace {

using ig::slice;
namespace detail = ig::detail;

class Generator : public testing::Test {
 protected:
  void SetUp() override {
    if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr) {
      GTEST_SKIP() << "the fusion-cuda module is not built";
    }
  }

  /// Runs `call` on the CPU, and compiles each of its jobs as a GPU kernel.
  static void expect_compiles(const std::function<ig::array()>& call, int for_architecture = 90) {
    architecture = for_architecture;
    compiled = 0;
    detail::observe_jobs([](detail::job& work) {
      work.simplify_axes();
      auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
      EXPECT_TRUE(backend.compile(work, architecture).starts_with("\177ELF"));
      ++compiled;
    });
    EXPECT_NO_THROW(ig::eval(call()));
    detail::observe_jobs(nullptr);
    EXPECT_GT(compiled, 0);
  }

  static ig::array stored(const ig::dims& shape, ig::dtype type) { return ig::eval(ig::ones(shape, type)); }

 private:
  static inline int architecture = 0;
  static inline int compiled = 0;
  ig::device_scope on_cpu_{ig::cpu};
};

ig::array every_operation(const ig::array& a, const ig::array& b) {
  const ig::dtype type = a.dtype();
  ig::array all =
      ig::where(a == b, a + b, ig::conj(a) * b) + ig::abs(a) + ig::real(a) + ig::imag(a) + (a != b);
  if (type != ig::boolean) all = all + (a - b) + -a;
  if (!ig::is_complex(type)) {
    all = all + ig::minimum(a, b) + ig::maximum(a, b) + (a < b) + (a <= b) + (a > b) + (a >= b) + ig::erf(a);
  }
  if (ig::is_integer(type) || ig::is_floating(type)) all = all + ig::floor_divide(a, b) + a % b;
  if (type <= ig::uint64) all = all + (a & b) + (a | b) + (a ^ b) + ~a;
  if (ig::is_integer(type)) all = all + (a << b) + (a >> b);
  return all + a / b + ig::sqrt(a) + ig::exp(a) + ig::log(a) + ig::tanh(a);
}

TEST_F(Generator, EveryOperationInEveryType) {
  for (const ig::dtype type : ig::all_dtypes) {
    SCOPED_TRACE(type);
    const ig::array a = stored({type == ig::float32 ? 4000 : 40}, type);
    expect_compiles([&] { return every_operation(a, ig::flip(a)); });
  }
}

TEST_F(Generator, EveryMathFunction) {
  // A few to a kernel: the time to compile grows faster than a kernel's length.
  const auto in_batches = [](auto functions, const ig::array& a) {
    for (std::size_t first = 0; first < functions.size(); first += 8) {
      expect_compiles([&] {
        ig::array all = a;
        for (std::size_t i = first; i < std::min(first + 8, functions.size()); ++i)
          all = functions[i].call(all, a);
        return all;
      });
    }
  };
  in_batches(real_functions(), stored({}, ig::float32));
  in_batches(real_functions(), stored({}, ig::float64));
  in_batches(complex_functions(), stored({}, ig::complex64));
  for (const ig::dtype type : {ig::int16, ig::float16, ig::complex128}) {
    const ig::array a = stored({}, type);
    expect_compiles(
        [&] { return ig::fma(a, a, a) + ig::isinf(a) + ig::isclose(a, a) + ig::round(a, -1) + ig::proj(a); });
    if (ig::is_complex(type)) continue;
    expect_compiles(
        [&] { return ig::nanmax(ig::frexp(a).first + ig::remquo(a, a).second + ig::pow(ig::sign(a), a)); });
  }
}

TEST_F(Generator, EveryConversion) {
  for (const ig::dtype from : ig::all_dtypes) {
    SCOPED_TRACE(from);
    const ig::array x = stored({40}, from);
    expect_compiles([&] {
      arrays all;
      for (const ig::dtype to : ig::all_dtypes) {
        if (!ig::is_complex(from) || ig::is_complex(to) || to == ig::boolean) all.push_back(x.astype(to));
      }
      ig::eval(all);
      return x;
    });
  }
}

TEST_F(Generator, EveryReducerAlongAndAcrossRows) {
  for (const ig::dtype type : {ig::boolean, ig::int16, ig::float16, ig::float64, ig::complex64}) {
    const ig::array x = stored({8, 256}, type);
    for (const int axis : {0, 1}) {
      SCOPED_TRACE(testing::Message() << type << " axis " << axis);
      expect_compiles([&] { return ig::sum(x, {.axis = axis}); });
      expect_compiles([&] { return ig::prod(x, {.axis = axis}); });
      expect_compiles([&] { return ig::std(x, {.axis = axis}); });
      expect_compiles([&] { return ig::linalg::vector_norm(x, {.axis = axis}); });
      if (ig::is_complex(type)) continue;
      expect_compiles([&] { return ig::min(x, {.axis = axis}); });
      expect_compiles([&] { return ig::argmax(x, {.axis = axis}); });
    }
    expect_compiles([&] { return ig::find(ig::transpose(x), 1); });
  }
}

TEST_F(Generator, CustomFunctionsAndMathModes) {
  const ig::custom_function bump("bump",
                                 "float bump(float x, int32_t n) { return n > 0 ? expf(x) : -INFINITY; }",
                                 [](float x, int /*n*/) { return x; });
  for (const ig::math_mode mode : {ig::math_mode{}, {.fast = true}, {.flush_to_zero = true}}) {
    const ig::math_scope scope(mode);
    const ig::array x = stored({40}, ig::float32);
    expect_compiles([&] { return ig::sum(bump(bump(x, 1) / x, 2)); });
  }
}

TEST_F(Generator, EveryLayoutOnOldAndNewCards) {
  const ig::array square = stored({128, 128}, ig::bfloat16);
  const ig::array thin = stored({3, 2000}, ig::complex128);
  const ig::array cube = stored({6, 50, 70}, ig::float32);
  ig::random::generator rng(1);
  for (const int card : {75, 90, 120}) {
    SCOPED_TRACE(card);
    expect_compiles([&] { return square + ig::transpose(square); }, card);
    expect_compiles([&] { return ig::transpose(thin).copy(); }, card);
    expect_compiles([&] { return cube(slice(), slice(1, -1)) * cube(0, 0) + ig::arange(70); }, card);
    expect_compiles([&] { return ig::max(cube, {.axis = {0, 2}}); }, card);
    expect_compiles([&] { return ig::mean(ig::exp(rng.normal({999}, ig::float32))); }, card);
    expect_compiles([&] { return rng.poisson(3, {99}) + rng.integers(0, 7, {99}); }, card);
    expect_compiles([&] { return rng.normal({99})(slice(1, ig::none)) + rng.uniform({98}); }, card);
  }
}

}  // namespace
}  // namespace ingot_test
