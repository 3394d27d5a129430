#include <map>

#include "blas/product_model.hpp"

// float32 and complex64 as sums of 16-bit terms. Off Hopper, the same calls test the ordinary product.
namespace ingot_test {
namespace {

using ig::slice;

constexpr ig::product_method three_terms{.algorithm = ig::product_algorithm::tensor_cores};
constexpr ig::product_method two_terms{ig::product_precision::two_terms, ig::product_algorithm::tensor_cores};
constexpr ig::product_method plain_cores{.algorithm = ig::product_algorithm::plain_cores};

ig::array widened(const ig::array& x) { return x.astype(ig::result_type(x.dtype(), ig::float64)); }
bool same_values(const ig::array& x, const ig::array& y) {
  return ig::all(x == y || (ig::isnan(x) && ig::isnan(y))).item<bool>();
}

/// Draws for real and complex operands alike.
class draws {
 public:
  explicit draws(ig::dtype type) : type_(type) {}

  ig::array normal(const ig::dims& shape) {
    return parts([&] { return rng_.normal(shape); });
  }
  ig::array positive(const ig::dims& shape) {
    return parts([&] { return rng_.uniform(shape); });
  }
  ig::array whole(const ig::dims& shape) {
    return parts([&] { return ig::floor(rng_.uniform(shape) * 7) - 3; });
  }
  /// Normal draws times powers of two from `least` to `most`.
  ig::array spread(const ig::dims& shape, double least, double most) {
    return parts([&] { return rng_.normal(shape) * ig::exp2(least + (most - least) * rng_.uniform(shape)); });
  }
  ig::array permutation(std::int64_t n) { return rng_.permutation(n); }

 private:
  ig::array parts(const std::function<ig::array()>& part) {
    return ig::eval(
        (ig::is_complex(type_) ? part() + std::complex(0.0, 1.0) * part() : part()).astype(type_));
  }

