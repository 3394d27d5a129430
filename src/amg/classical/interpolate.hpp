#pragma once

#include "amg/classical/graph.hpp"
#include "ingot/sparse/amg.hpp"

// Until the last moment a prolongation is square: its columns are the coarse points' numbers on this level.
namespace ingot::detail::amg {

/// A row with more weights than this is not handed on to the rows that depend on it.
inline constexpr int crowded_row = 256;

/// A real matrix, and what coarsening and interpolation ask of its entries and its points.
struct INGOT_API connections {
  connections(const csr& matrix, double threshold);

  /// For each entry, the flag of its row or of its column.
  array at_rows(const array& flags) const { return sparse::gathered(flags, rows); }
  array at_columns(const array& flags) const { return sparse::gathered(flags, a.columns()); }
  array on_diagonal() const;

  /// For each entry, whether it is a coarse point's diagonal, or a fine point's strong dependence on a coarse
  /// one.
  array nearest(const array& is_coarse) const;

  csr a;
  array rows;
  array strong;
  /// The strong entries.
  csr graph;
  array diagonal;
  array is_isolated;
};

/// The pattern of `first` times `second`, without the paths through rows of `second` so long that they would
/// make it dense.
csr two_steps(const connections& links, const array& first, const csr& second);

/// The same matrix with only the coarse columns, which are all that have entries.
csr on_coarse_columns(const csr& p, const array& is_coarse);

/// The prolongation, with a column for each coarse point, before truncation.
INGOT_API csr interpolated(const connections& links, const array& is_coarse,
                           ingot::sparse::interpolation method);

}  // namespace ingot::detail::amg
