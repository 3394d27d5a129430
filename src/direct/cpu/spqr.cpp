#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>

#include "direct/cpu/normal_cholesky.hpp"
#include "direct/cpu/seminormal.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::direct {
namespace {

/// The pseudoinverse, by a complete orthogonal decomposition of a or its adjoint, whichever is tall. If the
/// first QR finds it short of rank, a second factors the adjoint of the first one's r.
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
    if (!is_square && factor_normal_equations()) {
      return {.entries = normal_->entries(), .rank = std::ssize(norms_), .type = double_type(wanted_.type)};
    }
    // SPQR counts its work only as it does it, so this is a guess at whether threads pay.
    const library_call call("spqr", std::pow(static_cast<double>(values.size()), 1.8), wanted_);
    if (is_square || !factor_without_q()) {
      for (int moved = 0; factor_completely(); ++moved) {
        if (moved == most_moved_columns) fail_to_find_rank();
        move_last(hidden_column_.value());
        start_afresh(values);
      }
    }
    return {.entries = first_->entries() + (second_ ? second_->entries() : 0),
            .rank = rank(),
            .type = double_type(wanted_.type)};
  }

  array solve(const array& b) override {
    const array wide = widened(b);
    const array x = zeros({b.shape(0), places_.cols}, wide.dtype(), cpu);
    const auto* from = elements_of<T>(wide);
    auto* to = writable<T>(x);
    report_call("spqr_solve");
    for (std::int64_t side = 0; side < b.shape(0) && (normal_ || first_->rank() > 0); ++side) {
      const vector given(from + side * places_.rows, from + (side + 1) * places_.rows);
      std::ranges::copy(is_wide_ ? apply_adjoint(given) : apply(given), to + side * places_.cols);
    }
    return x.astype(b.dtype());
  }

 private:
  static constexpr int most_moved_columns = 32;

  [[noreturn]] void fail_to_find_rank() const {
    fail<singular_error>("qr",
                         "the rank of the {} x {} matrix cannot be found: no single column shows that it is "
                         "so nearly deficient",
                         places_.rows, places_.cols);
  }

  void start_afresh(const array& values) {
    left_null_.clear();
    right_null_.clear();
    second_.reset();
    first_.reset();
    normal_.reset();
    hidden_column_.reset();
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

  /// Keeps the first QR's order, but for this column of r. At the end, its pivot shows its dependence.
  void move_last(std::size_t column) {
    std::vector<suite_index> order(given_.size());
    for (std::size_t j = 0; j < order.size(); ++j) order[j] = given_[first_->column_at(j)];
    const auto moved = order.begin() + static_cast<std::ptrdiff_t>(column);
    std::rotate(moved, moved + 1, order.end());
    given_ = std::move(order);
    keeps_order_ = true;
  }

  owned_sparse own(cholmod_sparse* made) {
    owned_sparse held(made, {&context_});
    context_.check(library());
    return held;
  }

  /// A copy of a or its adjoint, with its columns in the given order.
  owned_sparse tall_matrix(const array& values) {
    const array conjugated = widened(conj(values).copy());
    cholmod_sparse adjoint = places_.transposed_view(conjugated);
    if (!is_wide_) return own(cholmod_l_ptranspose(&adjoint, 2, given_.data(), nullptr, 0, &context_));
    const owned_sparse a = own(cholmod_l_transpose(&adjoint, 2, &context_));
    return own(cholmod_l_ptranspose(a.get(), 2, given_.data(), nullptr, 0, &context_));
  }

  double cutoff() const { return rank_cutoff(places_.rows, places_.cols, wanted_.type); }

  void factor_first(bool keep_q) {
    first_.emplace(*tall_, keeps_order_ ? SPQR_ORDERING_FIXED : SPQR_ORDERING_DEFAULT, cutoff(), keep_q,
                   context_);
  }

  /// Each pass of the seminormal equations then shrinks the error by the squared condition times epsilon.
  /// Returns whether three bring it down to QR's.
  bool factor_normal_equations() {
    if (has_singleton_column(*tall_)) return false;
    if (normal_.emplace(*tall_, wanted_).succeeded()) {
      const vector nearly_null = normalised(normal_->solve_normal(random_direction()));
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
    factor_first(false);
    if (first_->rank() < tall_->ncol) return false;
    // About the Frobenius norm of r's inverse.
    const double inverse = length_of(first_->solve_r_adjoint(random_direction())) * std::sqrt(norms_.size());
    return inverse < std::min(1e6, 1 / cutoff());
  }

  /// True if it must be done again, with hidden_column_ last.
  bool factor_completely() {
    factor_first(true);
    tall_.reset();
    for (std::size_t j = 0; j < norms_.size(); ++j)
      for_column<T>(first_->r(), j, [&](suite_index, T& value) { value *= norms_[first_->column_at(j)]; });
    if (first_->rank() > 0 && first_->rank() < norms_.size()) {
      second_.emplace(*own(cholmod_l_transpose(&first_->r(), 2, &context_)), SPQR_ORDERING_DEFAULT,
                      SPQR_NO_TOL, true, context_);
    }
    while (rank() > 0 && deflate()) {
    }
    return hidden_column_.has_value();
  }

  vector random_direction() const {
    std::minstd_rand random(static_cast<unsigned>(left_null_.size()) + 1);
    vector x(norms_.size());
    for (T& value : x) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    return normalised(x);
  }

  std::int64_t rank() const { return static_cast<std::int64_t>(first_->rank() - left_null_.size()); }

  /// The pseudoinverse of the first r, and its adjoint.
  vector solve_r(vector y) const {
    y = without(left_null_, std::move(y));
    y = second_ ? second_->times_q(second_->solve_r_adjoint(second_->times_p_adjoint(y)))
                : first_->solve_r(std::move(y));
    return without(right_null_, std::move(y));
  }

  vector solve_r_adjoint(vector y) const {
    y = without(right_null_, std::move(y));
    y = second_ ? second_->times_p(second_->solve_r(second_->times_q_adjoint(y)))
                : first_->solve_r_adjoint(std::move(y));
    return without(left_null_, std::move(y));
  }

  /// Without column pivoting, QR can miss a dependence. This seeks one among r's rows by inverse iteration,
  /// with the columns brought to one size, and returns whether it found and removed it.
  bool deflate() {
    const auto norm_at = [&](std::size_t j) { return norms_[first_->column_at(j)]; };
    const auto scaled = [&](vector y) {
      for (std::size_t j = 0; j < y.size(); ++j) y[j] *= norm_at(j);
      return y;
    };
    vector left = solve_r_adjoint(scaled(random_direction()));
    if (length_of(left) * cutoff() * std::sqrt(norms_.size()) < 1e-3) return false;
    for (int round = 0; round < 2; ++round)
      left = solve_r_adjoint(scaled(normalised(scaled(solve_r(normalised(left))))));
    left = normalised(left);
    const vector right = solve_r(left);
    const vector weighed = scaled(right);
    const double growth = length_of(weighed);
    if (!std::isfinite(growth)) fail_to_find_rank();
    // Past this, rounding would leave so much along it that nothing else of a solution survived.
    if (growth > 1e20) {
      hidden_column_ =
          std::ranges::max_element(weighed, {}, [](T x) { return std::abs(x); }) - weighed.begin();
      return false;
    }

    vector image(norms_.size());
    for (std::size_t j = 0; j < image.size(); ++j)
      for_column<T>(first_->r(), j,
                    [&](suite_index i, T value) { image[j] += conjugate(left[i]) * (value / norm_at(j)); });
    if (!(length_of(image) <= cutoff())) return false;
    right_null_.push_back(normalised(right));
    left_null_.push_back(left);
    return true;
  }

  vector over_norms(vector y) const {
    for (std::size_t j = 0; j < y.size(); ++j) y[j] /= norms_[j];
    return y;
  }

  vector apply(const vector& b) const {
    const vector y = normal_ ? over_norms(seminormal_least_squares(*tall_, *normal_, passes_, b))
                     : tall_ ? over_norms(seminormal_least_squares(*tall_, *first_, 2, b))
                             : first_->times_p(solve_r(first_->times_q_adjoint(b)));
    vector x(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) x[given_[j]] = y[j];
    return x;
  }

  vector apply_adjoint(const vector& b) const {
    vector y(b.size());
    for (std::size_t j = 0; j < y.size(); ++j) y[j] = b[given_[j]];
    if (normal_) return seminormal_least_norm(*tall_, *normal_, passes_, over_norms(y));
    if (tall_) return seminormal_least_norm(*tall_, *first_, 2, over_norms(y));
    return first_->times_q(solve_r_adjoint(first_->times_p_adjoint(y)));
  }

  request wanted_;
  suite_pattern places_;
  bool is_wide_;
  std::vector<suite_index> chosen_order_;
  /// The order of tall_'s columns, and whether SPQR is to keep it.
  std::vector<suite_index> given_;
  bool keeps_order_ = false;
  std::optional<std::size_t> hidden_column_;
  suite_context context_;
  /// What each column was divided by, and the result, which is kept only if q is not.
  std::vector<double> norms_;
  owned_sparse tall_;
  std::optional<normal_cholesky<T>> normal_;
  int passes_ = 0;
  /// Only where that would not do.
  std::optional<householder_qr<T>> first_;
  std::optional<householder_qr<T>> second_;
  /// Orthonormal singular vectors of the first r whose singular values count as zero.
  std::vector<vector> left_null_;
  std::vector<vector> right_null_;
};

}  // namespace

std::unique_ptr<factoriser> analyze_for_spqr(const csr& a, const request& wanted, const order_source& order) {
  if (is_complex(wanted.type))
    return std::make_unique<spqr_pseudoinverse<std::complex<double>>>(a, wanted, order);
  return std::make_unique<spqr_pseudoinverse<double>>(a, wanted, order);
}

}  // namespace ingot::detail::direct
