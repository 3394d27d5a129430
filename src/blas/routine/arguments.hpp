#pragma once

#include <string_view>

#include "blas/kernel/paired_axes.hpp"
#include "ingot/blas.hpp"

// The checks and views that the BLAS routines share.
namespace ingot::detail {

/// Which types a routine takes.
enum class routine_types : std::uint8_t {
  /// All that array code does, with inputs of no higher kind than the output.
  any,
  /// The output is one of BLAS's four, and holds every value of the inputs.
  blas,
};

/// Checks a routine's other arguments against the array that it writes.
class routine_output {
 public:
  /// `rank` is 1 for vectors and 2 for matrices.
  routine_output(std::string_view operation, std::string_view name, const array& values, int rank,
                 routine_types types);

  /// x's shape ends in `lengths`, after batch axes that broadcast to the output's.
  void check_input(std::string_view name, const array& x, const dims& lengths) const;
  void check_scalar(std::string_view name, const operand& value) const;
  void check_real_scalar(std::string_view name, const operand& value) const;

 private:
  std::string_view operation_;
  std::string_view name_;
  const array& values_;
  int rank_;
  routine_types types_;
};

/// Throws shape_error unless x has vectors (rank 1) or matrices (rank 2) along its last axes.
void require_rank(std::string_view operation, std::string_view name, const array& x, int rank);

/// Each throws value_error for a value that has no name.
bool is_lower(std::string_view operation, triangle half);
bool is_left(std::string_view operation, side where);

/// The axes before the last `rank`.
inline dims leading_axes(const dims& all, int rank) { return {all.begin(), all.end() - rank}; }

/// How many matrices x has. It is not empty.
inline std::int64_t matrix_count(const array& x) { return x.size() / (x.shape(-2) * x.shape(-1)); }

/// The axes before the last `rank` of x and y, broadcast to y's and joined where they can be.
kernel::blas::paired_axes pair_axes(const array& x, const array& y, int rank);

/// A range of indices.
struct band {
  std::int64_t first;
  std::int64_t count;
};

/// A view of these rows and columns of each matrix.
array block_of(const array& x, band rows, band columns);
inline array rows_of(const array& x, band rows) { return block_of(x, rows, {0, x.shape(-1)}); }

}  // namespace ingot::detail
