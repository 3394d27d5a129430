#include "solve/choice.hpp"

#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::solve {
namespace {

/// Below this a direct solver takes a fraction of a second, even in three dimensions.
constexpr std::int64_t fewest_rows = 50'000;
/// Factors serve each further right side for much less than an iteration does.
constexpr std::int64_t most_right_sides = 8;
/// A matrix with shorter rows is nearly a chain or a tree, whose factors have little fill.
constexpr std::int64_t least_mean_row = 4;

/// Each row is divided by its diagonal entry, so that all count alike.
bool is_like_diffusion(const csr& a) {
  const ingot::sparse::matrix whole = sparse::matrix_of(a);
  const array diagonal = real(ingot::sparse::diagonal(whole));
  if (!(all(diagonal > 0) || all(diagonal < 0)).item<bool>()) return false;
  const array sizes =
      sparse::row_totals(a.offsets(), stored_as(abs(a.values), real_type(a.type()))) / abs(diagonal);
  constexpr double weak_diagonal = 10;
  if (!(max(sizes).item<double>() <= weak_diagonal)) return false;

  const auto size = mean(sizes).item<double>();
  const auto total = mean(real(sparse::row_totals(a.offsets(), a.values)) / diagonal).item<double>();
  const double opposite = (size - total) / 2;
  const double alike = (size + total) / 2 - 1;
  // Rows that sum to less than zero are the mark of waves, which are indefinite.
  return opposite >= 3 * alike && total > -1e-3;
}

}  // namespace

const char* direct_option(const solve_options& options) {
  const auto& [order, box, permutation] = options.ordering;
  if (order != ingot::sparse::ordering::automatic || !box.empty() || permutation) return "ordering";
  if (options.pivoting != ingot::sparse::pivoting::automatic) return "pivoting";
  if (options.pivot_threshold) return "pivot_threshold";
  if (options.scale) return "scale";
  if (options.mixed_precision) return "mixed_precision";
  const auto& [determinant, inertia, pivot_growth, condition] = options.report;
  return determinant || inertia || pivot_growth || condition ? "report" : nullptr;
}

bool suits_multigrid(const csr& a, std::int64_t right_sides) {
  if (a.rows() != a.cols() || a.rows() < fewest_rows || a.entries() < least_mean_row * a.rows() ||
      right_sides > most_right_sides)
    return false;
  const direct::matrix_traits traits = direct::traits_of(a);
  return traits.finite && (traits.hermitian || !is_complex(a.type())) && is_like_diffusion(a);
}

}  // namespace ingot::detail::solve
