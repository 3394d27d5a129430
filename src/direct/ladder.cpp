#include "direct/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "direct/sides.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::solution;
using ingot::sparse::solve_report;

/// The most entries in a row for QR, when it is asked for and when it is the last resort.
constexpr std::int64_t longest_for_least_squares = 20'000;
constexpr std::int64_t longest_for_last_resort = 5'000;

/// Describes a row of more than `longest` entries, if the dense triangle that it puts in R dwarfs the matrix.
std::optional<std::string> dense_row(const csr& tall, std::int64_t longest, std::string_view name = "row") {
  if (tall.cols() <= longest) return std::nullopt;
  const array lengths = tall.offsets()(slice(1, none)) - tall.offsets()(slice(0, -1));
  const auto length = max(lengths).item<std::int64_t>();
  if (length <= longest || length * length / 2 <= 100 * tall.entries()) return std::nullopt;
  return fmt::format("{} {} has {} entries, past the limit of {} for a dense one", name,
                     argmax(lengths).item<std::int64_t>(), length, longest);
}

}  // namespace

ladder::ladder(std::string_view operation, const std::shared_ptr<plan>& shared,
               const ingot::sparse::matrix& a)
    : ladder(operation, shared, shared->accept(operation, a)) {}

ladder::ladder(std::string_view operation, std::shared_ptr<plan> shared, csr a)
    : operation_(operation), shared_(std::move(shared)), a_(std::move(a)) {
  const turn mine(*this);
  const solve_options& options = shared_->options();
  rungs_ = rungs_for(operation_, a_, options, history_.notes);
  null_basis_ = null_basis_of(operation_, a_, options);
  if (wants_least_squares(a_, options)) {
    adjoint_ = sparse::conjugated(sparse::transposed(a_));
    const bool is_wide = a_.rows() < a_.cols();
    if (const auto row =
            dense_row(is_wide ? *adjoint_ : a_, longest_for_least_squares, is_wide ? "column" : "row"))
      fail<size_error>(operation_, "qr cannot factor the {} x {} matrix: {}", a_.rows(), a_.cols(), *row);
  }
  // If Cholesky's method failed for another matrix it is likely to again, and to try would cost two analyses.
  if (shared_->has_met_indefinite && options.method == ingot::sparse::method::automatic &&
      !options.deterministic)
    drop_cholesky();
}

ladder::~ladder() { release(); }

void ladder::analyze() {
  const turn mine(*this);
  try {
    shared_->keep_spare(factors(*shared_, a_, rungs_[present_]).release());
  } catch (const error& failure) {
    // The factorisation will meet the same, and may find a way round it.
    const bool is_gpu_full = failure.code() == error_code::memory && rungs_[present_].where.is_gpu();
    if (!is_gpu_full && failure.code() != error_code::module) throw;
  }
}

void ladder::factor() {
  const turn mine(*this);
  stand();
}

void ladder::release() {
  const std::lock_guard lock(mutex_);
  wider_.reset();
  host_factors_.reset();
  if (!factors_) return;
  analysed unused = std::move(*factors_).release();
  factors_.reset();
  unused.seconds = unused.ordering_seconds = 0;
  shared_->keep_spare(std::move(unused));
}

void ladder::skip_while(const std::function<bool(const rung&)>& is_useless) {
  while (present_ < rungs_.size() && is_useless(rungs_[present_])) ++present_;
}

void ladder::drop_cholesky() {
  const auto rest = rungs_.begin() + static_cast<std::ptrdiff_t>(present_);
  const auto is_cholesky = [](const rung& next) { return next.wanted.kind == kind::cholesky; };
  rungs_.erase(std::remove_if(rest, rungs_.end(), is_cholesky), rungs_.end());
}

bool ladder::drop_costly_qr() {
  const auto is_qr = [](const rung& next) { return next.wanted.kind == kind::qr; };
  if (adjoint_ || !is_qr(rungs_.back())) return false;
  const auto row = dense_row(a_, longest_for_last_resort);
  if (!row) return false;
  history_.notes.push_back(fmt::format("Left out qr: {}.", *row));
  std::erase_if(rungs_, is_qr);
  return true;
}

