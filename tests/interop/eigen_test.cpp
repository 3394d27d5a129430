#include "support/test.hpp"

#include "ingot/interop/eigen.hpp"
#include "ingot/interop/eigen_sparse.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using row_major = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using by_columns = Eigen::SparseMatrix<double>;
using by_rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class M>
concept wraps = requires(M&& m) {
  ig::wrap(std::forward<M>(m));
};
template <class M>
concept adopts = requires(M&& m) {
  ig::adopt(std::forward<M>(m));
};
template <class M>
concept wraps_sparse = requires(M&& m) {
  sp::wrap(std::forward<M>(m));
};
template <class X>
concept maps = requires(X&& x) {
  ig::as_eigen<MatrixXd>(std::forward<X>(x));
};
template <class A>
concept maps_sparse = requires(A&& a) {
  sp::as_eigen<by_rows>(std::forward<A>(a));
};

static_assert(wraps<MatrixXd&> && wraps<Eigen::Map<MatrixXd>> && wraps<Eigen::Ref<const MatrixXd>&>);
static_assert(!wraps<MatrixXd> && !wraps<Eigen::Ref<const MatrixXd>> && !wraps<decltype(-MatrixXd())&>);
static_assert(adopts<MatrixXd> && !adopts<MatrixXd&>);
static_assert(wraps_sparse<by_rows&> && !wraps_sparse<by_rows> && !wraps_sparse<Eigen::Ref<const by_rows>>);
static_assert(maps<ig::array&> && !maps<ig::array> && maps_sparse<sp::matrix&> && !maps_sparse<sp::matrix>);

/// Reads m through Eigen's own indexing.
template <class M>
host_array model_of(const M& m) {
  const ig::dims shape = M::IsVectorAtCompileTime ? ig::dims{m.size()} : ig::dims{m.rows(), m.cols()};
  return tabulate(ig::float64, shape,
                  [&](std::int64_t i) { return number(m.coeff(i / m.cols(), i % m.cols())); });
}

template <class M>
M numbered(int rows, int cols) {
  M m(rows, cols);
  for (int i = 0; i < rows * cols; ++i) m(i / cols, i % cols) = i;
  return m;
}

template <class M>
void expect_shared(M&& m) {
  const ig::array x = ig::wrap(m);
  EXPECT_TRUE(matches(x, model_of(m)));
  EXPECT_EQ(x.data<const double>(), m.data());
}

template <class M>
void expect_every_part_shared() {
  M m = numbered<M>(4, 5);
  expect_shared(m);
  expect_shared(m.block(1, 2, 3, 2));
  expect_shared(m.row(2));
  expect_shared(m.col(3));
  expect_shared(m.transpose());
  expect_shared(m.diagonal());
  expect_shared(Eigen::Ref<M>(m.rightCols(2)));
  ig::wrap(m.row(1).tail(2)) *= -1;
  EXPECT_EQ(m(1, 4), -9);
  EXPECT_EQ(m(1, 2), 7);
  EXPECT_FAILS(value, "read-only", ig::wrap(std::as_const(m)) += 1);
  EXPECT_FAILS(value, "read-only", ig::wrap(std::as_const(m).col(0)) += 1);
}

INGOT_SUITE_ON(EigenOnCpu, "cpu");
DEVICE_SUITE(EigenCopies);

TEST_P(EigenOnCpu, WrapsMatricesAndTheirPartsInBothOrders) {
  expect_every_part_shared<MatrixXd>();
  expect_every_part_shared<row_major>();
  double values[] = {0, 1, 2, 3, 4, 5};
  expect_shared(Eigen::Map<const MatrixXd, 0, ig::any_eigen_stride>(values + 5, 2, 2, {-1, -3}));
  MatrixXd none(0, 3);
  EXPECT_EQ(ig::wrap(none).shape(), (ig::dims{0, 3}));
  Eigen::Array<Eigen::half, 1, 1> small(Eigen::half(1.5F));
  EXPECT_TRUE(matches(ig::wrap(small), ig::full({1}, 1.5, ig::float16)));
}

TEST_P(EigenOnCpu, ATransposeInPlaceGetsTheOutOfPlaceAnswer) {
  auto m = numbered<MatrixXd>(70, 70);
  const host_array turned = model_of(m.transpose());
  ig::wrap(m).assign(ig::wrap(m.transpose()));
  EXPECT_TRUE(matches(model_of(m), turned));
}

