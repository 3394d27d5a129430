#include <dlfcn.h>

#include <random>

#include "support/test.hpp"

// Products at the sizes where the CPU changes its method: each width of vector, each edge of a block.
namespace ingot_test {
namespace {

using word = std::uint64_t;

struct sizes {
  std::int64_t items;
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
};

std::ostream& operator<<(std::ostream& out, const sizes& x) {
  return out << x.items << " of " << x.m << " x " << x.k << " x " << x.n;
}

/// Integers come from their whole range, and floats are small enough for every sum to be exact.
host_array whole_sample(ig::dtype type, const ig::dims& shape, std::uint64_t seed) {
  return sample(type, shape, seed, ig::is_integer(type) ? domain::ordinary : domain::small);
}

std::vector<word> words_of(const host_array& x, int part) {
  std::vector<word> words;
  for (const number& value : x.values) words.push_back(integer_of(part == 0 ? value.real() : value.imag()));
  return words;
}

/// One part of a's elements times one part of b's, in 64-bit arithmetic that wraps.
std::vector<word> part_product(const host_array& a, int a_part, const host_array& b, int b_part) {
  const auto [items, m, k, n] = sizes{a.shape[0], a.shape[1], a.shape[2], b.shape[2]};
  std::vector<word> sums(items * m * n);
  if (a_part + b_part > 0 && !ig::is_complex(a.type)) return sums;
  const std::vector<word> left = words_of(a, a_part);
  const std::vector<word> right = words_of(b, b_part);
  for (std::int64_t i = 0; i < items * m * k; ++i) {
    const word factor = left[i];
    const word* from = &right[(i / (m * k) * k + i % k) * n];
    word* to = &sums[i / k * n];
    for (std::int64_t j = 0; j < n; ++j) to[j] += factor * from[j];
  }
  return sums;
}

/// The product of two batches of whole numbers.
host_array whole_product(const host_array& a, const host_array& b) {
  const std::vector<word> parts[] = {part_product(a, 0, b, 0), part_product(a, 1, b, 1),
                                     part_product(a, 0, b, 1), part_product(a, 1, b, 0)};
  const ig::dtype type = a.type == ig::int8 ? ig::int32 : a.type;
  return tabulate(type, {a.shape[0], a.shape[1], b.shape[2]}, [&](std::int64_t i) {
    const auto real = static_cast<std::int64_t>(parts[0][i] - parts[1][i]);
    const auto imag = static_cast<std::int64_t>(parts[2][i] + parts[3][i]);
    return ig::is_integer(type) ? wrap_to(type, real) : number(real, imag);
  });
}

/// The same values with each item column-major.
ig::array by_columns(const ig::array& x) {
  return ig::matrix_transpose(ig::eval(ig::matrix_transpose(x).copy()));
}

/// With each operand row-major and column-major.
void check_orders(ig::dtype type, const sizes& size) {
  const host_array a = whole_sample(type, {size.items, size.m, size.k}, 1);
  const host_array b = whole_sample(type, {size.items, size.k, size.n}, 2);
  const host_array expected = whole_product(a, b);
  for (const ig::array& left : {upload(a), by_columns(upload(a))}) {
    for (const ig::array& right : {upload(b), by_columns(upload(b))})
      EXPECT_TRUE(matches(ig::matmul(left, right), expected)) << type << ", " << size;
  }
}

std::vector<ig::dtype> number_types() {
  return types_where([](ig::dtype type) { return type != ig::boolean; });
}

/// One for each kind of kernel.
constexpr ig::dtype kernel_types[] = {ig::int8,    ig::uint16,  ig::int32,     ig::int64,     ig::float16,
                                      ig::float32, ig::float64, ig::complex64, ig::complex128};

DEVICE_SUITE(ProductSizes);
// On a GPU each of these hundreds of sizes would compile a kernel.
INGOT_SUITE_ON(ProductLoops, "cpu");

TEST_P(ProductSizes, EveryTypeIsExactOrRoundedOnce) {
  for (const ig::dtype type : number_types()) {
    const host_array a = whole_sample(type, {1, 37, 1100}, 1);
    const host_array b = whole_sample(type, {1, 1100, 21}, 2);
    EXPECT_TRUE(matches(ig::matmul(upload(a), upload(b)), whole_product(a, b))) << type;
  }
}

// Past 2^24, float32 holds no odd number.
TEST_P(ProductSizes, TheLargestBytesSumExactly) {
  for (const std::int64_t side : {1, 3, 40}) {
    const ig::array a = ig::full({side, 3001}, -127, ig::int8);
    EXPECT_TRUE(holds(ig::matmul(a, ig::transpose(a), {.method = {.split_k = 1}}),
                      numbers(side * side, 127 * 127 * 3001)));
  }
}

TEST_P(ProductSizes, ASmallResultOfALongInnerAxis) {
  for (const ig::dtype type : {ig::int32, ig::float32, ig::complex64}) {
    check_orders(type, {1, 1, 70'001, 1});
    check_orders(type, {1, 3, 30'011, 2});
  }
}

TEST_P(ProductSizes, AMatrixTimesItsOwnAdjoint) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    const ig::array x = upload(whole_sample(type, {1, 131, 150}, 1));
    const ig::array turned = ig::matrix_transpose(x);
    const std::pair<ig::array, ig::array> pairs[] = {{x, turned}, {turned, x}};
    for (const auto& pair : pairs) {
      for (const int conjugates : {0, 1, 2}) {
        const auto left = [&] { return conjugates == 1 ? ig::conj(pair.first) : pair.first; };
        const auto right = [&] { return conjugates == 2 ? ig::conj(pair.second) : pair.second; };
        EXPECT_TRUE(matches(ig::matmul(left(), right()), whole_product(download(left()), download(right()))));
      }
    }
  }
}

TEST_P(ProductSizes, ResultsRepeatBitForBitWhileOtherThreadsMultiply) {
  for (const auto& [items, m, k, n] : {sizes{500, 7, 9, 5}, {1, 200, 300, 250}, {1, 4, 100'000, 4}}) {
    const ig::array a = upload(sample(ig::float32, {items, m, k}, 1));
    const ig::array b = upload(sample(ig::float32, {items, k, n}, 2));
    const std::vector<float> first = ig::matmul(a, b).to_vector<float>();
    run_together(4, [&](int /*thread*/) {
      for (int i = 0; i < 3; ++i) EXPECT_TRUE(ig::matmul(a, b).to_vector<float>() == first);
    });
  }
}

TEST_P(ProductLoops, EveryWidthAndHeightOfATile) {
  for (const ig::dtype type : kernel_types) {
    for (std::int64_t n = 1; n <= 67; ++n) check_orders(type, {2, 1 + n * 5 % 17, 1 + n % 4, n});
    for (std::int64_t k = 1; k <= 35; ++k) check_orders(type, {2, 1 + k % 6, k, 1 + k % 2});
  }
}

TEST_P(ProductLoops, ItemsOfSeveralBlocksAndBatchesOfSeveralTasks) {
  for (const ig::dtype type : kernel_types) {
    for (const sizes& size :
         {sizes{1, 197, 9, 261}, {2, 41, 197, 70}, {1, 1, 37, 1101}, {1, 35, 1101, 1}, {701, 3, 5, 3}})
      check_orders(type, size);
  }
}

TEST_P(ProductLoops, AnyLayoutsWithNothingWrittenOutside) {
  std::mt19937 engine(7);
  const auto below = [&](std::size_t count) { return static_cast<std::int64_t>(engine() % count); };
  const auto length = [&] { return 1 + below(below(4) == 0 ? 100 : 12); };
  for (int round = 0; round < 400; ++round) {
    const ig::dtype type = number_types()[below(number_types().size())];
    const sizes size{1 + below(5), length(), length(), length()};
    const auto any_layout = [&] { return all_layouts[below(std::size(writable_layouts) + 1)]; };
    const guarded_array a(whole_sample(type, {size.items, size.m, size.k}, round), any_layout());
    const guarded_array b(whole_sample(type, {size.items, size.k, size.n}, round + 1), any_layout());
    const auto seen = [&, bits = below(4)](const guarded_array& x, int bit) {
      return (bits & bit) != 0 ? ig::conj(x.view()) : x.view();
    };
    const host_array expected = whole_product(download(seen(a, 1)), download(seen(b, 2)));
    const guarded_array c(sample(expected.type, expected.shape),
                          writable_layouts[below(std::size(writable_layouts))]);
    ig::blas::gemm(1, seen(a, 1), seen(b, 2), 0, c.view());
    EXPECT_TRUE(c.holds(expected)) << "round " << round << ", " << type << ", " << size;
  }
}

TEST_P(ProductLoops, TwoBatchAxesInEitherOrder) {
  for (const int outer : {300, 3}) {
    const int inner = 900 / outer;
    const host_array a = whole_sample(ig::float64, {outer, 1, 4, 5}, 1);
    const host_array b = whole_sample(ig::float64, {1, inner, 5, 3}, 2);
    const auto flat = [&](host_array x) {
      x = broadcast(x, {outer, inner, x.shape[2], x.shape[3]});
      x.shape = {900, x.shape[2], x.shape[3]};
      return x;
    };
    EXPECT_TRUE(holds(ig::matmul(upload(a), upload(b)), whole_product(flat(a), flat(b)).values));
  }
}

TEST_P(ProductLoops, TheEpilogueRunsOnEachBlockInTheSamePass) {
  for (const ig::dtype type : {ig::uint8, ig::int8, ig::int64, ig::bfloat16, ig::float64}) {
    for (const auto& [items, m, k, n] : {sizes{400, 3, 4, 5}, {1, type == ig::float64 ? 60 : 200, 7, 64}}) {
      const host_array a = whole_sample(type, {items, m, k}, 1);
      const host_array b = whole_sample(type, {items, k, n}, 2);
      const host_array sums = whole_product(a, b);
      const host_array bias = whole_sample(sums.type, {n}, 3);
      const host_array expected = map_elements({sums, bias}, sums.type, [&](const numbers& x) {
        const __int128 linear = 3 * integer_of(x[0]) + integer_of(x[1]);
        const number value = ig::is_integer(type) ? wrap_to(sums.type, linear) : number(linear);
        return number(std::clamp(value.real(), 0.0L, 100.0L));
      });
      const ig::array inputs[] = {upload(a), upload(b), upload(bias)};
      const work_meter meter;
      const ig::array c =
          ig::matmul(inputs[0], inputs[1],
                     {.scale = 3, .bias = inputs[2], .activation = ig::activation::relu, .max = 100});
      EXPECT_EQ(meter.launches(), 1);
      EXPECT_EQ(meter.allocations(), 1);
      EXPECT_TRUE(matches(c, expected)) << type;
    }
  }
}

TEST_P(ProductLoops, AZeroCoefficientHidesNanAtEverySize) {
  for (const auto& [items, m, k, n] :
       {sizes{9, 3, 3, 3}, {1, 90, 90, 90}, {1, 300, 300, 1}, {1, 1, 300, 300}}) {
    const ig::array c = ig::eval(ig::full({items, m, n}, quiet_nan));
    ig::blas::gemm(2, ig::ones({items, m, k}), ig::ones({items, k, n}), 0, c);
    ig::blas::gemm(ig::zeros({}), ig::full({items, m, k}, quiet_nan), ig::ones({items, k, n}), 3, c);
    EXPECT_TRUE(holds(c, numbers(c.size(), 6 * k)));
  }
}

TEST_P(ProductLoops, TheProgramKeepsItsOpenBlasSetting) {
  const ig::array x = ig::eval(ig::ones({200, 200}));
  ig::matmul(x, x);
  void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) GTEST_SKIP() << "OpenBLAS has another name here";
  const auto get = reinterpret_cast<int (*)()>(dlsym(library, "openblas_get_num_threads"));
  const auto set = reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"));
  const int before = get();
  set(2);
  const int chosen = get();
  run_together(4, [&](int /*thread*/) {
    for (int i = 0; i < 20; ++i) ig::matmul(x, x);
  });
  EXPECT_EQ(get(), chosen);
  set(before);
  dlclose(library);
}

}  // namespace
}  // namespace ingot_test