void ladder::give_up(std::string_view reason) {
  history_.notes.push_back(fmt::format("Gave up {}: {}.", name_of(rungs_[present_]), reason));
  factors_.reset();
  ++present_;
}

bool ladder::stand() {
  while (!factors_ && present_ < rungs_.size()) {
    const rung way = rungs_[present_];
    if (way.wanted.kind == kind::qr && drop_costly_qr()) continue;
    if (present_ > 0 && rungs_[present_ - 1].where != way.where)
      history_.notes.emplace_back("The CPU factors the matrix, since the GPU has nothing more to try.");
    try {
      factors made(*shared_, a_, way);
      history_.ordering_seconds += made.analysis().ordering_seconds;
      history_.analysis_seconds += made.analysis().seconds;
      shared_->announce("factor");
      history_.factor_seconds += made.factor();
      factors_ = std::move(made);
    } catch (const memory_error&) {
      if (!way.where.is_gpu()) throw;
      give_up("the factors do not fit in its memory");
      skip_while([](const rung& next) { return next.where.is_gpu(); });
      continue;
    } catch (const module_error& missing) {
      if (present_ + 1 == rungs_.size() || rungs_[present_ + 1].wanted.kind == kind::qr) throw;
      give_up(missing.what());
      continue;
    }
    if (factors_->facts().usable) break;
    const bool is_narrow = factors_->is_narrow();
    if (way.wanted.kind == kind::cholesky) {
      give_up("a pivot is not positive");
      if (is_narrow) continue;
      shared_->has_met_indefinite = true;
      drop_cholesky();
    } else {
      give_up("a pivot is zero");
    }
  }
  if (!factors_ && shared_->options().method == ingot::sparse::method::cholesky)
    fail<singular_error>(operation_, "the {} x {} matrix is not positive definite", a_.rows(), a_.cols());
  return factors_.has_value();
}

refined ladder::solve_rows(const array& b) {
  stand();
  const std::vector<rung> rungs = rungs_;
  const std::size_t start = present_;
  const std::size_t notes = history_.notes.size();
  try {
    return climb(b);
  } catch (...) {
    if (present_ != start) factors_.reset();
    rungs_ = rungs;
    present_ = start;
    history_.notes.resize(notes);
    throw;
  }
}

refined ladder::climb(const array& b) {
  const bool may_scale = !adjoint_ && shared_->options().scale != false;
  const std::optional<scaling> scale = may_scale ? equilibrate(a_, false) : std::nullopt;
  const refinement_problem problem{
      operation_, a_, shared_->options(), adjoint_ ? &*adjoint_ : nullptr, scale ? &scale->cols : nullptr,
      null_basis_};
  // The least error of an x that was wrong in no other way.
  double nearest = std::numeric_limits<double>::infinity();
  while (stand()) {
    shared_->announce("solve");
    const inverse with{.solve = [&](const array& rows, double) { return factors_->solve(rows); },
                       .rank = factors_->facts().rank,
                       .is_faithful = factors_->is_faithful(),
                       .weak_rows = [&] { return factors_->weak_rows(a_, problem.col_scale); }};
    refined answer = solve_and_refine(problem, with, b);
    if (answer.verdict == verdict::accepted) return answer;
    drop_costly_qr();
    const bool is_last = present_ + 1 == rungs_.size();
    if (answer.verdict == verdict::no_solution && (is_last || !factors_->facts().rank)) {
      // Elimination cannot tell the two apart, and nor can QR's cut-off in single precision.
      if (!factors_->facts().rank || a_.type() == single_type(a_.type()))
        fail_as_singular(
            fmt::format("it is too ill-conditioned for {}, or else the system has no solution", a_.type()));
      fail_as_singular("the system has no solution; the method qr gives the nearest thing");
    }
    const double error =
        std::max(answer.left.worst(&side_errors::scaled), answer.left.worst(&side_errors::normwise));
    const bool is_singular = answer.verdict != verdict::inaccurate;
    const bool is_narrow = factors_->is_narrow();
    // A huge x that misses b widely shows a singular matrix, whatever its backward error.
    const bool is_wild = factors_->is_faithful() && error < std::sqrt(epsilon_for(a_.type())) &&
                         answer.left.worst(&side_errors::relative_residual) > 0.01;
    nearest = is_singular || is_wild ? std::numeric_limits<double>::infinity() : std::min(nearest, error);
    if (is_last) break;
    const bool is_sure = is_singular && factors_->is_faithful() &&
                         answer.left.worst(&side_errors::componentwise) < 100 * epsilon_for(a_.type());
    give_up(is_singular ? "the matrix is singular to working precision"
                        : fmt::format("the backward error is {:.1e}", error));
    if (is_narrow) skip_while([&](const rung& next) { return next.wanted.type != a_.type(); });
    if (is_sure)
      skip_while([&](const rung& next) { return next.wanted.kind != kind::qr && next != rungs_.back(); });
  }
  // With no factors left, the most careful ones met a zero pivot.
  if (factors_ && std::isfinite(nearest)) {
    fail<convergence_error>(operation_,
                            "the backward error for the {} x {} matrix stays at {:.1e}, above {:.1e}",
                            a_.rows(), a_.cols(), nearest, tolerance_for(a_.type(), shared_->options()));
  }
  if (!all(isfinite(b))) fail<value_error>(operation_, "a right side holds an infinity or a NaN");
  fail_as_singular(factors_ ? "the solution has no true digit, or overflows" : "a pivot is zero");
}

