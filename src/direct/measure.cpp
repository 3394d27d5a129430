#include "direct/measure.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "direct/kernel/rows.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/condition.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::direct {
namespace {

namespace body = kernel::direct;

/// Entries within this factor of 1 need no scaling.
constexpr double mild_scale = 1024;
constexpr std::int64_t rows_worth_a_thread = 4096;

template <class T>
body::matrix_rows<T> rows_of(step& call, const csr& a) {
  return {call.read<kernel::i32>(a.offsets()), call.read<kernel::i32>(a.columns()), call.read<T>(a.values)};
}

/// The greatest of each of Row's measures, for one right side after another.
template <class Row>
std::vector<double> maxima_of(step& call, const csr& a, std::int64_t sides, const Row& row) {
  const std::int64_t run_length = call.on_gpu() ? 1 : 1024;
  const std::int64_t runs = std::max<std::int64_t>(divide_up(a.rows(), run_length), 1);
  const array maxima = empty({sides * Row::measures, runs}, float64, a.where());
  call.for_each(sides * runs,
                body::row_maxima<Row>{row, a.rows(), run_length, runs, call.write<double>(maxima)},
                rows_worth_a_thread / std::clamp<std::int64_t>(a.rows(), 1, run_length));
  return (runs == 1 ? maxima : max(maxima, {.axis = 1})).template to_vector<double>();
}

matrix_traits survey(const csr& a) {
  using at = body::survey_measures;
  const bool is_square = a.rows() == a.cols();
  const std::vector<double> most = sparse::with_value(a.type(), [&]<class T>(T) {
    step call("sparse_survey", a.where());
    return maxima_of(call, a, 1, body::survey_row<T>{{}, rows_of<T>(call, a), is_square});
  });
  const double rounding = 8 * epsilon_for(a.type());
  const bool symmetric = is_square && most[at::asymmetry] <= rounding;
  const bool hermitian = is_square && most[at::not_hermitian] <= rounding;
  // A column's largest entry is its row's, or else at least its diagonal one.
  const double inverse_least = most[symmetric || hermitian ? at::inverse_row : at::inverse_diagonal];
  return {.finite = std::isfinite(most[at::entry]),
          .symmetric = symmetric,
          .hermitian = hermitian,
          .positive_diagonal = most[at::not_positive] == 0,
          .weak_diagonal = most[at::weakness] > 1000,
          .well_scaled = std::max(most[at::entry], inverse_least) <= mild_scale};
}

struct equilibration {
  scaling factors;
  bool is_needed;
};

/// Ruiz's method: each sweep divides every row and column by about the square root of its largest entry.
equilibration ruiz_sweeps(const csr& a) {
  constexpr int most_sweeps = 12;
  const matrix_traits traits = traits_of(a);
  const bool mirrored = traits.symmetric || traits.hermitian;
  const double reach = a.type() == single_type(a.type()) ? 0x1p120 : 0x1p1000;
  // The rows' factors, then the columns' unless they are the same.
  array factors = eval(ones({mirrored ? 1 : 2, a.rows()}, float64, a.where()));
  bool is_needed = false;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const array largest = zeros_like(factors);
    sparse::with_value(a.type(), [&]<class T>(T) {
      step call("sparse_equilibrate", a.where());
      const auto* scales = call.read<double>(factors);
      auto* found = call.write<double>(largest);
      const body::scaled_largest<T> pass{
          rows_of<T>(call, a), scales, scales + (mirrored ? 0 : a.rows()), found,
          mirrored ? nullptr : reinterpret_cast<kernel::u64*>(found + a.rows())};
      call.for_each(a.rows(), pass, rows_worth_a_thread);
    });
    const array exponents = eval(logb(where(largest > 0, largest, 1)));
    const auto farthest = max(abs(exponents)).item<double>();
    is_needed = is_needed || std::exp2(farthest) > mild_scale;
    if (farthest <= 2) break;
    factors = eval(clip(ldexp(factors, (exponents * -0.5).astype(int32)), 1 / reach, reach));
  }
  factors = eval(factors.astype(real_type(a.type())));
  return {{factors(0), factors(-1)}, is_needed};
}

struct residual_arrays {
  const array& x;
  const array* b;
  const array& r;
  const array* x_sizes;
  const array* sizes;
  const array* col_scale;
};

