#include "algorithm/kernel/memory.hpp"
#include "blas/kernel/pairs.hpp"
#include "blas/kernel/write_triangle.hpp"
#include "blas/routine/triangular.hpp"
#include "parallel/step.hpp"
#include "product_model.hpp"
#include "routine_model.hpp"

namespace ingot_test {
namespace {

namespace blas = ig::blas;
using ig::slice;
using namespace std::complex_literals;

constexpr routine all_routines[] = {routine::symm,  routine::hemm,  routine::syrk, routine::herk,
                                    routine::syr2k, routine::her2k, routine::trmm, routine::trsm};

DEVICE_SUITE(BlasLevel3);

void check_random_matrix_calls(routine kind) {
  for (const ig::dtype type : blas_types) check_random_calls(kind, false, type, 30);
}

TEST_P(BlasLevel3, RandomSymm) { check_random_matrix_calls(routine::symm); }
TEST_P(BlasLevel3, RandomHemm) { check_random_matrix_calls(routine::hemm); }
TEST_P(BlasLevel3, RandomSyrk) { check_random_matrix_calls(routine::syrk); }
TEST_P(BlasLevel3, RandomHerk) { check_random_matrix_calls(routine::herk); }
TEST_P(BlasLevel3, RandomSyr2k) { check_random_matrix_calls(routine::syr2k); }
TEST_P(BlasLevel3, RandomHer2k) { check_random_matrix_calls(routine::her2k); }
TEST_P(BlasLevel3, RandomTrmm) { check_random_matrix_calls(routine::trmm); }
TEST_P(BlasLevel3, RandomTrsm) { check_random_matrix_calls(routine::trsm); }

TEST_P(BlasLevel3, EveryOrderOfStorageSideAndConjugation) {
  for (const routine kind : {routine::hemm, routine::herk, routine::her2k, routine::trmm, routine::trsm}) {
    for (unsigned bits = 0; bits < 64; ++bits) {
      const auto bit = [&](int i) { return (bits >> i & 1) != 0; };
      const auto order = [&](int i) { return bit(i) ? layout::transposed : layout::offset; };
      check_routine({.kind = kind,
                     .type = ig::complex128,
                     .order = 19,
                     .other = 4,
                     .left = bit(0),
                     .lower = bit(1),
                     .conjugate_a = bit(2),
                     .conjugate_b = bit(0),
                     .of_a = order(3),
                     .of_b = order(4),
                     .of_output = order(5)});
    }
  }
}

TEST_P(BlasLevel3, OrdersThatAreCutInHalves) {
  for (const routine kind : all_routines) {
    for (const bool lower : {false, true}) {
      check_routine({.kind = kind,
                     .type = ig::complex64,
                     .order = 135,
                     .other = 3,
                     .batch = {3},
                     .left = lower,
                     .lower = lower,
                     .conjugate_a = lower,
                     .stored_scalars = lower});
    }
  }
}

TEST_P(BlasLevel3, SolvesOfMiddlingOrder) {
  unsigned turn = 0;
  for (const ig::dtype type : blas_types) {
    for (const int order : {33, 64, 100, 256, 300}) {
      for (const int columns : {2, 37}) {
        const auto bit = [bits = ++turn * 2654435761U](int i) { return (bits >> (20 + i) & 1) != 0; };
        check_routine({.kind = routine::trsm,
                       .type = type,
                       .order = order,
                       .other = columns,
                       .batch = order < 256 && columns > 2 ? ig::dims{order < 64 ? 70 : 3} : ig::dims{},
                       .left = bit(0),
                       .lower = bit(1),
                       .unit_diagonal = bit(2),
                       .conjugate_a = bit(3),
                       .of_a = bit(4) ? layout::transposed : layout::offset,
                       .of_output = bit(5)   ? layout::transposed
                                    : bit(6) ? layout::reversed
                                             : layout::offset});
      }
    }
  }
}

TEST_P(BlasLevel3, SolvesForManyColumns) {
  for (const ig::dtype type : blas_types) {
    for (const std::int64_t columns : {3001, 9001}) {
      // The inverse of a triangle of ones takes differences.
      const ig::array x =
          ig::eval((ig::reshape(ig::arange(270 * columns), {270, columns}) % 11).astype(type));
      const ig::array b = ig::cumulative_sum(x, {.axis = 0});
      blas::trsm(1, ig::ones({270, 270}, type), b);
      EXPECT_TRUE(ig::all(b == x).item<bool>()) << type << columns;
    }
  }
}

GPU_SUITE(GpuTrsm);

TEST_P(GpuTrsm, DividesByADiagonalWhoseReciprocalIsOutOfRange) {
  for (const float scale : {0x1p-140F, 0x1.8p127F}) {
    const ig::array a = ig::eval(ig::eye(70, ig::float32) * scale);
    const ig::array b = ig::eval(ig::full({70, 5}, scale, ig::float32));
    blas::trsm(1, a, b);
    EXPECT_TRUE(ig::all(b == 1).item<bool>()) << scale;
  }
}

TEST_P(BlasLevel3, WorkThatIsSharedAmongThreads) {
  for (const routine kind : all_routines) {
    check_routine({.kind = kind, .type = ig::float64, .order = 70, .other = 900});
    check_routine({.kind = kind, .type = ig::float32, .order = 70, .other = 150, .left = false});
    check_routine({.kind = kind, .type = ig::float32, .order = 260, .other = 3, .lower = false});
    check_routine({.kind = kind, .type = ig::float64, .order = 128, .other = 3, .batch = {2}});
    check_routine({.kind = kind, .type = ig::float32, .order = 33, .other = 2, .batch = {70}});
  }
}

TEST_P(BlasLevel3, BigBatchesTakeAFewLaunches) {
  for (const routine kind : all_routines) {
    EXPECT_LE(check_routine({.kind = kind, .type = ig::float32, .order = 3, .other = 3, .batch = {40, 30}}),
              2);
  }
  for (const layout how : {layout::contiguous, layout::transposed}) {
    EXPECT_EQ(check_routine({.kind = routine::trsm,
                             .type = ig::float64,
                             .order = 32,
                             .other = 130,
                             .batch = {3},
                             .of_output = how}),
              1);
  }
}

TEST_P(BlasLevel3, TheLibrarysLayoutsNeedNoCopy) {
  for (const routine kind : all_routines) {
    for (const layout how : {layout::offset, layout::transposed}) {
      EXPECT_EQ(check_routine({.kind = kind,
                               .type = ig::complex64,
                               .order = 20,
                               .other = 5,
                               .of_a = how,
                               .of_b = how,
                               .of_output = how}),
                1);
    }
  }
  for (const routine kind : {routine::herk, routine::trmm, routine::trsm}) {
    EXPECT_EQ(check_routine({.kind = kind,
                             .type = ig::complex64,
                             .order = 20,
                             .other = 5,
                             .conjugate_a = true,
                             .of_a = layout::transposed}),
              1);
  }
}

TEST_P(BlasLevel3, OrdersAtWhichAGpuCopiesAnOperand) {
  for (const routine kind : {routine::hemm, routine::trmm}) {
    for (const layout how : {layout::offset, layout::transposed}) {
      for (const bool left : {false, true}) {
        check_routine({.kind = kind,
                       .type = ig::complex64,
                       .order = 150,
                       .other = 23,
                       .left = left,
                       .conjugate_a = left,
                       .of_b = how,
                       .of_output = how});
      }
    }
  }
}

TEST_P(BlasLevel3, EmptyArraysAreValid) {
  for (const routine kind : all_routines) {
    check_routine({.kind = kind, .type = ig::float32, .order = 0, .other = 4});
    check_routine({.kind = kind, .type = ig::complex64, .order = 3, .other = 0});
    check_routine({.kind = kind, .type = ig::float32, .order = 3, .other = 2, .batch = {0}});
  }
}

TEST_P(BlasLevel3, AnInputMayBeTheOutput) {
  const auto into_itself = [](const std::function<void(const ig::array&)>& call) {
    ig::array m = ig::asarray({{1.0, 2.0}, {3.0, 4.0}}, ig::complex128);
    call(m);
    return m;
  };
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::symm(1, m, m, 0, m); }), {10, 14, 15, 22}));
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::herk(1, ig::conj(m), 1, m); }), {6, 2, 14, 29}));
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::syr2k(m(0, 1), m, m, 0, m); }), {20, 2, 44, 100}));
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::trmm(1, ig::conj(m), m); }), {1, 2, 15, 22}));
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::trsm(m(0, 1), m, m); }), {2, 4, 0, -1}));
  EXPECT_TRUE(holds(into_itself([](auto& m) { blas::geam(1, m, 1, ig::transpose(m), m); }), {2, 5, 5, 8}));
}