TEST_P(EigenOnCpu, AdoptsAMatrixOrAnExpression) {
  auto m = numbered<MatrixXd>(2, 3);
  EXPECT_TRUE(has(ig::adopt(-m.row(1)), {3}, {-3, -4, -5}));
  const double* first = m.data();
  const ig::array x = ig::adopt(std::move(m));
  EXPECT_EQ(x.data<const double>(), first);
  EXPECT_TRUE(ig::is_pending(x + 1));
  EXPECT_TRUE(has(x + 1, {2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(ig::adopt(MatrixXd(3, 0)).shape(), (ig::dims{3, 0}));
}

TEST_P(EigenOnCpu, MapsEveryLayoutInBothOrders) {
  for (const layout how : writable_layouts) {
    const guarded_array x(counting({3, 4}, ig::float64), how);
    EXPECT_TRUE(matches(model_of(ig::as_eigen<const row_major>(x.view())), x.initial())) << how;
    auto m = ig::as_eigen<MatrixXd>(x.view());
    EXPECT_TRUE(matches(model_of(m), x.initial())) << how;
    host_array expected = x.initial();
    expected.values[9] = m(2, 1) = -1;
    EXPECT_TRUE(x.holds(expected)) << how;
    const ig::array column = x.view()(ig::slice(), 3);
    EXPECT_TRUE(matches(model_of(ig::as_eigen<const VectorXd>(column)), download(column))) << how;
    EXPECT_EQ(ig::as_eigen<const Eigen::RowVector3d>(column)(0, 2), 11) << how;
  }
}

TEST_P(EigenOnCpu, AStrictStrideMustMatch) {
  using packed = Eigen::Stride<0, 0>;
  const ig::array x = upload(counting({3, 4}, ig::float64));
  const ig::array left = x(ig::slice(), ig::slice(2));
  const ig::array repeated = ig::broadcast_to(x(0), {2, 4});
  EXPECT_EQ((ig::as_eigen<row_major, packed>(x)(2, 1)), 9);
  auto window = ig::as_eigen<row_major, Eigen::OuterStride<>>(left);
  EXPECT_EQ(&Eigen::Ref<row_major>(window)(2, 1), x.data<const double>() + 9);
  EXPECT_FAILS(shape, "storage order", ig::as_eigen<MatrixXd, Eigen::OuterStride<>>(x));
  EXPECT_FAILS(shape, "storage order", ig::as_eigen<row_major, packed>(left));
  EXPECT_FAILS(shape, "stride of 0", ig::as_eigen<const MatrixXd>(repeated));
  EXPECT_FAILS(shape, "fixed sizes", ig::as_eigen<Eigen::Matrix3d>(x));
  EXPECT_FAILS(shape, "rank 2, not 1", ig::as_eigen<VectorXd>(x));
}

TEST_P(EigenCopies, CopiesFromAnyLayoutAndType) {
  for (const layout how : {layout::contiguous, layout::reversed, layout::broadcast, layout::empty}) {
    const guarded_array x(counting(shape_in(how, {3, 4})), how);
    const host_array expected = converted(x.initial(), ig::float64);
    EXPECT_TRUE(matches(model_of(ig::to_eigen<MatrixXd>(x.view())), expected)) << how;
    EXPECT_TRUE(matches(model_of(ig::to_eigen<row_major>(x.view())), expected)) << how;
  }
  EXPECT_EQ(ig::to_eigen<VectorXd>(ig::arange(3))(2), 2);
  EXPECT_FAILS(shape, "one axis", ig::to_eigen<VectorXd>(ig::ones({2, 2})));
}

/// Uncompressed, with an empty row and an empty column.
template <class Sparse>
Sparse scattered() {
  Sparse m(4, 5);
  for (const auto& [row, col] : {std::pair(3, 0), {0, 4}, {0, 1}, {1, 1}, {3, 3}})
    m.insert(row, col) = 10 * row + col;
  return m;
}

template <class Sparse>
void expect_sparse_shared(sp::format kind, sp::compressed_arrays (*parts_of)(const sp::matrix&)) {
  Sparse m = scattered<Sparse>();
  const host_array expected = model_of(m);
  EXPECT_FAILS(value, "makeCompressed", sp::wrap(m));
  EXPECT_TRUE(matches(sp::to_dense(sp::from_eigen(m)), expected));
  m.makeCompressed();
  const auto addresses = [](const auto& of) {
    return std::array<const void*, 3>{of.outerIndexPtr(), of.innerIndexPtr(), of.valuePtr()};
  };
  const auto given = addresses(m);
  const auto expect_same_memory = [&](const sp::matrix& a) {
    ASSERT_EQ(a.format(), kind);
    EXPECT_TRUE(matches(sp::to_dense(a), expected));
    EXPECT_EQ(parts_of(a).indices.data<const void>(), given[1]);
    EXPECT_EQ(addresses(sp::as_eigen<Sparse>(a)), given);
    EXPECT_TRUE(holds(ig::matmul(a, ig::ones({5})), {5, 11, 0, 63}));
  };
  expect_same_memory(sp::wrap(m));
  expect_same_memory(sp::adopt(std::move(m)));
}

TEST_P(EigenOnCpu, SharesASparseMatrixInBothOrdersAndDirections) {
  expect_sparse_shared<by_rows>(sp::format::csr, sp::csr_parts);
  expect_sparse_shared<by_columns>(sp::format::csc, sp::csc_parts);
  EXPECT_EQ(sp::adopt(by_rows(3, 2)).shape(), (ig::dims{3, 2}));
  EXPECT_EQ(sp::adopt(by_columns()).nnz(), 0);
}

TEST_P(EigenOnCpu, ResultsOutliveAWrappedSparseMatrix) {
  by_rows m = scattered<by_rows>();
  m.makeCompressed();
  const host_array expected = model_of(m);
  const sp::matrix a = sp::wrap(m);
  const sp::matrix results[] = {
      a * 1.0,           a.to(ig::cpu),   a.astype(ig::float64), a.astype(ig::float32), a + a * 0.0,
      sp::drop_zeros(a), sp::triu(a, -4), sp::scale(a, {}),      sp::permute(a, {})};
  std::fill_n(m.valuePtr(), m.nonZeros(), -1);
  std::fill_n(m.innerIndexPtr(), m.nonZeros(), 0);
  std::fill_n(m.outerIndexPtr(), m.outerSize() + 1, 0);
  for (const sp::matrix& each : results)
    EXPECT_TRUE(matches(sp::to_dense(each).astype(ig::float64), expected)) << &each - results;
}

TEST_P(EigenOnCpu, AProductSeesThatAConstViewIsItsOutput) {
  const ig::array x = ig::eval(ig::ones({300, 300}));
  const auto view = ig::as_eigen<const MatrixXd>(x);
  ig::blas::gemm(1, ig::wrap(view), ig::wrap(view), 0, x);
  EXPECT_TRUE(ig::all(x == 300).item<bool>());
}

TEST_P(EigenOnCpu, WrapsABlockOfSparseRows) {
  by_rows m = scattered<by_rows>();
  m.makeCompressed();
  const sp::matrix last = sp::wrap(m.bottomRows(3));
  EXPECT_TRUE(has(sp::to_dense(last), {3, 5}, {0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 30, 0, 0, 33, 0}));
  EXPECT_EQ(last.values().data<const double>(), m.valuePtr() + 2);
}

TEST_P(EigenOnCpu, ASparseMapIsCheckedAndNeverWritten) {
  using wide = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>>;
  const std::int64_t offsets[] = {0, 2};
  std::int64_t columns[] = {2, 0};
  const double values[] = {1, 2};
  EXPECT_TRUE(holds(sp::to_dense(sp::wrap(wide(1, 3, 2, offsets, columns, values))), {2, 0, 1}));
  EXPECT_EQ(columns[0], 2);
  columns[0] = 3;
  EXPECT_FAILS(index, "index 3", sp::wrap(wide(1, 3, 2, offsets, columns, values)));
}

TEST_P(EigenOnCpu, ASparseMapNeedsTheSameFormatAndTypes) {
  const sp::matrix a = sp::identity(3);
  EXPECT_FAILS(value, "asformat", sp::as_eigen<by_columns>(a));
  EXPECT_FAILS(type, "float32", sp::as_eigen<Eigen::SparseMatrix<float, Eigen::RowMajor>>(a));
  EXPECT_FAILS(type, "int64", sp::as_eigen<Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>>(a));
}

TEST_P(EigenCopies, CopiesASparseMatrixOfAnyFormat) {
  const host_array expected = model_of(scattered<by_rows>());
  const sp::matrix a = sp::from_dense(upload(expected)).astype(ig::float32);
  for (const sp::format kind : {sp::format::csr, sp::format::csc, sp::format::ell}) {
    EXPECT_TRUE(matches(model_of(sp::to_eigen<by_rows>(a.asformat(kind))), expected));
    EXPECT_TRUE(matches(model_of(sp::to_eigen<by_columns>(a.asformat(kind))), expected));
  }
  using narrow = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int16_t>;
  EXPECT_EQ(sp::to_eigen<narrow>(a).coeff(3, 3), 33);
  EXPECT_FAILS(size, "32767", sp::to_eigen<narrow>(sp::identity(40'000)));
}

}  // namespace
}  // namespace ingot_test
