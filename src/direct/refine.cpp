#include "direct/refine.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::direct {
namespace {

/// The norm of each row of `change` over that of x, in the scaled unknowns.
std::vector<double> relative_sizes(const array& change, const array& x, const array* col_scale) {
  const auto norms = [&](const array& rows) {
    return max(abs(col_scale != nullptr ? rows / *col_scale : rows), {.axis = 1});
  };
  const array size = norms(change);
  return where(size == 0, 0, size / norms(x)).to_vector<double>();
}

double normwise_error(const residual& left) {
  return std::max(left.worst(&side_errors::normwise), left.worst(&side_errors::scaled));
}

class refiner {
 public:
  refiner(const refinement_problem& problem, const inverse& with, const array& b)
      : problem_(problem),
        options_(problem.options),
        with_(with),
        b_(b),
        epsilon_(epsilon_for(b.dtype())),
        tolerance_(tolerance_for(b.dtype(), options_)) {}

  refined run() && {
    best_.x = solve(b_, tolerance_);
    best_.left = measure(best_.x);
    for (std::size_t side = 0; side < best_.left.sides.size(); ++side) {
      if (!best_.left.sides[side].finite_side)
        fail<value_error>(problem_.operation, "right side {} holds an infinity or a NaN", side);
    }
    if (best_.x.size() > 0 && std::isfinite(normwise_error(best_.left))) {
      if (options_.refinement.precision == residual_precision::extended) {
        refine_solution();
      } else {
        refine_backward_error();
      }
    }
    best_.verdict = judge();
    return std::move(best_);
  }

 private:
  array solve(const array& b, double reduction = 1e-4) const {
    array x = with_.solve(b, reduction);
    if (const auto& basis = problem_.null_basis)
      x = eval(x - matmul(matmul(x, conj(*basis)), transpose(*basis)));
    return x;
  }

  residual measure(const array& x) const { return measure(x, options_.refinement.precision); }

  residual measure(const array& x, residual_precision precision) const {
    // With full row rank there is an exact solution, and the plain errors say more.
    const bool is_exact = with_.rank == problem_.a.rows();
    return residual_of(problem_.a, x, b_,
                       {precision, is_exact ? nullptr : problem_.adjoint, problem_.col_scale});
  }

  /// Adds the correction unless it does harm. Returns whether it halved an error.
  bool correct(const array& change) {
    if (best_.steps == 0 && options_.progress) options_.progress("refine");
    const array x = eval(best_.x + change);
    residual left = measure(x);
    const double before = normwise_error(best_.left);
    const double after = normwise_error(left);
    if (after > std::max(before, std::min(tolerance_, 4 * epsilon_))) return false;
    const bool halved = after < before / 2 || left.worst(&side_errors::componentwise) <
                                                  best_.left.worst(&side_errors::componentwise) / 2;
    best_ = {x, std::move(left), best_.steps + 1};
    return halved;
  }

  void refine_backward_error() {
    // Rough factors are refined until they have done as well as sound ones would.
    const double goal = options_.rtol || with_.iterates ? tolerance_ : 4 * epsilon_;
    while (best_.steps < options_.refinement.steps &&
           best_.left.worst(&side_errors::componentwise) > (best_.steps == 0 ? tolerance_ : goal)) {
      // Where x is tiny, the componentwise error may be beyond any reduction of the residual's norm.
      const double error =
          std::min(best_.left.worst(&side_errors::componentwise), 100 * normwise_error(best_.left));
      if (with_.iterates && error <= goal) return;
      if (!correct(solve(best_.left.values, 0.1 * goal / error))) return;
    }
  }

  void refine_solution() {
    double before = std::numeric_limits<double>::infinity();
    while (best_.steps < options_.refinement.steps) {
      const array change = solve(best_.left.values);
      const double size = std::ranges::max(relative_sizes(change, best_.x, problem_.col_scale));
      const bool converges = size < before / 2;
      if (size == 0 || (!converges && normwise_error(best_.left) <= tolerance_)) return;
      if (!correct(change) && !converges) return;
      if (size <= epsilon_) return;
      before = size;
    }
  }

  /// Whether x is so large because the matrix is singular. It costs nothing unless x is.
  bool has_no_true_digit() const {
    if (best_.left.worst(&side_errors::growth) < doubtful_growth()) return false;
    return is_unsettled(measure(best_.x, residual_precision::extended), [&](const array& change) {
      return relative_sizes(change, best_.x, problem_.col_scale);
    });
  }

  /// The same in the rows where the matrix is weak, since a large part of b elsewhere hides them from the
  /// norms. It costs nothing unless a row's rounding errors rival its part of b.
  bool has_a_part_with_no_true_digit() const {
    // A pivot that the library has replaced holds x well below that.
    const double least_growth = with_.is_faithful || with_.iterates ? 0.01 / epsilon_ : suspect_growth();
    if (best_.left.worst(&side_errors::row_growth) < least_growth || weak_rows().size() == 0) return false;
    const array given = largest_in_weak_rows(b_);
    const auto over_given = [&](const array& sizes) {
      return where(given > 0, sizes / given, 0).to_vector<double>();
    };
    const array size = largest_in_weak_rows(row_sizes(problem_.a, best_.x));
    const std::vector<double> growths = over_given(size);
    if (std::ranges::max(growths) < suspect_growth()) return false;
    residual exact = measure(best_.x, residual_precision::extended);
    const std::vector<double> misses = over_given(largest_in_weak_rows(exact.values));
    for (std::size_t side = 0; side < growths.size(); ++side) {
      exact.sides[side].growth = growths[side];
      exact.sides[side].relative_residual = misses[side];
    }
    return is_unsettled(exact, [&](const array& change) {
      return (largest_in_weak_rows(row_sizes(problem_.a, change)) / size).to_vector<double>();
    });
  }

