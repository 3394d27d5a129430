#include "amg/hierarchy.hpp"

#include <cmath>

#include "amg/rounding.hpp"
#include "amg/rows.hpp"
#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "direct/measure.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/stream.hpp"
#include "ingot/views.hpp"
#include "sparse/entries.hpp"
#include "sparse/spgemm/multiply.hpp"

namespace ingot::detail::amg {
namespace {

/// A level that is hardly smaller than the one before would cost more than it gains.
constexpr double least_shrinking = 0.9;

/// The magnitudes of the diagonal's least and greatest entries.
std::pair<double, double> checked_range(const array& diagonal) {
  const array size = abs(diagonal);
  const auto range = stack({min(size), max(size)}).to_vector<double>();
  if (range[0] == 0) {
    fail<singular_error>(operation, "the diagonal entry of row {} is zero or missing",
                         argmin(size).item<std::int64_t>());
  }
  return {range[0], range[1]};
}

/// a p, once it has settled which prolongation p is. On a mesh, neighbours share aggregates, so the product
/// has under twice the entries of a times the unsmoothed one. In a graph that spreads quickly, it and the
/// next level blow up.
csr times_prolongation(const csr& a, transfer& made) {
  const csr product = sparse::multiply(a, require_narrow(made.prolongation));
  const std::optional<csr> plain = std::exchange(made.unsmoothed, std::nullopt);
  if (!plain || product.entries() <= 3 * a.entries() * divide_up(plain->entries(), a.rows()))
    return require_narrow(product);
  made.prolongation = *plain;
  return require_narrow(sparse::multiply(a, *plain));
}

csr restriction_of(const transfer& made) {
  if (made.restriction) return *made.restriction;
  // A pattern of its own, so that what the transposition keeps for other values is dropped.
  const csr& p = made.prolongation;
  return sparse::conjugated(
      sparse::transposed({sparse::make_pattern(p.rows(), p.cols(), p.offsets(), p.columns()), p.values}));
}

}  // namespace

hierarchy::hierarchy(const csr& a, const amg_options& options, const hierarchy* earlier)
    : linear_map(a.rows(), a.cols(), a.type(), a.where()), options_(options), places_(a.places) {
  refuse_if_recording(operation, "it waits for the device");
  const stopwatch clock;
  check_options(require_narrow(a), options);
  // It is read again if an update must start afresh, and the caller may write to it meanwhile.
  if (options_.near_null_space && earlier == nullptr)
    options_.near_null_space = options_.near_null_space->copy();
  const direct::matrix_traits traits = direct::traits_of(a);
  if (!traits.finite)
    fail<value_error>(operation, "the {} x {} matrix holds an infinity or a NaN", rows, cols);
  is_hermitian_ = traits.hermitian;
  cycle_ = options.cycle.value_or(is_hermitian_ ? ingot::sparse::cycle::v : ingot::sparse::cycle::f);
  report_.type = type;
  if (rows == 0) return;

  const array diagonal = ingot::sparse::diagonal(sparse::matrix_of(a));
  const auto [least, most] = checked_range(diagonal);
  csr scaled{a.places, a.values};
  if (std::abs(std::ilogb(most)) > 20) {
    factor_ = std::ldexp(1.0, -std::ilogb(most));
    scaled.values = eval(a.values * factor_);
  }
  if (options.diagonal_scaling) {
    scale_ = eval(1 / sqrt(abs(diagonal) * factor_));
    scaled = sparse::csr_of(scale(sparse::matrix_of(scaled), {scale_, scale_}));
  }

  const dtype single = direct::single_type(type);

  // GMRES puts its whole correction through one cycle, whose rounding errors the largest rows then magnify.
  const double widest = !is_hermitian_ ? 1e4 : options.diagonal_scaling ? 1e24 : 1e12;
  const bool is_narrow = most / least < widest;
  // Transfers suit only a matrix of the same kind, and one that needed no correction left none to keep.
  const bool starts_afresh =
      earlier != nullptr &&
      (earlier->is_hermitian_ != is_hermitian_ || !earlier->coarsest_ ||
       (earlier->report_.type != type && !options.single_precision.value_or(is_narrow)));
  if (starts_afresh) earlier = nullptr;
  const bool tries_single =
      type != single &&
      options.single_precision.value_or(earlier != nullptr ? earlier->report_.type == single : is_narrow);
  if (!tries_single || !build(scaled, single, earlier)) {
    build(scaled, type, tries_single ? nullptr : earlier);
    if (tries_single)
      report_.notes.emplace_back(
          "The levels are in double precision, since single cannot hold the smallest eigenvalues.");
  }
  if (starts_afresh)
    report_.notes.emplace_back(
        "The hierarchy was made afresh, since the old one does not suit the new values.");
  synchronize(where);
  report_.setup_seconds = clock.seconds();
}

bool hierarchy::build(const csr& given, dtype level_type, const hierarchy* earlier) {
  csr a{given.places, stored_as(given.values, level_type)};
  // A V cycle never takes the residual of a large smooth vector before a correction, so true row sums are all
  // that it needs of double precision.
  const bool keeps_constants =
      is_classical(options_.coarsening) || (!options_.near_null_space && options_.block_size == 1);
  const bool has_exact_sums = level_type != type && keeps_constants && cycle_ == ingot::sparse::cycle::v;
  const bool is_trial = level_type != type && !has_exact_sums && !options_.single_precision.has_value();
  rounding errors(a, has_exact_sums ? std::optional(given) : std::nullopt);

  levels_.clear();
  coarsest_.reset();
  report_ = {};
  report_.type = a.type();
  near_null_space space{{}, options_.block_size};
  if (const auto& modes = options_.near_null_space; modes && earlier == nullptr) {
    array vectors = reshape(*modes, {rows, -1});
    if (options_.diagonal_scaling) vectors = vectors / expand_dims(scale_.value(), 1);
    const array largest = max(abs(vectors), {.axis = 0});
    space.vectors = stored_as(vectors / largest, a.type());
  }

  const auto wants_more = [&] {
    if (earlier != nullptr) return levels_.size() < earlier->levels_.size();
    return a.rows() > options_.coarse_size && std::ssize(levels_) + 1 < options_.max_levels;
  };
  while (wants_more()) {
    const level_matrix fine(a, is_hermitian_);
    const int block_size =
        earlier != nullptr ? earlier->levels_[levels_.size()].block_size : space.block_size;
    transfer made = earlier != nullptr ? earlier->levels_[levels_.size()].made : transfer_for(fine, space);
    if (static_cast<double>(made.prolongation.cols()) > least_shrinking * static_cast<double>(a.rows()))
      break;
    report_.levels.push_back({a.rows(), a.entries()});
    a = times_prolongation(a, made);
    const csr& p = made.prolongation;
    const csr r = restriction_of(made);
    a = require_narrow(sparse::multiply(r, a));
    levels_.push_back({fine.plan, make_smoother(fine, made, block_size, options_), lean_plan(p), lean_plan(r),
                       made, block_size});
    if (a.rows() == 0) break;
    report_.singular = errors.carry(fine.a, p, r, keeps_constants, a) || report_.singular;
    if (report_.singular && is_trial) return false;
  }
  if (a.rows() > 0 && coarsest_.emplace(a, errors, options_.deterministic).left_any_out())
    report_.singular = true;
  if (report_.singular && is_trial) return false;
  describe(a);
  return true;
}

transfer hierarchy::transfer_for(const level_matrix& fine, near_null_space& space) const {
  const int depth = static_cast<int>(levels_.size());
  return is_classical(options_.coarsening) ? classical_transfer(fine.a, options_, depth)
                                           : aggregation_transfer(fine, options_, depth, space);
}

void hierarchy::describe(const csr& last) {
  if (last.rows() > 0) report_.levels.push_back({last.rows(), last.entries()});
  for (const auto& [level_rows, entries] : report_.levels) {
    report_.grid_complexity += static_cast<double>(level_rows) / static_cast<double>(rows);
    report_.operator_complexity +=
        static_cast<double>(entries) / static_cast<double>(places_->columns.size());
  }
  if (!where.is_gpu()) return;
  using enum ingot::sparse::coarsening;
  if (is_classical(options_.coarsening) && options_.coarsening != pmis) {
    report_.notes.emplace_back("The CPU makes the coarsening's sequential passes.");
  }
  if (coarsest_ && last.rows() <= coarsest_solver::dense_limit)
    report_.notes.emplace_back("The CPU inverts the last level.");
}

}  // namespace ingot::detail::amg