void ladder::fail_as_singular(std::string_view sign) const {
  const std::int64_t rank = factors_ ? factors_->facts().rank.value_or(a_.cols()) : a_.cols();
  const bool is_automatic = !adjoint_ && shared_->options().method == ingot::sparse::method::automatic;
  const auto row = is_automatic ? dense_row(a_, longest_for_last_resort) : std::nullopt;
  fail<singular_error>(operation_, "the {} x {} matrix{} is singular to working precision: {}{}", a_.rows(),
                       a_.cols(), rank < a_.cols() ? fmt::format(" of rank {}", rank) : "", sign,
                       row ? "; qr was not tried, since " + *row : "");
}

solution ladder::solve(const array& b) {
  const turn mine(*this);
  if (working_type(operation_, a_, b) != a_.type()) {
    if (!wider_) wider_.reset(new ladder(operation_, shared_, sparse::converted(a_, double_type(a_.type()))));
    return wider_->solve(b);
  }

  const stopwatch clock;
  const double spent_before = history_.analysis_seconds + history_.factor_seconds;
  const right_sides sides(a_, b);
  const refined answer = solve_rows(sides.rows());
  const array x = sides.solution(answer);
  const double seconds =
      clock.seconds() - (history_.analysis_seconds + history_.factor_seconds - spent_before);

  solution result{x, report()};
  result.report.solve_seconds = seconds;
  sides.add_errors(result.report, answer);
  return result;
}

solve_report ladder::report() {
  const turn mine(*this);
  stand();
  solve_report now;
  add_requested(now);
  now.notes = history_.notes;
  now.ordering_seconds = history_.ordering_seconds;
  now.analysis_seconds = history_.analysis_seconds;
  now.factor_seconds = history_.factor_seconds;
  const rung& way = factors_ ? factors_->way() : rungs_.back();
  now.method = method_of(way.wanted.kind);
  now.device = way.where;
  now.factor_type = way.wanted.type;
  if (!factors_) return now;

  const factor_facts& facts = factors_->facts();
  now.library = factors_->library().library();
  now.ordering = factors_->analysis().ordering;
  now.factor_type = facts.type.value_or(now.factor_type);
  now.scaled = factors_->scale().has_value();
  now.factor_entries = facts.entries;
  const bool has_both = way.wanted.kind == kind::lu || way.wanted.kind == kind::qr;
  const std::int64_t stored = has_both ? a_.entries() : (a_.entries() + a_.rows()) / 2;
  now.fill = stored == 0 ? 0 : static_cast<double>(facts.entries) / static_cast<double>(stored);
  now.perturbed_pivots = facts.perturbed_pivots;
  now.rank = facts.rank;
  return now;
}

void ladder::add_requested(solve_report& report) {
  const ingot::sparse::report_options& asked = shared_->options().report;
  if (asked.determinant) report.determinant = slogdet();
  if (asked.inertia) report.inertia = inertia();
  if (asked.condition) report.condition = cond();
  if (asked.pivot_growth) report.pivot_growth = pivot_growth();
}

}  // namespace ingot::detail::direct