std::vector<double> residual_pass(const csr& a, const residual_arrays& with, residual_precision precision) {
  // The rounding errors of a longer sum could pass the tolerance, or hide the same ones in the solution.
  int longest_plain = precision == residual_precision::automatic ? 48 : 0;
  if (precision == residual_precision::working) longest_plain = INT32_MAX;
  return sparse::with_value(a.type(), [&]<class T>(T) {
    step call("sparse_residual", a.where());
    using part = typename body::residual_row<T>::part;
    const body::residual_row<T> row{{},
                                    rows_of<T>(call, a),
                                    a.rows(),
                                    a.cols(),
                                    call.read<T>(with.x),
                                    with.b != nullptr ? call.read<T>(*with.b) : nullptr,
                                    call.write<T>(with.r),
                                    with.x_sizes != nullptr ? call.read<double>(*with.x_sizes) : nullptr,
                                    with.sizes != nullptr ? call.write<double>(*with.sizes) : nullptr,
                                    with.col_scale != nullptr ? call.read<part>(*with.col_scale) : nullptr,
                                    longest_plain};
    return maxima_of(call, a, with.x.shape(0), row);
  });
}

side_errors errors_from(const double* most) {
  using at = body::residual_measures;
  // The product of the two norms may overflow.
  const double norm = most[at::row_sum] > 0 ? most[at::row_sum] : 1;
  const double reach = (most[at::row_sum] > 0 ? most[at::solution] : 0) + most[at::right_side] / norm;
  return {.normwise = body::ratio(most[at::residual] / norm, reach),
          .componentwise = most[at::componentwise],
          .scaled = body::ratio(most[at::scaled_residual], most[at::scaled_solution] + most[at::scaled_side]),
          .growth = body::ratio(most[at::scaled_solution], most[at::scaled_side]),
          .relative_residual = body::ratio(most[at::scaled_residual], most[at::scaled_side]),
          .row_growth = most[at::row_growth],
          .finite_side = std::isfinite(most[at::right_side])};
}

}  // namespace

matrix_traits traits_of(const csr& a) {
  return *a.derived->get<matrix_traits>([&] { return survey(a); });
}

void require_finite(std::string_view operation, const csr& a) {
  if (!traits_of(a).finite)
    fail<value_error>(operation, "the {} x {} matrix holds an infinity or a NaN", a.rows(), a.cols());
}

std::optional<scaling> equilibrate(const csr& a, bool force) {
  if (a.entries() == 0 || (!force && traits_of(a).well_scaled)) return std::nullopt;
  const auto found = a.derived->get<equilibration>([&] { return ruiz_sweeps(a); });
  return force || found->is_needed ? std::optional(found->factors) : std::nullopt;
}

array scattered_values(std::int64_t count, device where) {
  array bits = arange(1, count + 1, 1, uint64, where);
  // Products alone would leave linear relations among the values.
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * std::uint64_t{0x9E3779B97F4A7C15};
  return bits.astype(int64) * 0x1p-63;
}

double residual::worst(double side_errors::*which) const {
  double most = 0;
  for (const side_errors& side : sides) body::raise(most, side.*which);
  return std::isnan(most) ? std::numeric_limits<double>::infinity() : most;
}

array row_sizes(const csr& a, const array& x) {
  const array sizes = empty({x.shape(0), a.rows()}, float64, a.where());
  residual_pass(a, {x, nullptr, empty(sizes.shape(), a.type(), a.where()), nullptr, &sizes, nullptr},
                residual_precision::working);
  return sizes;
}

residual residual_of(const csr& a, const array& x, const array& b, const residual_options& options) {
  const auto [precision, adjoint, col_scale] = options;
  constexpr std::size_t measures = body::residual_measures::measures;
  residual found{empty_like(b), {}};
  const array sizes = adjoint != nullptr ? empty(b.shape(), float64, a.where()) : array();
  const std::vector<double> most = residual_pass(
      a, {x, &b, found.values, nullptr, adjoint != nullptr ? &sizes : nullptr, col_scale}, precision);
  for (std::size_t at = 0; at < most.size(); at += measures) found.sides.push_back(errors_from(&most[at]));
  if (adjoint == nullptr) return found;

  // The errors are ratios, and unscaled the product with the adjoint could overflow or vanish.
  const array unit = reshape(dense::unit_scale(expand_dims(sizes, 1)), {b.shape(0), 1});
  const array unit_values = eval((found.values * unit).astype(b.dtype()));
  const array unit_sizes = eval(sizes * unit);
  const std::vector<double> normal = residual_pass(
      *adjoint, {unit_values, nullptr, empty_like(x), &unit_sizes, nullptr, nullptr}, precision);
  for (std::size_t side = 0; side < found.sides.size(); ++side) {
    const side_errors errors = errors_from(&normal[side * measures]);
    found.sides[side].normwise = errors.normwise;
    found.sides[side].componentwise = errors.componentwise;
    found.sides[side].scaled = errors.scaled;
  }
  return found;
}

}  // namespace ingot::detail::direct