  array weak_rows() const { return with_.weak_rows ? with_.weak_rows() : empty({0}, float64, b_.device()); }

  array largest_in_weak_rows(const array& rows) const {
    return eval(max(abs(rows) * weak_rows(), {.axis = 1}));
  }

  /// Least squares may spread what it misses so thinly over the rows that only the 2-norm shows it.
  bool misses_widely() const {
    const double small = std::sqrt(epsilon_);
    if (best_.left.worst(&side_errors::relative_residual) > small) return true;
    const array weights = row_weights(problem_.a, problem_.col_scale);
    const auto length = [&](const array& rows) {
      return linalg::vector_norm(abs(rows) * weights, {.axis = 1});
    };
    const array rounding = epsilon_ * length(row_sizes(problem_.a, best_.x));
    return holds_anywhere(length(best_.left.values) > small * length(b_) + rounding);
  }

  /// Whether the solution of least squares misses b in the rows that depend on each other.
  bool misses_weak_rows() const {
    const double small = std::sqrt(epsilon_);
    if (best_.left.worst(&side_errors::componentwise) <= small || weak_rows().size() == 0) return false;
    const array given = largest_in_weak_rows(b_);
    const array size = given + largest_in_weak_rows(row_sizes(problem_.a, best_.x));
    return holds_anywhere(given > small * size && largest_in_weak_rows(best_.left.values) > small * size);
  }

  /// Whether corrections would change x widely. `beside_x` gives their size over that of x, for each right
  /// side.
  bool is_unsettled(const residual& exact,
                    const std::function<std::vector<double>(const array&)>& beside_x) const {
    const double suspect = doubtful_growth();
    // The part of b that is outside the range stays in every exact residual, so each correction is as large
    // as the first solution was.
    const std::vector<double> changes = beside_x(solve(exact.values));
    for (std::size_t side = 0; side < changes.size(); ++side) {
      if (exact.sides[side].growth >= suspect && !(changes[side] < 0.25 / (1 + best_.steps))) return true;
    }
    // Rounding its entries may have left a singular matrix barely regular. x then misses b widely, and other
    // rounding errors would give quite another x.
    constexpr double widely = 0.02;
    if (exact.worst(&side_errors::relative_residual) < widely) return false;
    // One pattern of errors may happen to cancel.
    constexpr int trials = 3;
    const array patterns = reshape(scattered_values(trials * b_.shape(1), b_.device()), {trials, -1});
    for (int trial = 0; trial < trials; ++trial) {
      const auto shifts = beside_x(solve(exact.values * patterns(trial).astype(b_.dtype())));
      for (std::size_t side = 0; side < shifts.size(); ++side) {
        if (exact.sides[side].relative_residual >= widely && !(shifts[side] < widely / 4)) return true;
      }
    }
    return false;
  }

  /// A huge x is nearly a null vector. For a Hermitian matrix, b's part along it is then out of reach.
  bool is_out_of_range() const {
    if (!traits_of(problem_.a).hermitian) return false;
    const auto unit = [](const array& rows) {
      return rows / linalg::vector_norm(rows, {.axis = 1, .keepdims = true});
    };
    const array* scale = problem_.col_scale;
    const array x = scale != nullptr ? best_.x / *scale : best_.x;
    const array b = scale != nullptr ? b_ * *scale : b_;
    const auto cosines = abs(sum(conj(unit(x)) * unit(b), {.axis = 1})).to_vector<double>();
    for (std::size_t side = 0; side < cosines.size(); ++side) {
      const side_errors& errors = best_.left.sides[side];
      if (std::min(errors.growth, 1 / epsilon_) * cosines[side] > suspect_growth()) return true;
    }
    return false;
  }

  double suspect_growth() const { return 1 / std::sqrt(epsilon_); }

  /// A pivot that should be zero gathers the rounding errors of every row, so in single precision it may be
  /// far from small.
  double doubtful_growth() const {
    const double pivot = epsilon_ * static_cast<double>(problem_.a.rows());
    return with_.iterates ? suspect_growth() : std::min(suspect_growth(), 0.1 / pivot);
  }

  verdict judge() const {
    const csr& a = problem_.a;
    const auto rank = with_.rank;
    const bool must_fit = problem_.adjoint == nullptr;
    double tolerance = tolerance_;
    if (rank && *rank < std::min(a.rows(), a.cols())) {
      if (must_fit && misses_widely()) return verdict::no_solution;
      if (!options_.rtol) tolerance = std::max(tolerance, rank_cutoff(a.rows(), a.cols(), a.type()));
      if (must_fit && !options_.rtol && (normwise_error(best_.left) > tolerance || misses_weak_rows()))
        return verdict::no_solution;
    }
    if (normwise_error(best_.left) > tolerance) return verdict::inaccurate;
    if (!must_fit) return verdict::accepted;
    if (!has_no_true_digit()) {
      const bool is_short = rank && *rank < a.rows();
      return !is_short && has_a_part_with_no_true_digit() ? verdict::singular : verdict::accepted;
    }
    return with_.is_faithful && is_out_of_range() ? verdict::no_solution : verdict::singular;
  }

  const refinement_problem& problem_;
  const solve_options& options_;
  const inverse& with_;
  const array& b_;
  double epsilon_;
  double tolerance_;
  refined best_;
};

}  // namespace

double tolerance_for(dtype type, const solve_options& options) {
  return options.rtol.value_or(type == single_type(type) ? 5e-6 : 1e-14);
}

refined solve_and_refine(const refinement_problem& problem, const inverse& with, const array& b) {
  return refiner(problem, with, b).run();
}

}  // namespace ingot::detail::direct
