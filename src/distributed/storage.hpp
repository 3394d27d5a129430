#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ingot/distributed.hpp"

// The block-cyclic layout: along each axis, block k goes to place k % places.
namespace ingot::detail::distributed {

struct cyclic_axis {
  std::int64_t length = 0;
  std::int64_t block = 1;
  int places = 1;

  int owner(std::int64_t index) const { return static_cast<int>(index / block % places); }

  /// How many of the indices below this one a place has.
  std::int64_t count_before(std::int64_t index, int place) const {
    const std::int64_t blocks = index / block;
    const std::int64_t whole = blocks / places + (place < blocks % places ? 1 : 0);
    return whole * block + (owner(index) == place ? index % block : 0);
  }

  std::int64_t count(int place) const { return count_before(length, place); }

  friend bool operator==(const cyclic_axis&, const cyclic_axis&) = default;
};

struct storage {
  std::shared_ptr<engine> grid;
  cyclic_axis rows;
  cyclic_axis columns;
  dtype type = float64;
  /// One for each of the engine's places: column-major with no gaps, and with room for whole blocks on GPUs.
  std::vector<array> parts{};
  /// Counts the matrices of its grid, and so names it on every rank.
  std::int64_t serial = 0;
};

struct region {
  region(storage all) : whole(std::move(all)), rows(whole.rows.length), columns(whole.columns.length) {}

  storage whole;
  std::int64_t first_row = 0;
  std::int64_t first_column = 0;
  std::int64_t rows;
  std::int64_t columns;
  /// Whether its one column stands for a 1-D array.
  bool is_vector = false;
  /// A slice with a step made it. The error waits for a collective call, which can tell every rank.
  bool has_step = false;

  bool is_whole() const { return rows == whole.rows.length && columns == whole.columns.length; }
  dims shape() const { return is_vector ? dims{rows} : dims{rows, columns}; }
};

/// Unwritten.
INGOT_API storage allocate(const std::shared_ptr<engine>& grid, std::int64_t rows, std::int64_t columns,
                           const dims& block, dtype type);

/// What one of the engine's places has of a region.
INGOT_API array values_of(const region& x, std::size_t place);
/// Views of the diagonal entries that a place has, of a square matrix in square blocks.
std::vector<array> diagonal_of(const storage& x, std::size_t place);
INGOT_API ingot::distributed::local_blocks blocks_of(const region& x, std::size_t place);

struct access {
  static ingot::distributed::grid grid_of(std::shared_ptr<engine> state) {
    return ingot::distributed::grid(std::move(state));
  }
  static const std::shared_ptr<engine>& engine_of(const ingot::distributed::grid& over) {
    return over.engine_;
  }
  static ingot::distributed::matrix matrix_of(const region& x) {
    return ingot::distributed::matrix(std::make_shared<region>(x));
  }
  static const region& region_of(const ingot::distributed::matrix& x) { return *x.region_; }
  template <class SparseMatrix>
  static auto& rows_of(const SparseMatrix& a) {
    return *a.rows_;
  }
};

}  // namespace ingot::detail::distributed
