#include "product_model.hpp"
#include "routine_model.hpp"

namespace ingot_test {
namespace {

namespace blas = ig::blas;
using ig::slice;
using namespace std::complex_literals;

DEVICE_SUITE(BlasLevel2);

void check_random_vector_calls(routine kind) {
  for (const ig::dtype type : blas_types) check_random_calls(kind, true, type, 20);
}

TEST_P(BlasLevel2, RandomSymv) { check_random_vector_calls(routine::symm); }
TEST_P(BlasLevel2, RandomHemv) { check_random_vector_calls(routine::hemm); }
TEST_P(BlasLevel2, RandomTrmv) { check_random_vector_calls(routine::trmm); }
TEST_P(BlasLevel2, RandomTrsv) { check_random_vector_calls(routine::trsm); }

TEST_P(BlasLevel2, LongVectorsInEveryLayout) {
  for (const routine kind : {routine::hemm, routine::trmm, routine::trsm}) {
    for (const layout how : {layout::contiguous, layout::reversed, layout::stepped}) {
      check_routine({.kind = kind,
                     .type = ig::complex64,
                     .order = 270,
                     .other = 1,
                     .vectors = true,
                     .lower = how != layout::stepped,
                     .conjugate_a = how == layout::reversed,
                     .of_b = how,
                     .of_output = how});
    }
  }
}

TEST_P(BlasLevel2, LongTriangularProducts) {
  for (const bool lower : {false, true}) {
    for (const bool unit : {false, true}) {
      check_routine({.kind = routine::trmm,
                     .type = ig::float64,
                     .order = 203,
                     .other = 1,
                     .vectors = true,
                     .batch = {2},
                     .lower = lower,
                     .unit_diagonal = unit,
                     .of_a = unit == lower ? layout::transposed : layout::contiguous});
    }
    // An infinity reaches only the rows that have it in their triangle.
    constexpr std::int64_t n = 4200;
    const ig::array x = ig::eval(ig::ones({n}, ig::float32));
    x(lower ? -1 : 0) = std::numeric_limits<float>::infinity();
    const ig::array a = ig::eval(ig::ones({n, n}, ig::float32));
    const work_meter meter;
    blas::trmv(a, x, {.triangle = lower ? ig::triangle::lower : ig::triangle::upper});
    EXPECT_LT(meter.peak_bytes(), n * n / 4);
    const ig::array rising = lower ? x : ig::flip(x);
    EXPECT_TRUE(ig::all(rising(ig::slice(n - 1)) == ig::arange(1, n)).item<bool>());
    EXPECT_TRUE(ig::isinf(rising(-1)).item<bool>());
  }
}

TEST_P(BlasLevel2, IncrementsNeedNoCopy) {
  for (const routine kind : {routine::symm, routine::trmm, routine::trsm}) {
    for (const layout how : {layout::offset, layout::transposed}) {
      EXPECT_EQ(check_routine({.kind = kind,
                               .type = ig::float64,
                               .order = 40,
                               .other = 1,
                               .vectors = true,
                               .of_a = how,
                               .of_b = layout::stepped,
                               .of_output = layout::stepped}),
                1);
    }
  }
}

TEST_P(BlasLevel2, VectorsThatShareATriangleShareACall) {
  EXPECT_EQ(check_routine({.kind = routine::trsm,
                           .type = ig::float32,
                           .order = 70,
                           .other = 1,
                           .vectors = true,
                           .batch = {50},
                           .batch_of_a = {}}),
            1);
}

TEST_P(BlasLevel2, GemvInEveryLayout) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    for (const layout how : writable_layouts) {
      const guarded_array a(sample(type, {2, 5, 7}, 1, domain::small), how);
      const guarded_array x(sample(type, {7}, 2, domain::small), how);
      const guarded_array y(sample(type, {2, 5}, 3, domain::small), how);
      blas::gemv(2, a.view(), x.view(), ig::asarray(-1.0), y.view());
      EXPECT_TRUE(y.holds(map_elements({reference_product({a.initial(), x.initial()}), y.initial()}, type,
                                       [](const numbers& v) { return 2.0L * v[0] - v[1]; })))
          << how;
    }
  }
}

