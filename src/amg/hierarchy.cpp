#include "amg/hierarchy.hpp"

#include <cmath>

#include "amg/rows.hpp"
#include "core/fail.hpp"
#include "direct/measure.hpp"
#include "ingot/ingot.hpp"
#include "sparse/entries.hpp"
#include "sparse/spgemm/multiply.hpp"

// Set-up. Beside each level's matrix it carries each row's mass: the sum of the finest diagonal entries that
// the row stands for. Rounding errors in the row are about epsilon of that, which tells them from true small
// eigenvalues.
namespace ingot::detail::amg {
namespace {

using kernel::i32;

/// A level that is hardly smaller than the one before would cost more than it gains.
constexpr double least_shrinking = 0.9;

double cutoff_for(dtype type) {
  return direct::epsilon_of(type) * (type == direct::single_type(type) ? 2 : 64);
}

csr csr_of(const sparse::product_plan& plan) { return {plan.places, plan.values}; }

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

array coarse_masses(const level_link& link, const array& masses) {
  if (link.keeps_constants) return sweep(*link.restriction, masses, {.step = -1});
  const array size = abs(link.restriction->values);
  const csr squares{link.restriction->places, eval((size * size).astype(masses.dtype()))};
  return sweep(*sparse::present_plan(squares), masses, {.step = -1});
}

/// Returns whether any entry was lost to rounding.
bool mend_diagonal(const csr& fresh, const array& masses) {
  const array mended = zeros({}, uint32, fresh.where());
  sparse::with_value(fresh.type(), [&]<class T>(T) {
    step call("mend diagonal", fresh.where());
    call.for_each(
        fresh.rows(),
        kernel::amg::mend_diagonal<T>{call.read<i32>(fresh.offsets()), call.read<i32>(fresh.columns()),
                                      call.write<T>(fresh.values), call.write<T>(masses),
                                      static_cast<kernel::amg::real_of<T>>(cutoff_for(fresh.type())),
                                      call.write<kernel::u32>(mended)},
        row_grain(fresh));
  });
  return mended.item<bool>();
}

}  // namespace

hierarchy::hierarchy(const csr& a, const amg_options& options, const hierarchy* earlier)
    : linear_map(a.rows(), a.cols(), a.type(), a.where()), options_(options), places_(a.places) {
  refuse_if_recording(operation, "it waits for the device");
  const direct::stopwatch clock;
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
  const bool is_forced = options.single_precision.has_value();
  const bool is_narrow = earlier != nullptr ? earlier->report_.type == single
                                            : least > (options.diagonal_scaling ? 1e-24 : 1e-12) * most;
  const bool tries_single = type != single && options.single_precision.value_or(is_narrow);
  if (!tries_single || !build({a.places, sparse::stored_as(scaled.values, single)}, earlier, !is_forced)) {
    build(scaled, tries_single ? nullptr : earlier, false);
    if (tries_single)
      report_.notes.emplace_back(
          "The levels are in double precision, since single cannot hold the smallest eigenvalues.");
  }
  synchronize(where);
  report_.setup_seconds = clock.seconds();
}

bool hierarchy::build(csr a, const hierarchy* earlier, bool is_trial) {
  levels_.clear();
  coarsest_.reset();
  report_ = {};
  report_.type = a.type();
  near_null_space space{{}, options_.block_size};
  if (const auto& given = options_.near_null_space; given && earlier == nullptr) {
    array vectors = reshape(*given, {rows, -1});
    if (options_.diagonal_scaling) vectors = vectors / expand_dims(scale_.value(), 1);
    const array largest = max(abs(vectors), {.axis = 0});
    space.vectors = sparse::stored_as(vectors / ingot::where(largest == 0, 1, largest), a.type());
  }
  array masses = eval(abs(ingot::sparse::diagonal(sparse::matrix_of(a))).astype(a.type()));

  const auto wants_more = [&] {
    if (earlier != nullptr) return levels_.size() < earlier->levels_.size();
    return a.rows() > options_.coarse_size && std::ssize(levels_) + 1 < options_.max_levels;
  };
  while (wants_more()) {
    const level_matrix fine(a, is_hermitian_);
    const level_link link =
        earlier != nullptr ? earlier->levels_[levels_.size()].link : link_for(fine, space);
    const std::int64_t coarse_rows = link.prolongation->places->cols;
    if (static_cast<double>(coarse_rows) > least_shrinking * static_cast<double>(a.rows())) break;
    levels_.push_back({fine.plan, make_smoother(fine, link, options_), link});
    a = require_narrow(sparse::multiply(csr_of(*link.restriction),
                                        require_narrow(sparse::multiply(a, csr_of(*link.prolongation)))));
    if (coarse_rows == 0) break;
    masses = coarse_masses(link, masses);
    if (mend_diagonal(a, masses) && is_trial) return false;
  }
  if (a.rows() > 0 &&
      coarsest_.emplace(a, masses, cutoff_for(a.type()), options_.deterministic).left_any_out() && is_trial)
    return false;
  describe(a);
  return true;
}

level_link hierarchy::link_for(const level_matrix& fine, near_null_space& space) const {
  const int depth = static_cast<int>(levels_.size());
  const int block_size = space.block_size;
  const transfer made = is_classical(options_.coarsening)
                            ? classical_transfer(fine.a, options_, depth)
                            : aggregation_transfer(fine, options_, depth, space);
  const csr& p = made.prolongation;
  // A pattern of its own, so that what the transposition keeps for other values is dropped.
  const auto transpose = [&] {
    return sparse::transposed({sparse::make_pattern(p.rows(), p.cols(), p.offsets(), p.columns()), p.values});
  };
  const csr restriction = made.restriction ? *made.restriction : sparse::conjugated(transpose());
  return {sparse::prepared_plan(require_narrow(p)), sparse::prepared_plan(restriction), made.is_coarse,
          block_size, !space.vectors};
}

void hierarchy::describe(const csr& last) {
  for (const level& each : levels_) report_.levels.push_back({each.a->places->rows, each.a->values.size()});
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
