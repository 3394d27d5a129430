#include "direct/sides.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::direct {
namespace {

/// A vector or the columns of a matrix, as rows.
array as_rows(const array& b) { return b.ndim() == 1 ? expand_dims(b, 0) : transpose(b); }

void require_columns(std::string_view operation, std::string_view name, const array& b, std::int64_t length,
                     const csr& a) {
  if (b.ndim() < 1 || b.ndim() > 2 || b.shape(0) != length) {
    fail<shape_error>(operation, "{} of shape {} does not fit a {} x {} matrix", name, b.shape(), a.rows(),
                      a.cols());
  }
  require_same_device(operation, a.where(), b.device());
}

dtype solution_type(const csr& a, const array& b) {
  return sparse::value_type_for(result_type(a.type(), b.dtype()));
}

}  // namespace

dtype working_type(std::string_view operation, const csr& a, const array& b) {
  require_columns(operation, "a right side", b, a.rows(), a);
  return real_type(solution_type(a, b)) == real_type(a.type()) ? a.type() : double_type(a.type());
}

right_sides::right_sides(const csr& a, const array& b)
    : type_(solution_type(a, b)), is_vector_(b.ndim() == 1), in_parts_(type_ != a.type()), rows_(as_rows(b)) {
  rows_ = stored_as(in_parts_ ? concat({real(rows_), imag(rows_)}) : rows_, a.type(), a.where());
}

array right_sides::solution(const refined& answer) const {
  array x = answer.x;
  const std::int64_t half = x.shape(0) / 2;
  if (in_parts_) x = x(slice(0, half)) + x(slice(half, 2 * half)) * std::complex<double>(0, 1);
  return stored_as(is_vector_ ? squeeze(x, 0) : transpose(x), type_, rows_.device());
}

void right_sides::add_errors(ingot::sparse::solve_report& report, const refined& answer) const {
  report.refinement_steps = answer.steps;
  report.backward_error = answer.left.worst(&side_errors::normwise);
  report.componentwise_error = answer.left.worst(&side_errors::componentwise);
  const auto& sides = answer.left.sides;
  const std::size_t count = in_parts_ ? sides.size() / 2 : sides.size();
  for (std::size_t side = 0; side < count; ++side) {
    const side_errors& other = sides[in_parts_ ? side + count : side];
    report.backward_errors.push_back(std::max(sides[side].normwise, other.normwise));
    report.componentwise_errors.push_back(std::max(sides[side].componentwise, other.componentwise));
  }
}

std::optional<array> null_basis_of(std::string_view operation, const csr& a, const solve_options& options) {
  if (!options.null_space) return std::nullopt;
  const array& given = *options.null_space;
  require_columns(operation, "a null space", given, a.cols(), a);
  if (is_complex(given.dtype()) && !is_complex(a.type()))
    fail<type_error>(operation, "the null space of a real matrix must be real");
  if (given.size() == 0) return std::nullopt;
  const array vectors = stored_as(as_rows(given), a.type(), a.where());
  const array nothing = zeros({vectors.shape(0), a.rows()}, a.type(), a.where());
  const double error = residual_of(a, vectors, nothing).worst(&side_errors::normwise);
  if (error > std::sqrt(epsilon_for(a.type())))
    fail<value_error>(operation, "the matrix does not map the null space to zero, but to {:.1e} of it",
                      error);
  const auto [u, s, vh] = linalg::svd(transpose(vectors), {.full_matrices = false});
  const auto rank = count_nonzero(s > s(0) * std::sqrt(epsilon_for(a.type()))).item<std::int64_t>();
  return u(slice(), slice(0, rank)).copy();
}

}  // namespace ingot::detail::direct
