#pragma once

#include "direct/refine.hpp"

// Between the vectors that a caller gives and the rows that the solvers work on.
namespace ingot::detail::direct {

/// Checks b, and returns the type that a must have to solve for it: its own, or that in double precision.
dtype working_type(std::string_view operation, const csr& a, const array& b);

/// Right sides as rows of the matrix's type. For a real matrix, a complex one makes two.
class right_sides {
 public:
  /// a has the working type.
  right_sides(const csr& a, const array& b);

  const array& rows() const { return rows_; }

  /// The answer's rows in the form that b had.
  array solution(const refined& answer) const;
  void add_errors(ingot::sparse::solve_report& report, const refined& answer) const;

 private:
  dtype type_;
  bool is_vector_;
  bool in_parts_;
  array rows_;
};

/// Orthonormal columns that span the options' null space. Throws unless a maps it to zero.
std::optional<array> null_basis_of(std::string_view operation, const csr& a, const solve_options& options);

}  // namespace ingot::detail::direct
