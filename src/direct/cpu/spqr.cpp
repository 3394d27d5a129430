#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "direct/cpu/complete_decomposition.hpp"
#include "direct/cpu/normal_cholesky.hpp"
#include "direct/cpu/seminormal.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::direct {
namespace {

/// The pseudoinverse, by the cheapest factorisation that is accurate for a or its adjoint, whichever is tall.
template <class T>
class spqr_pseudoinverse final : public factoriser {
 public:
  using vector = std::vector<T>;

  spqr_pseudoinverse(const csr& a, const request& wanted, const order_source& order)
      : wanted_(wanted), places_(*a.places), is_wide_(a.rows() < a.cols()) {
    if (wanted.keep_order) chosen_order_ = suite_order(order);
  }

  const char* library() const override { return normal_ ? normal_->name : "SPQR"; }

  factor_facts factor(const array& values) override {
    given_.resize(std::min(places_.rows, places_.cols));
    std::iota(given_.begin(), given_.end(), 0);
    keeps_order_ = wanted_.keep_order;
    if (keeps_order_) given_ = chosen_order_;
    start_afresh(values);
    // A square matrix is here because it is singular, more often than not.
    const bool is_square = places_.rows == places_.cols;
    if (!is_square && factor_normal_equations()) return full_rank(normal_->entries());
    // SPQR counts its work only as it does it, so this is a guess at whether threads pay.
    const library_call call("spqr", std::pow(static_cast<double>(values.size()), 1.8), wanted_);
    if (!is_square && factor_without_q()) return full_rank(without_q_->entries());
    factor_completely(values);
    return {.entries = complete_->entries(), .rank = complete_->rank(), .type = double_type(wanted_.type)};
  }

  array solve(const array& b) override {
    const array wide = widened(b);
    const array x = zeros({b.shape(0), places_.cols}, wide.dtype(), cpu);
    const auto* from = elements_of<T>(wide);
    auto* to = writable<T>(x);
    report_call("spqr_solve");
    for (std::int64_t side = 0; side < b.shape(0) && (!complete_ || complete_->rank() > 0); ++side) {
      const vector given(from + side * places_.rows, from + (side + 1) * places_.rows);
      std::ranges::copy(is_wide_ ? apply_adjoint(given) : apply(given), to + side * places_.cols);
    }
    return x.astype(b.dtype());
  }

 private:
  static constexpr int most_moved_columns = 32;

  factor_facts full_rank(std::int64_t entries) const {
    return {.entries = entries, .rank = std::ssize(norms_), .type = double_type(wanted_.type)};
  }

  void start_afresh(const array& values) {
    complete_.reset();
    without_q_.reset();
    normal_.reset();
    tall_ = tall_matrix(values);
    // Columns of one size, so that none counts as zero merely for its units.
    norms_.assign(tall_->ncol, 0);
    for (std::size_t j = 0; j < tall_->ncol; ++j) {
      double& norm = norms_[j];
      for_column<T>(*tall_, j, [&](suite_index, T value) { norm = std::hypot(norm, std::abs(value)); });
      norm = norm > 0 ? std::ldexp(1, std::ilogb(norm)) : 1;
      for_column<T>(*tall_, j, [&](suite_index, T& value) { value /= norm; });
    }
  }

  /// Keeps the decomposition's order, but for this column of r. At the end, its pivot shows its dependence.
  void move_last(const complete_decomposition<T>& done, std::size_t column) {
    std::vector<suite_index> order(given_.size());
    for (std::size_t j = 0; j < order.size(); ++j) order[j] = given_[done.column_at(j)];
    const auto moved = order.begin() + static_cast<std::ptrdiff_t>(column);
    std::rotate(moved, moved + 1, order.end());
    given_ = std::move(order);
    keeps_order_ = true;
  }

  owned_sparse own(cholmod_sparse* made) { return context_.own(made, library()); }

  /// A copy of a or its adjoint, with its columns in the given order.
  owned_sparse tall_matrix(const array& values) {
    const array conjugated = widened(conj(values).copy());
    cholmod_sparse adjoint = places_.transposed_view(conjugated);
    if (!is_wide_) return own(cholmod_l_ptranspose(&adjoint, 2, given_.data(), nullptr, 0, &context_));
    const owned_sparse a = own(cholmod_l_transpose(&adjoint, 2, &context_));
    return own(cholmod_l_ptranspose(a.get(), 2, given_.data(), nullptr, 0, &context_));
  }