TEST_P(BlasLevel2, GemvOfSubMatricesAndIntoItsOwnInput) {
  const ig::array m = ig::asarray({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}, {7.0, 8.0, 9.0}});
  const ig::array y = ig::full({2}, quiet_nan);
  blas::gemv(1, m(slice(0, 2), slice(0, 2)), m(slice(0, 2), 2), 0, y);
  EXPECT_TRUE(holds(y, {15, 42}));
  blas::gemv(1, ig::zeros({2, 0}), ig::zeros({0}), 2, y);
  EXPECT_TRUE(holds(y, {30, 84}));
  blas::gemv(1, m, m(0), 0, m(0));
  EXPECT_TRUE(holds(m(0), {14, 32, 50}));
}

TEST_P(BlasLevel2, GerUpdatesInOneLaunch) {
  const guarded_array a(sample(ig::complex64, {2, 5, 7}, 1, domain::small), layout::offset);
  const host_array x = sample(ig::complex64, {2, 5, 1}, 2, domain::small);
  const host_array y = sample(ig::complex64, {7}, 3, domain::small);
  const arrays vectors{ig::squeeze(upload(x), -1), upload(y)};
  const work_meter meter;
  blas::ger(2i, vectors[0], vectors[1], a.view());
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_EQ(meter.allocations(), 0);
  EXPECT_TRUE(a.holds(map_elements({x, y, a.initial()}, ig::complex64,
                                   [](const numbers& v) { return number(0, 2) * v[0] * v[1] + v[2]; })));
}

TEST_P(BlasLevel2, VectorsMayLieInTheMatrix) {
  const auto matrix = [] { return ig::asarray({{1.0, 2.0}, {3.0, 4.0}}); };
  const arrays m{matrix(), matrix(), matrix()};
  blas::ger(1, m[0](0), m[0](1), m[0]);
  EXPECT_TRUE(holds(m[0], {4, 6, 9, 12}));
  blas::symv(1, m[1], m[1](1), 1, m[1](1));
  EXPECT_TRUE(holds(m[1], {1, 2, 18, 29}));
  blas::trmv(m[2], m[2](slice(), 0));
  EXPECT_TRUE(holds(m[2], {1, 2, 15, 4}));
}

TEST_P(BlasLevel2, BadArgumentsChangeNothing) {
  const ig::array y = ig::asarray({1.0, 2.0});
  const ig::array a = ig::ones({2, 3});
  EXPECT_FAILS(shape, "x has shape (2,), which must end in (3,)", blas::gemv(1, a, y, 0, y));
  EXPECT_FAILS(shape, "matrix", blas::gemv(1, y, y, 0, y));
  EXPECT_FAILS(shape, "y has shape (2,)", blas::ger(1, y, y, a));
  EXPECT_FAILS(shape, "must end in (2, 2)", blas::symv(1, a, y, 0, y));
  EXPECT_FAILS(shape, "batch axes", blas::trsv(ig::ones({3, 2, 2}), y));
  EXPECT_FAILS(type, "complex", blas::trmv(ig::ones({2, 2}, ig::complex64), y));
  EXPECT_TRUE(holds(y, {1, 2}));
}

TEST_P(BlasLevel2, ALongSymmetricProductReadsOneTriangleOfAnyLayout) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    for (const std::int64_t order : {200, 403, 1030}) {
      // Small whole numbers, so that every order of summing is exact.
      const ig::array i = ig::arange(order);
      const ig::array rows = ig::expand_dims(i, 1);
      const ig::array whole = ig::eval((rows * i + rows + i) % 7 - 3);
      const ig::array x = ig::eval(i % 5 - 2);
      const ig::array expected = 2 * ig::sum(whole * x, {.axis = 1}) + 3;
      for (const bool lower : {true, false}) {
        const ig::array half = ig::where(lower ? rows >= i : rows <= i, whole.astype(type), quiet_nan);
        for (const ig::array& a :
             {ig::eval(half), ig::transpose(ig::transpose(half).copy()), ig::flip(ig::flip(half).copy()),
              ig::array(ig::stack({half, half}, -1)(ig::ellipsis, 1))}) {
          const ig::array y = ig::eval(ig::ones({order}, type));
          blas::symv(2, a, x.astype(type), 3, y, {lower ? ig::triangle::lower : ig::triangle::upper});
          EXPECT_TRUE(ig::all(y == expected).item<bool>()) << type << order << a.strides() << lower;
        }
      }
    }
  }
}

}  // namespace
}  // namespace ingot_test
