#pragma once

#include <cstdint>
#include <vector>

#include "ingot/sparse/krylov.hpp"

// Poisson's equation on a box of two or three axes, by geometric multigrid.
namespace ingot::sparse {

enum class wall {
  /// Zero one spacing past the last point, as poisson() has it.
  dirichlet,
  /// Zero half a spacing past it: on the face, if the points are the centres of cells.
  dirichlet_face,
  /// Nothing flows through that face.
  neumann,
};

struct poisson_options {
  /// One for all, or the lower and the upper one of each axis in turn.
  std::vector<wall> walls{wall::dirichlet};
  /// One for all, or one for each axis.
  std::vector<double> spacing{1.0};
  ingot::device device = default_device();
};

/// Solves -laplacian(x) = b with the 5- or 7-point stencil, and stores no matrix. As an operator it is one
/// cycle from a zero start, on the points in row-major order.
class INGOT_API poisson_solver : public linear_operator {
 public:
  /// A handle to nothing; any use but assignment throws.
  poisson_solver() = default;
  explicit poisson_solver(const dims& grid, const poisson_options& options = {});

  /// b, x0 and x are real, and have the grid's shape. An iteration is one cycle. If every wall is neumann,
  /// b must have a mean of zero, and x has about that.
  krylov_solution solve(const array& b, const krylov_options& options = {}) const;

  /// The matrix that it solves with.
  matrix to_matrix(ingot::dtype type = float64) const;
};

}  // namespace ingot::sparse
