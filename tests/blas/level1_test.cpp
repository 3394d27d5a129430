#include "product_model.hpp"

// BLAS level 1, and vecdot, outer, kron and trace.
namespace ingot_test {
namespace {

namespace blas = ig::blas;
using ig::slice;
using namespace std::complex_literals;

constexpr layout some_layouts[] = {layout::contiguous, layout::transposed, layout::reversed, layout::empty};

number total(const numbers& run) { return std::accumulate(run.begin(), run.end(), number{}); }
number magnitude(const numbers& x) { return std::abs(x[0].real()) + std::abs(x[0].imag()); }

host_array along_rows(const host_array& x, ig::dtype type,
                      const std::function<number(const numbers&)>& reduce) {
  return map_axes(x, {x.shape.size() - 1}, type, reduce);
}

operation inner_product(ig::array (*call)(const ig::array&, const ig::array&), bool conjugate) {
  return {"dot",
          [=](const arrays& x) { return call(x[0], x[1]); },
          [=](const host_arrays& x) {
            const auto term = [&](const numbers& pair) {
              return (conjugate ? std::conj(pair[0]) : pair[0]) * pair[1];
            };
            return along_rows(map_elements(x, x[0].type, term), x[0].type, total);
          },
          {},
          domain::small};
}

DEVICE_SUITE(BlasLevel1);

TEST_P(BlasLevel1, DotsInEveryTypeAndLayout) {
  check_over(inner_product(blas::dot, false), {{3, 70}, {3, 70}}, blas_types, some_layouts);
  check_over(inner_product(blas::dotc, true), {{2, 1, 9}, {4, 9}}, {ig::float32, ig::complex128},
             writable_layouts);
}

TEST_P(BlasLevel1, NormsSumsAndLargestElements) {
  const operation norm{"nrm2",
                       [](const arrays& x) { return blas::nrm2(x[0]); },
                       [](const host_arrays& x) {
                         const auto square = [](const numbers& v) { return number(std::norm(v[0])); };
                         return along_rows(map_elements(x, ig::float64, square), ig::real_type(x[0].type),
                                           [](const numbers& run) { return std::sqrt(total(run)); });
                       },
                       {.epsilons = 4},
                       domain::small};
  const operation sum{"asum",
                      [](const arrays& x) { return blas::asum(x[0]); },
                      [](const host_arrays& x) {
                        return along_rows(map_elements(x, ig::float64, magnitude), ig::real_type(x[0].type),
                                          total);
                      },
                      {},
                      domain::small};
  const operation largest{
      "iamax",
      [](const arrays& x) { return blas::iamax(x[0]); },
      [](const host_arrays& x) {
        return along_rows(map_elements(x, ig::float64, magnitude), ig::int64, [](const numbers& run) {
          const auto best = std::ranges::max_element(run, {}, [](number v) { return v.real(); });
          return number(best - run.begin());
        });
      },
      {},
      domain::small};
  for (const operation& each : {norm, sum, largest})
    check_over(each, {{3, 70}}, {ig::float64, ig::complex64}, some_layouts);
}

TEST_P(BlasLevel1, EdgesOfTheReductions) {
  EXPECT_TRUE(holds(blas::nrm2(ig::asarray({3e30F, 4e30F})), {5e30}, {.epsilons = 2}));
  EXPECT_TRUE(holds(blas::nrm2(ig::asarray({3e-300 + 4e-300i})), {5e-300}, {.epsilons = 2}));
  // The second has the smaller modulus.
  EXPECT_TRUE(holds(blas::iamax(ig::asarray({5.0 + 0i, 3.0 - 3i})), {1}));
  EXPECT_TRUE(holds(blas::iamax(ig::asarray({infinity, quiet_nan, quiet_nan})), {1}));
  const ig::array none = ig::zeros({2, 0});
  EXPECT_TRUE(has(blas::iamax(none), {2}, {-1, -1}));
  for (const ig::array& zero : {blas::dot(none, none), blas::nrm2(none), blas::asum(none)})
    EXPECT_TRUE(has(zero, {2}, {0, 0}));
}

TEST_P(BlasLevel1, UpdatesTakeNumbersOrArraysOfRankZero) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    const guarded_array x(sample(type, {9}, 1, domain::small), layout::reversed);
    for (const ig::operand& alpha : {ig::operand(3), ig::operand(ig::asarray(3.0))}) {
      const guarded_array y(sample(type, {4, 9}, 2, domain::small), layout::offset);
      blas::axpy(alpha, x.view(), y.view());
      blas::scal(alpha, y.view());
      EXPECT_TRUE(y.holds(map_elements({x.initial(), y.initial()}, type,
                                       [](const numbers& v) { return 9.0L * v[0] + 3.0L * v[1]; })));
      blas::copy(x.view(), y.view());
      EXPECT_TRUE(y.holds(broadcast(x.initial(), {4, 9})));
    }
  }
}