TEST_P(BlasLevel3, BlocksOfOneMatrixFactorItInPlace) {
  const ig::array m = ig::asarray({{2.0, quiet_nan, quiet_nan}, {6.0, 10.0, quiet_nan}, {8.0, 14.0, 29.0}});
  const ig::array panel = m(slice(1, 3), slice(0, 1));
  blas::trsm(1, m(slice(0, 1), slice(0, 1)), panel, {.side = ig::side::right});
  blas::syrk(-1, panel, 1, m(slice(1, 3), slice(1, 3)));
  EXPECT_TRUE(holds(m, {2, quiet_nan, quiet_nan, 3, 1, quiet_nan, 4, 2, 13}));
}

TEST_P(BlasLevel3, AZeroOnTheDiagonalIsNoError) {
  for (const ig::dims& shape : {ig::dims{40, 2}, ig::dims{3, 40, 2}}) {
    const ig::array a = ig::eye(40);
    a(39, 39) = 0;
    const ig::array b = ig::ones(shape);
    blas::trsm(1, a, b);
    EXPECT_FALSE(ig::any(ig::isfinite(b(ig::ellipsis, 39, slice()))).item<bool>());
  }
}

TEST_P(BlasLevel3, GeamIgnoresWhatAZeroMultiplies) {
  const guarded_array a(sample(ig::float32, {2, 5, 7}, 1, domain::small), layout::transposed);
  const guarded_array b(sample(ig::float32, {5, 7}, 2, domain::small), layout::reversed);
  const guarded_array c(sample(ig::float32, {2, 5, 7}, 3), layout::offset);
  const work_meter meter;
  blas::geam(2, a.view(), -1, b.view(), c.view());
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(c.holds(map_elements({a.initial(), b.initial()}, ig::float32,
                                   [](const numbers& v) { return 2.0L * v[0] - v[1]; })));
  blas::geam(1, a.view(), ig::asarray(0.0), ig::full({5, 7}, quiet_nan), c.view());
  EXPECT_TRUE(c.holds(a.initial()));
}

