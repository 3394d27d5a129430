// What can be asked of a factorisation besides solutions.
#include <cmath>

#include "core/fail.hpp"
#include "direct/ladder.hpp"
#include "ingot/creation.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/views.hpp"
#include "linalg/condition.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::triangular_factors;

constexpr double infinite = std::numeric_limits<double>::infinity();

/// The factors of a matrix with no entries: the identity, and the matrix itself.
triangular_factors factors_of_nothing(const csr& a) {
  const array steps = arange(a.rows(), int64, a.where());
  const auto identity =
      ingot::sparse::from_triplets({a.rows(), a.cols()}, steps, steps, ones({a.rows()}, a.type(), a.where()));
  return {identity, sparse::matrix_of(a), steps, steps.copy(), {}, {}, ingot::sparse::method::lu, cpu};
}

}  // namespace

void ladder::require_square(std::string_view what) const {
  if (a_.rows() != a_.cols())
    fail<shape_error>(operation_, "a {} x {} matrix has no {}", a_.rows(), a_.cols(), what);
}

const factors* ladder::sound_factors() {
  if (!stand() || !factors_->is_faithful() || factors_->way().wanted.kind == kind::qr) return nullptr;
  array trial = expand_dims(2 + scattered_values(a_.rows(), a_.where()), 0);
  const auto& scale = factors_->scale();
  trial = stored_as(scale ? trial / scale->rows : trial, a_.type(), a_.where());
  const double error =
      residual_of(a_, factors_->solve(trial), trial, {.col_scale = scale ? &scale->cols : nullptr})
          .worst(&side_errors::scaled);
  return error <= 1000 * epsilon_for(a_.type()) ? &*factors_ : nullptr;
}

const factors& ladder::host_factors(kind how, bool open, std::string_view purpose) {
  rung way = careful_host_rung(how, a_, shared_->options());
  if (open) {
    // They are to look like the factors that solve, as far as they can.
    const bool is_same_kind = factors_ && factors_->way().wanted.kind == how;
    if (is_same_kind) way.wanted = factors_->way().wanted;
    way.wanted.type = a_.type();
    way.wanted.open_factors = true;
  }
  if (!host_factors_ || host_factors_->way() != way) {
    host_factors_.reset();
    factors made(*shared_, a_, way);
    made.factor();
    host_factors_ = std::move(made);
    history_.notes.push_back(fmt::format("Used {} for the {}.", name_of(way), purpose));
  }
  return *host_factors_;
}

linalg::slogdet_result ladder::slogdet() {
  const turn mine(*this);
  require_square("determinant");
  const factors* source = sound_factors();
  std::optional<log_determinant> found = source != nullptr ? source->library().determinant() : std::nullopt;
  if (!found) {
    source = &host_factors(kind::lu, false, "determinant");
    found = source->facts().usable ? source->library().determinant() : log_determinant{0, -infinite};
  }
  array logarithm = full({}, found->logabsdet, float64, a_.where());
  if (const auto& scale = source->scale())
    logarithm = logarithm - sum(log(scale->rows.astype(float64)) + log(scale->cols.astype(float64)));
  const array sign = is_complex(a_.type()) ? full({}, found->sign, a_.type(), a_.where())
                                           : full({}, found->sign.real(), a_.type(), a_.where());
  return {sign, logarithm.astype(real_type(a_.type()))};
}

ingot::sparse::inertia ladder::inertia() {
  const turn mine(*this);
  require_square("inertia");
  if (!traits_of(a_).hermitian)
    fail<value_error>(operation_, "the {} x {} matrix is not Hermitian, so it has no inertia", a_.rows(),
                      a_.cols());
  if (const factors* source = sound_factors()) {
    const kind how = source->way().wanted.kind;
    if (how == kind::cholesky) return {.positive = a_.rows()};
    if (const auto found = how == kind::hermitian_ldl ? source->library().inertia() : std::nullopt)
      return *found;
  }
  return host_factors(kind::hermitian_ldl, false, "inertia").library().inertia().value();
}

double ladder::cond() {
  const turn mine(*this);
  require_square("condition in the 1-norm");
  if (a_.rows() == 0) return 1;
  const factors* source = sound_factors();
  if (source == nullptr || !source->solve_adjoint(zeros({1, a_.rows()}, a_.type(), a_.where())))
    source = &host_factors(kind::lu, false, "condition");
  if (!source->facts().usable) return infinite;
  const array norm = ingot::sparse::norm(sparse::matrix_of(a_), 1);
  return dense::estimate_condition(
             norm, a_.rows(), a_.type(),
             [&](const array& b) { return transpose(source->solve(transpose(b))); },
             [&](const array& b) { return transpose(source->solve_adjoint(transpose(b)).value()); })
      .item<double>();
}

triangular_factors ladder::triangles() {
  const turn mine(*this);
  require_square("triangular factors");
  const bool is_definite = stand() && factors_->way().wanted.kind == kind::cholesky;
  const factors* source = factors_ && !factors_->is_narrow() ? &*factors_ : nullptr;
  std::optional<triangular_factors> found;
  if (a_.entries() == 0) found = factors_of_nothing(a_);
  if (!found && source != nullptr) found = source->library().triangles();
  if (!found) {
    source = &host_factors(is_definite ? kind::cholesky : kind::lu, true, "triangular factors");
    if (is_definite && !source->facts().usable) source = &host_factors(kind::lu, true, "triangular factors");
    found = source->library().triangles();
  }
  const auto scale = source != nullptr ? source->scale() : std::nullopt;
  const array unit = ones({a_.rows()}, real_type(a_.type()), a_.where());
  return {.l = found->l.astype(a_.type()).to(a_.where()),
          .u = found->u.astype(a_.type()).to(a_.where()),
          .row_order = found->row_order.to(a_.where()),
          .col_order = found->col_order.to(a_.where()),
          .row_scale = (scale ? scale->rows : unit).copy(),
          .col_scale = (scale ? scale->cols : unit).copy(),
          .method = found->method,
          .computed_on = found->computed_on};
}

double ladder::pivot_growth() {
  const triangular_factors found = triangles();
  const csr u = sparse::csr_of(found.u);
  if (u.entries() == 0) return 1;
  // Cholesky's method shares each pivot between the factors.
  const csr l = sparse::csr_of(found.l);
  const array diagonal = take(l.values, l.offsets()(slice(1, none)) - 1);
  const array eliminated = u.values * take(diagonal, sparse::entry_rows(*u.places));
  return (max(abs(eliminated)) / max(abs(scaled_values(a_, scaling{found.row_scale, found.col_scale}))))
      .item<double>();
}

}  // namespace ingot::detail::direct