TEST_P(BlasLevel1, AZeroAlphaIgnoresXInAxpyButNotInScal) {
  const ig::array x = ig::asarray({quiet_nan, 1.0});
  const ig::array y = ig::asarray({2.0, 3.0});
  blas::axpy(0, x, y);
  blas::axpy(ig::asarray(0.0), x, y);
  EXPECT_TRUE(holds(y, {2, 3}));
  blas::scal(0, x);
  EXPECT_TRUE(holds(x, {quiet_nan, 0}));
}

TEST_P(BlasLevel1, SwapsEveryWidthAndLayout) {
  for (const ig::dtype type : {ig::boolean, ig::float16, ig::float32, ig::complex64, ig::complex128}) {
    for (const layout how : writable_layouts) {
      const guarded_array x(sample(type, {2, 3, 1030}, 1), how);
      const guarded_array y(sample(type, {2, 3, 1030}, 2), layout::contiguous);
      blas::swap(x.view(), y.view());
      EXPECT_TRUE(x.holds(y.initial()) && y.holds(x.initial())) << how;
    }
  }
}

TEST_P(BlasLevel1, RotatesEveryTypeAndLayout) {
  for (const ig::dtype type : blas_types) {
    const number s = ig::is_complex(type) ? number(0.5, -2) : number(0.5);
    for (const layout how : writable_layouts) {
      const guarded_array x(sample(type, {3, 1030}, 1, domain::small), layout::offset);
      const guarded_array y(sample(type, {3, 1030}, 2, domain::small), how);
      blas::rot(x.view(), y.view(), 0.25, upload({type, {}, {s}}));
      const host_arrays before{x.initial(), y.initial()};
      EXPECT_TRUE(
          x.holds(map_elements(before, type, [&](const numbers& v) { return 0.25L * v[0] + s * v[1]; })));
      EXPECT_TRUE(y.holds(
          map_elements(before, type, [&](const numbers& v) { return 0.25L * v[1] - std::conj(s) * v[0]; })));
    }
  }
}

TEST_P(BlasLevel1, EachRoutineIsOneLaunchWithNoTemporary) {
  const ig::array m = upload(sample(ig::float64, {50, 3}));
  const ig::array x = m(slice(), 0);
  const ig::array y = m(slice(), 2);
  const work_meter meter;
  blas::swap(x, y);
  blas::rot(x, y, 0.6, 0.8);
  blas::axpy(2, x, y);
  blas::scal(2, x);
  blas::copy(x, y);
  EXPECT_EQ(meter.launches(), 5);
  EXPECT_EQ(meter.allocations(), 0);
  ig::eval(blas::dot(x, y), blas::nrm2(x), blas::asum(x), blas::iamax(x));
  EXPECT_EQ(meter.launches(), 9);
  EXPECT_EQ(meter.bytes_transferred(), 0);
}

TEST_P(BlasLevel1, OverlapGivesTheOutOfPlaceAnswer) {
  const ig::array v = ig::asarray({1.0, 2.0, 3.0, 4.0});
  blas::axpy(v(1), v(slice(0, 3)), v(slice(1, 4)));
  EXPECT_TRUE(holds(v, {1, 4, 7, 10}));
  blas::swap(v, ig::flip(v));
  EXPECT_TRUE(holds(v, {10, 7, 4, 1}));
  const ig::array before = v + 0;
  blas::rot(v(slice(0, 2)), v(slice(2, 4)), v(3), v(2));
  EXPECT_TRUE(holds(v, {26, 11, -36, -27}));
  EXPECT_TRUE(holds(before, {10, 7, 4, 1}));
}