TEST_P(BlasLevel3, NarrowerInputsAreConverted) {
  const ig::array c = ig::zeros({2, 2}, ig::complex128);
  blas::symm(1i, ig::asarray({{1, 9}, {2, 3}}), ig::eye(2, ig::float32), 0, c);
  EXPECT_TRUE(holds(c, {{0, 1}, {0, 2}, {0, 2}, {0, 3}}));
}

TEST_P(BlasLevel3, EveryRoutineReplays) {
  for (const ig::dims& shape : {ig::dims{70, 70}, ig::dims{3, 35, 35}}) {
    const ig::array a = ig::eval(upload(sample(ig::float64, shape, 1)) / 200 + ig::eye(shape.back()));
    const auto work = [&](const ig::array& b, const ig::array& c) {
      const ig::array x = b(ig::ellipsis, 0);
      const ig::array y = c(ig::ellipsis, 1);
      blas::symm(1, a, b, 0, c);
      blas::syrk(0.5, a, 1, c);
      blas::syr2k(0.5, a, b, ig::max(a), c);
      blas::trmm(2, a, b);
      blas::trsm(2, a, c);
      blas::symv(1, a, x, 1, y);
      blas::trmv(a, x);
      blas::trsv(a, y);
      blas::swap(x, y);
      blas::rot(x, y, ig::sum(blas::dot(x, y)) / 1000, 0.5);
    };
    const ig::array b = ig::eval(ig::ones(shape));
    const ig::array c = ig::eval(ig::ones(shape));
    ig::recording recorded = ig::record([&] { work(b, c); });
    const ig::array fresh = upload(sample(ig::float64, shape, 2));
    const ig::array expected = ig::empty(shape);
    blas::copy(fresh, b);
    recorded.replay();
    work(fresh, expected);
    EXPECT_TRUE(matches(c, expected, {.epsilons = 64, .floor = 100}));
  }
}