  ig::dtype type_;
  ig::random::generator rng_{7};
};

std::map<std::string, std::pair<ig::array, ig::array>> kinds_of_data(ig::dtype type, std::int64_t m,
                                                                     std::int64_t n, std::int64_t k) {
  draws from(type);
  const ig::array x = from.positive({m, k / 2});
  const ig::array y = from.positive({k / 2, n});
  return {{"normal", {from.normal({m, k}), from.normal({k, n})}},
          {"positive", {from.positive({m, k}), from.positive({k, n})}},
          {"widely scaled", {from.spread({m, k}, -20, 20), from.spread({k, n}, -20, 20)}},
          {"very widely scaled", {from.spread({m, k}, -40, 40), from.spread({k, n}, -40, 40)}},
          {"huge", {from.spread({m, k}, 40, 50), from.spread({k, n}, 40, 60)}},
          {"cancelling", {ig::concat({x, -x}, 1), ig::concat({y, y + 1e-4 * from.normal({k / 2, n})})}},
          {"denormal operand", {from.spread({m, k}, -145, -125), from.spread({k, n}, 30, 40)}},
          {"denormal result", {from.spread({m, k}, -75, -65), from.spread({k, n}, -75, -65)}}};
}

struct errors {
  double typical;
  double worst;
};

/// Against float64, each as a share of the sum of its terms' magnitudes.
errors errors_of(const ig::array& a, const ig::array& b, const ig::product_method& method) {
  const ig::array wrong =
      ig::abs(widened(ig::matmul(a, b, {.method = method})) - ig::matmul(widened(a), widened(b)));
  const ig::array share = ig::eval(wrong / ig::matmul(ig::abs(widened(a)), ig::abs(widened(b))));
  return {std::sqrt(ig::mean(share * share).item<double>()), ig::max(share).item<double>()};
}

DEVICE_SUITE(MatmulTerms);

TEST_P(MatmulTerms, WholeNumbersAreExactInEveryShapeAndLayout) {
  std::mt19937 engine(9);
  const auto length = [&](int most) { return static_cast<std::int64_t>(1 + engine() % most); };
  for (int trial = 0; trial < 60; ++trial) {
    const ig::dtype type = trial % 3 == 0 ? ig::complex64 : ig::float32;
    draws from(type);
    const auto matrices = [&](std::int64_t items, std::int64_t rows, std::int64_t columns) {
      const auto how = engine() % 5;
      ig::array x = how == 0 ? ig::matrix_transpose(from.whole({items, columns, rows}))
                             : from.whole({items, rows, columns + 1})(ig::ellipsis, slice(1, ig::none));
      if (how == 1) x = from.whole({items, rows, columns});
      if (how == 2) x = ig::flip(x);
      return engine() % 3 == 0 && ig::is_complex(type) ? ig::conj(x) : x;
    };
    const std::int64_t items = length(3);
    const std::int64_t m = length(400);
    const std::int64_t n = length(400);
    const std::int64_t k = length(trial % 4 == 0 ? 1200 : 200);
    const ig::array a = matrices(engine() % 2 == 0 ? 1 : items, m, k);
    const ig::array b = matrices(engine() % 2 == 0 ? 1 : items, k, n);
    ig::array room = from.whole({items, m + 2, n + trial % 5});
    if (trial % 7 == 0) room = ig::matrix_transpose(ig::matrix_transpose(room).copy());
    ig::array expected = ig::eval(widened(room));
    ig::blas::gemm(2, a, b, -1, room(slice(), slice(1, -1), slice(n)),
                   trial % 2 == 0 ? three_terms : two_terms);
    ig::blas::gemm(2, widened(a), widened(b), -1, expected(slice(), slice(1, -1), slice(n)));
    EXPECT_TRUE(same_values(room, expected)) << trial << ": " << a.shape() << " by " << b.shape();
  }
}

TEST_P(MatmulTerms, APermutationKeepsEveryBitOfEveryMagnitude) {
  const std::int64_t n = on_gpu() ? 2050 : 150;
  for (const ig::dtype type : blas_types) {
    draws from(type);
    // Up to 2^90 it stays on the tensor cores.
    for (const double most : {90, 124}) {
      const ig::array x = from.spread({n, n}, -150, most);
      for (const ig::array& order : {ig::arange(n), from.permutation(n)}) {
        const ig::array p = (ig::expand_dims(order, 1) == ig::arange(n)).astype(type);
        EXPECT_TRUE(same_values(ig::matmul(p, x), x(order))) << type << " " << most;
        EXPECT_TRUE(same_values(ig::matmul(x, ig::transpose(p)), x(slice(), order))) << type << " " << most;
      }
    }
  }
}

TEST_P(MatmulTerms, InfinitiesAndNansComeOutAsOnThePlainCores) {
  for (const ig::dtype type : {ig::float32, ig::complex64}) {
    draws from(type);
    const ig::array a = from.whole({500, 160});
    const ig::array b = from.whole({160, 700});
    a(3, 5) = infinity;
    a(140, 0) = quiet_nan;
    a(499, slice(2)) = -infinity;
    b(9, 650) = infinity;
    // The largest float32 would round up to an infinite term.
    a(300) = 0;
    a(300, 7) = std::numeric_limits<float>::max();
    for (const ig::product_method& method : {three_terms, two_terms}) {
      const ig::array c = from.whole({500, 700});
      const ig::array expected = ig::eval(c.copy());
      ig::blas::gemm(1, a, b, 1, c, method);
      ig::blas::gemm(1, a, b, 1, expected, plain_cores);
      // Two terms cannot hold that largest one exactly.
      if (method.precision == ig::product_precision::two_terms) c(300) = expected(300);
      EXPECT_TRUE(same_values(ig::real(c), ig::real(expected)) &&
                  same_values(ig::imag(c), ig::imag(expected)))
          << type;
    }
  }
}

TEST_P(MatmulTerms, TwoTermsKeepAbout22BitsOfEachRowAndColumn) {
  for (const ig::dtype type : {ig::float32, ig::complex64}) {
    draws from(type);
    const ig::array a = from.normal({300, 500}) * ig::abs(from.spread({300, 1}, -50, 50));
    const ig::array b = from.normal({500, 200}) * ig::abs(from.spread({200}, -50, 50));
    EXPECT_LT(errors_of(a, b, two_terms).worst, 0x1p-21) << type;
  }
}

GPU_SUITE(MatmulOnGpu);

TEST_P(MatmulOnGpu, TheDefaultIsNoLessAccurateThanThePlainCores) {
  // From the fifth on, cuBLAS shortens its sums by cutting k into parts.
  const std::array<std::int64_t, 3> sizes[] = {{3000, 3000, 256}, {1024, 1024, 1024}, {2048, 2048, 8192},
                                               {256, 256, 65536}, {1280, 1280, 1280}, {2560, 2560, 2560},
                                               {4096, 128, 4096}, {512, 512, 2048},   {512, 512, 8192}};
  for (const ig::dtype type : {ig::float32, ig::complex64}) {
    for (const auto& [m, n, k] : sizes) {
      for (const auto& [kind, operands] : kinds_of_data(type, m, n, k)) {
        SCOPED_TRACE(testing::Message() << type << " " << kind << " " << m << "x" << n << "x" << k);
        const errors ours = errors_of(operands.first, operands.second, {});
        const errors plain = errors_of(operands.first, operands.second, plain_cores);

        // Huge sums go back to the plain cores, which may add in another order.
        const double leeway = kind == "huge" ? 16 : 1;
        EXPECT_LE(ours.typical, plain.typical * leeway);
        EXPECT_LE(ours.worst, plain.worst * leeway);
      }
    }
  }
}

TEST_P(MatmulOnGpu, Tf32IsUsedOnlyOnRequest) {
  if (ig::properties(ig::default_device()).architecture == "sm_75") GTEST_SKIP() << "this GPU has no TF32";
  draws from(ig::float32);
  const ig::array a = from.normal({512, 512});
  EXPECT_LT(errors_of(a, a, {}).worst, 1e-6);
  const double reduced = errors_of(a, a, {.precision = ig::product_precision::tf32}).worst;
  EXPECT_GT(reduced, 1e-5);
  EXPECT_LT(reduced, 1e-3);
}

}  // namespace
}  // namespace ingot_test
