#pragma once

#include "direct/cpu/householder_qr.hpp"

namespace ingot::detail::direct {

/// The greatest row sum of |m|^H |m|.
template <class T>
double squared_norm_bound(const cholmod_sparse& m) {
  std::vector<double> row_sums(m.nrow);
  for (std::size_t j = 0; j < m.ncol; ++j)
    for_column<T>(m, j, [&](suite_index i, T value) { row_sums[i] += std::abs(value); });
  double greatest = 0;
  for (std::size_t j = 0; j < m.ncol; ++j) {
    double sum = 0;
    for_column<T>(m, j, [&](suite_index i, T value) { sum += std::abs(value) * row_sums[i]; });
    greatest = std::max(greatest, sum);
  }
  return greatest;
}

/// SPQR sets aside the row of a column with one entry, and that row may be one that would fill all of m^H m.
inline bool has_singleton_column(const cholmod_sparse& m) {
  const auto* offsets = static_cast<const suite_index*>(m.p);
  for (std::size_t j = 0; j < m.ncol; ++j) {
    if (offsets[j + 1] - offsets[j] < 2) return true;
  }
  return false;
}

/// The r of a tall matrix's QR, found as the Cholesky factor of m^H m. That is several times as quick, but
/// squares the condition.
template <class T>
class normal_cholesky {
 public:
  normal_cholesky(cholmod_sparse& m, const request& wanted) : wanted_(wanted) {
    context_.prepare_for_cholesky(wanted.keep_order ? CHOLMOD_NATURAL : CHOLMOD_COLAMD);
    const owned_sparse adjoint = context_.own(cholmod_l_transpose(&m, 2, &context_), name);
    factor_.reset(cholmod_l_analyze(adjoint.get(), &context_));
    context_.check(name);
    entries_ = static_cast<std::int64_t>(context_.lnz);
    const library_call call("cholmod_factorize", context_.fl, wanted_);
    const without_openmp alone;
    cholmod_l_factorize(adjoint.get(), factor_.get(), &context_);
    context_.check(name);
  }

  static constexpr const char* name = "CHOLMOD";

  bool succeeded() const { return factor_->minor == factor_->n; }
  std::int64_t entries() const { return entries_; }

  /// The x of m^H m x = b.
  std::vector<T> solve_normal(std::vector<T> b) const {
    cholmod_dense side = dense_view(b.data(), std::ssize(b), 1, factor_->xtype);
    const library_call call("cholmod_solve", 0, wanted_);
    cholmod_dense* x = cholmod_l_solve(CHOLMOD_A, factor_.get(), &side, &context_);
    context_.check(name);
    std::copy_n(static_cast<const T*>(x->x), b.size(), b.begin());
    cholmod_l_free_dense(&x, &context_);
    return b;
  }

 private:
  struct release {
    suite_context* context;
    void operator()(cholmod_factor* held) const { cholmod_l_free_factor(&held, context); }
  };

  request wanted_;
  mutable suite_context context_;
  std::unique_ptr<cholmod_factor, release> factor_{nullptr, {&context_}};
  std::int64_t entries_ = 0;
};

}  // namespace ingot::detail::direct
