#pragma once

#include <optional>

#include "direct/cpu/householder_qr.hpp"

namespace ingot::detail::direct {

/// A complete orthogonal decomposition of a tall matrix. If its QR finds it short of rank, a second factors
/// the adjoint of the first one's r.
template <class T>
class complete_decomposition {
 public:
  using vector = std::vector<T>;

  /// The matrix is `scaled` with each column multiplied by its element of `norms`.
  complete_decomposition(owned_sparse scaled, std::vector<double> norms, int ordering, double cutoff,
                         suite_context& context)
      : norms_(std::move(norms)), cutoff_(cutoff), first_(*scaled, ordering, cutoff, true, context) {
    scaled.reset();
    for (std::size_t j = 0; j < norms_.size(); ++j)
      for_column<T>(first_.r(), j, [&](suite_index, T& value) { value *= norm_at(j); });
    if (first_.rank() > 0 && first_.rank() < norms_.size()) {
      second_.emplace(*context.own(cholmod_l_transpose(&first_.r(), 2, &context), "SPQR"),
                      SPQR_ORDERING_DEFAULT, SPQR_NO_TOL, true, context);
    }
    while (rank() > 0 && deflate()) {
    }
  }

  /// Whether a dependence is too deep to be found at all.
  bool has_overflowed() const { return has_overflowed_; }
  /// A column of r whose dependence can be removed only if the matrix is factored again, with that one last.
  std::optional<std::size_t> hidden_column() const { return hidden_column_; }
  std::size_t column_at(std::size_t j) const { return first_.column_at(j); }
  std::int64_t rank() const { return static_cast<std::int64_t>(first_.rank() - left_null_.size()); }
  std::int64_t entries() const { return first_.entries() + (second_ ? second_->entries() : 0); }

  /// The pseudoinverse, and its adjoint.
  vector solve(const vector& b) const { return first_.times_p(solve_r(first_.times_q_adjoint(b))); }
  vector solve_adjoint(const vector& y) const {
    return first_.times_q(solve_r_adjoint(first_.times_p_adjoint(y)));
  }

 private:
  double norm_at(std::size_t j) const { return norms_[first_.column_at(j)]; }

  /// The pseudoinverse of the first r, and its adjoint.
  vector solve_r(vector y) const {
    y = without(left_null_, std::move(y));
    y = second_ ? second_->times_q(second_->solve_r_adjoint(second_->times_p_adjoint(y)))
                : first_.solve_r(std::move(y));
    return without(right_null_, std::move(y));
  }

  vector solve_r_adjoint(vector y) const {
    y = without(right_null_, std::move(y));
    y = second_ ? second_->times_p(second_->solve_r(second_->times_q_adjoint(y)))
                : first_.solve_r_adjoint(std::move(y));
    return without(left_null_, std::move(y));
  }

  /// Without column pivoting, QR can miss a dependence. This seeks one among r's rows by inverse iteration,
  /// with the columns brought to one size, and returns whether it found and removed it.
  bool deflate() {
    const auto scaled = [&](vector y) {
      for (std::size_t j = 0; j < y.size(); ++j) y[j] *= norm_at(j);
      return y;
    };
    vector left = solve_r_adjoint(scaled(random_direction<T>(norms_.size(), left_null_.size())));
    if (length_of(left) * cutoff_ * std::sqrt(norms_.size()) < 1e-3) return false;
    for (int round = 0; round < 2; ++round)
      left = solve_r_adjoint(scaled(normalised(scaled(solve_r(normalised(left))))));
    left = normalised(left);
    const vector right = solve_r(left);
    const vector weighed = scaled(right);
    const double growth = length_of(weighed);
    has_overflowed_ = !std::isfinite(growth);
    if (has_overflowed_) return false;
    // Past this, rounding would leave so much along it that nothing else of a solution survived.
    if (growth > 1e20) {
      hidden_column_ =
          std::ranges::max_element(weighed, {}, [](T x) { return std::abs(x); }) - weighed.begin();
      return false;
    }

    vector image(norms_.size());
    for (std::size_t j = 0; j < image.size(); ++j)
      for_column<T>(first_.r(), j,
                    [&](suite_index i, T value) { image[j] += conjugate(left[i]) * (value / norm_at(j)); });
    if (!(length_of(image) <= cutoff_)) return false;
    right_null_.push_back(normalised(right));
    left_null_.push_back(left);
    return true;
  }

  std::vector<double> norms_;
  double cutoff_;
  householder_qr<T> first_;
  std::optional<householder_qr<T>> second_;
  /// Orthonormal singular vectors of the first r whose singular values count as zero.
  std::vector<vector> left_null_;
  std::vector<vector> right_null_;
  std::optional<std::size_t> hidden_column_;
  bool has_overflowed_ = false;
};

}  // namespace ingot::detail::direct
