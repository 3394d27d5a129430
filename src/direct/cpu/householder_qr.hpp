#pragma once

#include <SuiteSparseQR.hpp>
#include <complex>
#include <utility>

#include "direct/cpu/suitesparse.hpp"
#include "direct/cpu/vectors.hpp"

namespace ingot::detail::direct {

/// Calls visit(row, value) for each entry of a column, whose rows need not ascend.
template <class T, class Visit>
void for_column(const cholmod_sparse& a, std::size_t j, Visit visit) {
  const auto* offsets = static_cast<const suite_index*>(a.p);
  for (suite_index k = offsets[j]; k < offsets[j + 1]; ++k)
    visit(static_cast<const suite_index*>(a.i)[k], static_cast<T*>(a.x)[k]);
}

/// m p = q r, where p permutes, q has `rank` orthonormal columns, and r is triangular if it is square.
template <class T>
class householder_qr {
 public:
  using vector = std::vector<T>;

  householder_qr(cholmod_sparse& m, int ordering, double cutoff, bool keep_q, suite_context& context)
      : context_(context), rows_(m.nrow), cols_(m.ncol) {
    const suite_index least_rows = 0;
    rank_ = keep_q ? SuiteSparseQR<T>(ordering, cutoff, least_rows, &m, &r_, &col_order_, &reflectors_,
                                      &row_places_, &weights_, &context)
                   : SuiteSparseQR<T>(ordering, cutoff, least_rows, &m, &r_, &col_order_, &context);
    context.check("SPQR");
  }
  householder_qr(const householder_qr&) = delete;
  householder_qr& operator=(const householder_qr&) = delete;

  ~householder_qr() {
    cholmod_l_free_sparse(&r_, &context_);
    cholmod_l_free_sparse(&reflectors_, &context_);
    cholmod_l_free_dense(&weights_, &context_);
    cholmod_l_free(cols_, sizeof(suite_index), col_order_, &context_);
    cholmod_l_free(rows_, sizeof(suite_index), row_places_, &context_);
  }

  std::size_t rank() const { return rank_; }
  cholmod_sparse& r() const { return *r_; }
  std::int64_t entries() const {
    return cholmod_l_nnz(r_, &context_) +
           (reflectors_ != nullptr ? cholmod_l_nnz(reflectors_, &context_) : 0);
  }
  std::size_t column_at(std::size_t j) const { return col_order_ != nullptr ? col_order_[j] : j; }

  vector times_q_adjoint(const vector& b) const {
    vector y(rows_);
    for (std::size_t i = 0; i < rows_; ++i) y[row_places_[i]] = b[i];
    for (std::size_t k = 0; k < reflectors_->ncol; ++k) reflect(k, conjugate(weight(k)), y);
    y.resize(rank_);
    return y;
  }

  vector times_q(vector y) const {
    y.resize(rows_);
    for (std::size_t k = reflectors_->ncol; k-- > 0;) reflect(k, weight(k), y);
    vector x(rows_);
    for (std::size_t i = 0; i < rows_; ++i) x[i] = y[row_places_[i]];
    return x;
  }

  vector times_p(const vector& y) const {
    vector x(cols_);
    for (std::size_t j = 0; j < cols_; ++j) x[column_at(j)] = y[j];
    return x;
  }

  vector times_p_adjoint(const vector& x) const {
    vector y(cols_);
    for (std::size_t j = 0; j < cols_; ++j) y[j] = x[column_at(j)];
    return y;
  }

  vector solve_r(vector y) const {
    for (std::size_t j = cols_; j-- > 0;) {
      const T found = y[j] / diagonal(j);
      for_column<T>(*r_, j, [&](suite_index i, T value) { y[i] -= value * found; });
      y[j] = found;
    }
    return y;
  }

  vector solve_r_adjoint(vector y) const {
    for (std::size_t j = 0; j < cols_; ++j) {
      T rest = std::exchange(y[j], T());
      for_column<T>(*r_, j, [&](suite_index i, T value) { rest -= conjugate(value) * y[i]; });
      y[j] = rest / conjugate(diagonal(j));
    }
    return y;
  }

  /// The x of m^H m x = b.
  vector solve_normal(const vector& b) const { return times_p(solve_r(solve_r_adjoint(times_p_adjoint(b)))); }

 private:
  T weight(std::size_t k) const { return static_cast<const T*>(weights_->x)[k]; }

  T diagonal(std::size_t j) const {
    // It is normally the column's last entry.
    auto k = static_cast<const suite_index*>(r_->p)[j + 1] - 1;
    const auto first = static_cast<const suite_index*>(r_->p)[j];
    while (k >= first && static_cast<const suite_index*>(r_->i)[k] != static_cast<suite_index>(j)) --k;
    return k >= first ? static_cast<const T*>(r_->x)[k] : T();
  }

  void reflect(std::size_t k, T weight, vector& y) const {
    T along{};
    for_column<T>(*reflectors_, k, [&](suite_index i, T value) { along += conjugate(value) * y[i]; });
    along *= weight;
    for_column<T>(*reflectors_, k, [&](suite_index i, T value) { y[i] -= value * along; });
  }

  suite_context& context_;
  std::size_t rows_;
  std::size_t cols_;
  std::size_t rank_ = 0;
  cholmod_sparse* r_ = nullptr;
  cholmod_sparse* reflectors_ = nullptr;
  cholmod_dense* weights_ = nullptr;
  suite_index* col_order_ = nullptr;
  suite_index* row_places_ = nullptr;
};

}  // namespace ingot::detail::direct