  double cutoff() const { return rank_cutoff(places_.rows, places_.cols, wanted_.type); }

  int ordering() const { return keeps_order_ ? SPQR_ORDERING_FIXED : SPQR_ORDERING_DEFAULT; }

  /// Each pass of the seminormal equations then shrinks the error by the squared condition times epsilon.
  /// Returns whether three bring it down to QR's.
  bool factor_normal_equations() {
    if (has_singleton_column(*tall_)) return false;
    if (normal_.emplace(*tall_, wanted_).succeeded()) {
      const vector nearly_null = normalised(normal_->solve_normal(random_direction<T>(norms_.size())));
      const double squared_condition =
          length_of(normal_->solve_normal(nearly_null)) * squared_norm_bound<T>(*tall_);
      passes_ = squared_condition < 1e6 ? 2 : 3;
      if (squared_condition < 1e10) return true;
    }
    normal_.reset();
    return false;
  }

  /// q takes several times r's memory. The corrected seminormal equations need none, and are as accurate up
  /// to a condition of about 1e8. Returns whether the matrix is well within that, and of full rank.
  bool factor_without_q() {
    const householder_qr<T>& qr = without_q_.emplace(*tall_, ordering(), cutoff(), false, context_);
    if (qr.rank() == tall_->ncol) {
      // About the Frobenius norm of r's inverse.
      const double inverse =
          length_of(qr.solve_r_adjoint(random_direction<T>(norms_.size()))) * std::sqrt(norms_.size());
      if (inverse < std::min(1e6, 1 / cutoff())) return true;
    }
    without_q_.reset();
    return false;
  }

  void factor_completely(const array& values) {
    for (int moved = 0; moved <= most_moved_columns; ++moved) {
      const auto& done = complete_.emplace(std::move(tall_), norms_, ordering(), cutoff(), context_);
      if (done.has_overflowed()) break;
      const std::optional<std::size_t> hidden = done.hidden_column();
      if (!hidden) return;
      move_last(done, *hidden);
      start_afresh(values);
    }
    fail<singular_error>("qr",
                         "the rank of the {} x {} matrix cannot be found: no single column shows that it is "
                         "so nearly deficient",
                         places_.rows, places_.cols);
  }

  vector over_norms(vector y) const {
    for (std::size_t j = 0; j < y.size(); ++j) y[j] /= norms_[j];
    return y;
  }

  vector apply(const vector& b) const {
    const vector y = normal_      ? over_norms(seminormal_least_squares(*tall_, *normal_, passes_, b))
                     : without_q_ ? over_norms(seminormal_least_squares(*tall_, *without_q_, 2, b))
                                  : complete_.value().solve(b);
    vector x(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) x[given_[j]] = y[j];
    return x;
  }

  vector apply_adjoint(const vector& b) const {
    vector y(b.size());
    for (std::size_t j = 0; j < y.size(); ++j) y[j] = b[given_[j]];
    if (normal_) return seminormal_least_norm(*tall_, *normal_, passes_, over_norms(y));
    if (without_q_) return seminormal_least_norm(*tall_, *without_q_, 2, over_norms(y));
    return complete_.value().solve_adjoint(y);
  }

  request wanted_;
  suite_pattern places_;
  bool is_wide_;
  std::vector<suite_index> chosen_order_;
  /// The order of tall_'s columns, and whether SPQR is to keep it.
  std::vector<suite_index> given_;
  bool keeps_order_ = false;
  suite_context context_;
  /// What each column was divided by, and the result, which is kept only if q is not.
  std::vector<double> norms_;
  owned_sparse tall_;
  /// One of these three is in use.
  std::optional<normal_cholesky<T>> normal_;
  std::optional<householder_qr<T>> without_q_;
  std::optional<complete_decomposition<T>> complete_;
  /// For normal_.
  int passes_ = 0;
};

}  // namespace

std::unique_ptr<factoriser> analyze_for_spqr(const csr& a, const request& wanted, const order_source& order) {
  if (is_complex(wanted.type))
    return std::make_unique<spqr_pseudoinverse<std::complex<double>>>(a, wanted, order);
  return std::make_unique<spqr_pseudoinverse<double>>(a, wanted, order);
}

}  // namespace ingot::detail::direct
