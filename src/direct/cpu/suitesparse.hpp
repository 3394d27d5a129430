#pragma once

#include <cholmod.h>

#include "direct/cpu/host.hpp"

// SuiteSparse computes in double precision, and with 64-bit indices so that factors of any size fit.
namespace ingot::detail::direct {

using suite_index = SuiteSparse_long;
static_assert(sizeof(suite_index) == sizeof(std::int64_t));

std::unique_ptr<factoriser> analyze_for_cholmod(const csr& a, const request& wanted,
                                                const order_source& order);
std::unique_ptr<factoriser> analyze_for_umfpack(const csr& a, const request& wanted,
                                                const order_source& order);
std::unique_ptr<factoriser> analyze_for_spqr(const csr& a, const request& wanted, const order_source& order);

/// A copy of a pattern's indices. SuiteSparse reads its rows as columns.
struct suite_pattern {
  explicit suite_pattern(const sparse::pattern& places);

  /// The transpose of the matrix with these values, which must be in double precision and outlive it.
  cholmod_sparse transposed_view(const array& values);

  std::int64_t rows;
  std::int64_t cols;
  std::vector<suite_index> offsets;
  std::vector<suite_index> columns;
};

struct sparse_release {
  cholmod_common* context;
  void operator()(cholmod_sparse* held) const { cholmod_l_free_sparse(&held, context); }
};
using owned_sparse = std::unique_ptr<cholmod_sparse, sparse_release>;

/// CHOLMOD's settings, status and workspace.
class suite_context : public cholmod_common {
 public:
  suite_context();
  suite_context(const suite_context&) = delete;
  suite_context& operator=(const suite_context&) = delete;
  ~suite_context();

  /// Throws if the last call failed.
  void check(std::string_view library) const;
  /// The same, for a call that made a matrix.
  owned_sparse own(cholmod_sparse* made, std::string_view library);
  /// Sets it to factor as L L^H in this order, and to stop at the first pivot that is not positive.
  void prepare_for_cholesky(int ordering);
};

/// CHOLMOD starts four OpenMP threads for each small copy, and they then spin against OpenBLAS's. While this
/// lives, the calling thread starts none.
class without_openmp {
 public:
  without_openmp();
  without_openmp(const without_openmp&) = delete;
  without_openmp& operator=(const without_openmp&) = delete;
  ~without_openmp();

 private:
  int levels_before_;
};

/// Consecutive columns in double precision.
inline cholmod_dense dense_view(void* values, std::int64_t rows, std::int64_t columns, int xtype) {
  cholmod_dense view{};
  view.nrow = view.d = rows;
  view.ncol = columns;
  view.nzmax = rows * columns;
  view.x = values;
  view.xtype = xtype;
  view.dtype = CHOLMOD_DOUBLE;
  return view;
}

/// x in double precision, stored.
array widened(const array& x);

std::vector<suite_index> suite_order(const order_source& order);

/// A copy of SuiteSparse's compressed vectors, as the rows of a square matrix.
ingot::sparse::matrix matrix_from_rows(std::int64_t order, const suite_index* offsets,
                                       const suite_index* indices, const void* values, dtype type);
array index_array(const suite_index* indices, std::int64_t count);

}  // namespace ingot::detail::direct