TEST_P(BlasLevel3, BadArgumentsChangeNothing) {
  const ig::array c = ig::ones({2, 2}, ig::complex64);
  const ig::array wide = ig::ones({2, 3}, ig::complex64);
  EXPECT_FAILS(shape, "must end in (3, 3)", blas::trsm(1, c, wide, {.side = ig::side::right}));
  EXPECT_FAILS(shape, "b has shape (2, 3)", blas::symm(1, c, wide, 0, c));
  EXPECT_FAILS(shape, "square", blas::syrk(1, c, 0, wide));
  EXPECT_FAILS(shape, "b has shape (2, 2)", blas::syr2k(1, wide, c, 0, c));
  EXPECT_FAILS(shape, "a has shape (2, 3)", blas::geam(1, wide, 1, c, c));
  EXPECT_FAILS(type, "alpha must be real", blas::herk(1i, wide, 0, c));
  EXPECT_FAILS(type, "beta must be real", blas::her2k(1i, wide, wide, 1i, c));
  EXPECT_FAILS(type, "cannot hold", blas::trmm(1, ig::eye(2), c));
  EXPECT_FAILS(type, "not float16", blas::trmm(1, c, ig::ones({2, 2}, ig::float16)));
  EXPECT_FAILS(value, "triangle", blas::syrk(1, wide, 0, c, {static_cast<ig::triangle>(2)}));
  EXPECT_FAILS(value, "broadcast", blas::trsm(1, c, ig::broadcast_to(c, {3, 2, 2})));
  EXPECT_FAILS(size, "past", blas::syrk(1, ig::broadcast_to(c(0, 0), {2, std::int64_t{1} << 31}), 0, c));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", blas::trsm(1, c.to(ig::cpu), c));
  }
  EXPECT_TRUE(holds(c, {1, 1, 1, 1}));
}

GPU_SUITE(LargeBlasLevel3);

/// These sizes are cut into products in single precision, and, but for trsm, go to cuBLAS whole in double.
TEST_P(LargeBlasLevel3, SinglePrecisionAgreesWithDouble) {
  constexpr int order = 4200;
  ig::random::generator draws(5);
  const ig::array a =
      ig::eval(draws.normal({order, order}, ig::float32) / order + ig::eye(order, ig::float32));
  const ig::array b = ig::eval(draws.normal({order, order}, ig::float32));
  using call = void (*)(const ig::array& a, const ig::array& b, const ig::array& c);
  for (const call each : std::initializer_list<call>{
           [](auto&a, auto&b, auto&c) { blas::symm(2, a, b, 0.5, c); },
           [](auto&, auto&b, auto&c) { blas::syrk(2, b, 0.5, c); },
           [](auto&a, auto&b, auto&c) { blas::syr2k(2, a, b, 0.5, c, {ig::triangle::upper}); },
           [](auto&a, auto&, auto&c) { blas::trmm(2, a, c, {.side = ig::side::right}); },
           [](auto&a, auto&, auto&c) { blas::trsm(2, a, c); }}) {
    const ig::array single = b.copy();
    const ig::array exact = b.astype(ig::float64);
    each(a, b, single);
    each(a, b, exact);
    EXPECT_LT((ig::linalg::vector_norm(single - exact) / ig::linalg::vector_norm(exact)).item<double>(),
              2e-6);
  }
}

TEST(BlasRoutineSource, KernelsCompileWithNoGpu) {
  using namespace ig::detail;
  using namespace ig::kernel;
  using namespace ig::kernel::blas;
  if (try_load_module(module_id::fusion_cuda) == nullptr)
    GTEST_SKIP() << "the fusion-cuda module is not built";
  for (const std::string& entry :
       {small_triangular_source(ig::float32, 32, true), small_triangular_source(ig::float64, 1, false),
        small_triangular_source(ig::complex128, 16, true), medium_triangle_source(ig::float32, 256, 8),
        medium_triangle_source(ig::complex128, 17, 2), entry_point_of<loop<write_triangle<c64>>>(),
        entry_point_of<loop<update_pairs<exchange<algorithm::word<16>>, 1>>>(),
        entry_point_of<loop<update_pairs<rotation<f32>, 1>>>()}) {
    const std::string code = load<fusion_backend>(module_id::fusion_cuda)
                                 .compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90);
    EXPECT_TRUE(code.starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace ingot_test