TEST_P(BlasLevel1, BadArgumentsChangeNothing) {
  const ig::array x = ig::asarray({1.0, 2.0, 3.0});
  EXPECT_FAILS(shape, "(3,) and (1,)", blas::dot(x, ig::ones({1})));
  EXPECT_FAILS(shape, "vector", blas::nrm2(ig::asarray(1.0)));
  EXPECT_FAILS(type, "int32", blas::asum(ig::ones({2}, ig::int32)));
  EXPECT_FAILS(shape, "must end in (3,)", blas::axpy(1, ig::ones({1}), x));
  EXPECT_FAILS(shape, "batch axes", blas::copy(ig::ones({2, 3}), x));
  EXPECT_FAILS(type, "complex", blas::scal(1i, x));
  EXPECT_FAILS(shape, "rank 0", blas::scal(x, x));
  EXPECT_FAILS(type, "differ", blas::swap(x, ig::ones({3}, ig::float32)));
  EXPECT_FAILS(value, "broadcast", blas::swap(x, ig::broadcast_to(ig::ones({1}), {3})));
  EXPECT_FAILS(type, "c must be real", blas::rot(x, ig::ones({3}), 1i, 0));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

DEVICE_SUITE(SmallAlgebra);

TEST_P(SmallAlgebra, VecdotConjugatesAndKeepsTheType) {
  EXPECT_TRUE(holds(ig::vecdot(ig::asarray({1i, 2.0 + 0i}), ig::asarray({1i, 1i})), {{1, 2}}));
  const ig::array m = upload(counting({2, 3}));
  EXPECT_TRUE(matches(ig::vecdot(m, m, {.axis = 0}), host_array{ig::int32, {3}, {9, 17, 29}}));
  EXPECT_TRUE(holds(ig::vecdot(m > 3, m > 1), {0, 1}));
  // Each product overflows float16, and the sum does not.
  EXPECT_TRUE(
      holds(ig::vecdot(ig::asarray({512, 512}, ig::float16), ig::asarray({512, -511}, ig::float16)), {512}));
  EXPECT_FAILS(shape, "axis -2", ig::vecdot(m, m(0), {.axis = 0}));
}

TEST_P(SmallAlgebra, OuterAndTraceTakeBatches) {
  const ig::array m = upload(counting({2, 3}));
  EXPECT_TRUE(has(ig::outer(m, ig::asarray({1, 10})), {2, 3, 2}, {0, 0, 1, 10, 2, 20, 3, 30, 4, 40, 5, 50}));
  EXPECT_TRUE(has(ig::trace(upload(counting({2, 2, 3}))), {2}, {4, 16}));
  EXPECT_TRUE(matches(ig::trace(m, {.offset = 1, .dtype = ig::float32}), host_array{ig::float32, {}, {6}}));
  EXPECT_TRUE(holds(ig::trace(m, {.offset = -5}), {0}));
  EXPECT_FAILS(shape, "matrix", ig::trace(m(0)));
  EXPECT_FAILS(shape, "vector", ig::outer(m, m(0, 0)));
}

TEST_P(SmallAlgebra, KronIsTheMatrixOfBlocks) {
  const ig::array a = ig::asarray({{1, 2}, {3, 4}});
  const ig::array v = ig::asarray({1, 10});
  EXPECT_TRUE(has(ig::kron(a, ig::asarray({{0, 5}, {6, 7}})), {4, 4},
                  {0, 5, 0, 10, 6, 7, 12, 14, 0, 15, 0, 20, 18, 21, 24, 28}));
  EXPECT_TRUE(has(ig::kron(v, a), {2, 4}, {1, 2, 10, 20, 3, 4, 30, 40}));
  EXPECT_TRUE(has(ig::kron(v, a(1)), {4}, {3, 4, 30, 40}));
  EXPECT_TRUE(has(ig::kron(v(1), a(1, 1)), {}, {40}));
  EXPECT_TRUE(has(ig::kron(ig::reshape(a, {2, 2, 1}), ig::reshape(v, {2, 1, 1})), {2, 2, 1}, {1, 2, 30, 40}));
  EXPECT_TRUE(has(ig::kron(a, ig::zeros({0, 3})), {0, 6}, {}));
  EXPECT_FAILS(shape, "broadcast", ig::kron(ig::ones({2, 1, 1}), ig::ones({3, 1, 1})));
}

}  // namespace
}  // namespace ingot_test
