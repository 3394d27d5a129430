#pragma once

#include <Eigen/SparseCore>
#include <limits>
#include <memory>

#include "ingot/interop/sharing.hpp"
#include "ingot/interop/sparse_sharing.hpp"

// Eigen's sparse matrices. Row-major is CSR format, and column-major CSC.
namespace ingot::detail::sparse {

template <class Sparse>
inline constexpr ingot::sparse::format eigen_format =
    Sparse::IsRowMajor ? ingot::sparse::format::csr : ingot::sparse::format::csc;

/// view(pointer, count) makes the array over each of m's three.
template <class Sparse, class View>
ingot::sparse::matrix share_eigen(const char* operation, const Sparse& m, View view) {
  if (!m.isCompressed()) fail_uncompressed(operation);
  const array offsets = view(m.outerIndexPtr(), m.outerSize() + 1);
  // A block of whole rows or columns counts from the start of its parent.
  const auto first = m.outerIndexPtr()[0];
  const std::int64_t entries = m.outerIndexPtr()[m.outerSize()] - first;
  return share_compressed(operation, eigen_format<Sparse>, {m.rows(), m.cols()},
                          {first == 0 ? offsets : offsets - first, view(m.innerIndexPtr() + first, entries),
                           view(m.valuePtr() + first, entries)});
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

/// A CPU matrix over a compressed SparseMatrix, Map or Ref, which must neither change nor go while it lives.
template <class Sparse>
requires(!Sparse::IsVectorAtCompileTime) matrix wrap(const Eigen::SparseCompressedBase<Sparse>& m) {
  return detail::sparse::share_eigen("sparse::wrap", m.derived(), [](const auto* first, std::int64_t count) {
    return detail::wrap_shared(first, {count});
  });
}

/// A temporary that may own its entries would be gone before the matrix: use adopt().
template <class T, int Options, class Index>
matrix wrap(const Eigen::SparseMatrix<T, Options, Index>&& m) = delete;
template <class Plain, int Options, class Stride>
matrix wrap(const Eigen::Ref<const Plain, Options, Stride>&& m) = delete;

/// A CPU matrix that takes over a temporary or moved one, and leaves it empty.
template <class T, int Options, class Index>
matrix adopt(Eigen::SparseMatrix<T, Options, Index>&& m) {
  using holder = std::shared_ptr<Eigen::SparseMatrix<T, Options, Index>>;
  const holder held = std::make_shared<typename holder::element_type>();
  held->swap(m);  // Eigen 3.4 has no move constructor for it
  held->makeCompressed();
  return detail::sparse::share_eigen("sparse::adopt", *held, [&](const auto* first, std::int64_t count) {
    array part = detail::wrap_owned(std::make_unique<holder>(held), first, count);
    detail::claim_memory(part);
    return part;
  });
}

/// A CPU matrix that holds a copy of any sparse matrix or expression.
template <class Sparse>
matrix from_eigen(const Eigen::SparseMatrixBase<Sparse>& m) {
  constexpr int order = Sparse::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
  return adopt(Eigen::SparseMatrix<typename Sparse::Scalar, order, typename Sparse::StorageIndex>(m));
}

/// A Map over a CPU matrix, which must outlive it, and have the format and types of this Eigen::SparseMatrix.
template <class Sparse>
Eigen::Map<const Sparse> as_eigen(const matrix& a) {
  using T = typename Sparse::Scalar;
  using Index = typename Sparse::StorageIndex;
  const compressed_arrays parts = detail::sparse::lend_compressed(
      "sparse::as_eigen", a, detail::sparse::eigen_format<Sparse>, dtype_of<T>, dtype_of<Index>);
  return {a.rows(),
          a.cols(),
          a.nnz(),
          parts.offsets.data<const Index>(),
          parts.indices.data<const Index>(),
          parts.values.data<const T>()};
}

/// A temporary would be gone before the Map: give it a name, or use to_eigen().
template <class Sparse>
void as_eigen(const matrix&& a) = delete;

/// A copy of a matrix of any device, format and type.
template <class Sparse>
Sparse to_eigen(const matrix& a) {
  const compressed_arrays parts = detail::sparse::convert_compressed(
      "sparse::to_eigen", a, detail::sparse::eigen_format<Sparse>, dtype_of<typename Sparse::Scalar>,
      std::numeric_limits<typename Sparse::StorageIndex>::max());
  Sparse result(a.rows(), a.cols());
  result.resizeNonZeros(parts.values.size());
  const auto fill = [](auto* first, const array& source) {
    const array target = ingot::wrap(first, source.shape());
    copy_to(target, source.dtype() == target.dtype() ? source : source.astype(target.dtype()));
  };
  fill(result.outerIndexPtr(), parts.offsets);
  fill(result.innerIndexPtr(), parts.indices);
  fill(result.valuePtr(), parts.values);
  return result;
}

}  // namespace ingot::sparse
