#include "distributed/storage.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "distributed/engine.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::distributed {
namespace {

slice local_range(const cyclic_axis& axis, int place, std::int64_t first, std::int64_t count) {
  return {axis.count_before(first, place), axis.count_before(first + count, place)};
}

/// Counted from `first`.
array indices(const cyclic_axis& axis, int place, std::int64_t first, std::int64_t count, device where) {
  const array local =
      arange(axis.count_before(first, place), axis.count_before(first + count, place), 1, int64, where);
  return eval((floor_divide(local, axis.block) * axis.places + place) * axis.block + local % axis.block -
              first);
}

}  // namespace

storage allocate(const std::shared_ptr<engine>& grid, std::int64_t rows, std::int64_t columns,
                 const dims& block, dtype type) {
  storage made{grid, {rows, block[0], grid->rows}, {columns, block[1], grid->columns}, type};
  for (const place& at : grid->places) {
    const std::int64_t height = made.rows.count(at.row);
    const std::int64_t width = made.columns.count(at.column);
    grid->check_size(made, height, width);
    const std::int64_t tile = std::clamp<std::int64_t>(columns, 1, block[1]);
    const std::int64_t room =
        at.where.is_gpu() ? divide_up(divide_up(columns, tile), grid->columns) * tile : width;
    made.parts.push_back(transpose(empty({room, height}, type, at.where)(slice(width))));
  }
  return made;
}

array values_of(const region& x, std::size_t place) {
  const auto& at = x.whole.grid->places[place];
  return x.whole.parts[place](local_range(x.whole.rows, at.row, x.first_row, x.rows),
                              local_range(x.whole.columns, at.column, x.first_column, x.columns));
}

std::vector<array> diagonal_of(const storage& x, std::size_t place) {
  const auto& at = x.grid->places[place];
  const std::int64_t side = x.rows.block;
  const std::int64_t whole_blocks = x.rows.length / side;
  const auto is_here = [&](std::int64_t k) {
    return k % x.rows.places == at.row && k % x.columns.places == at.column;
  };
  const auto from_block = [&](std::int64_t k) {
    return values_of(x, place)(slice(k / x.rows.places * side, none),
                               slice(k / x.columns.places * side, none));
  };
  std::vector<array> found;
  // The diagonal's blocks come back to a place at this interval, and so lie evenly in its memory.
  const std::int64_t period = std::lcm(x.rows.places, x.columns.places);
  for (std::int64_t k = 0; k < std::min(period, whole_blocks); ++k) {
    if (!is_here(k)) continue;
    const array first = from_block(k);
    const dims& strides = first.strides();
    const std::int64_t hop =
        side * (period / x.rows.places * strides[0] + period / x.columns.places * strides[1]);
    found.push_back(
        as_strided(first, {divide_up(whole_blocks - k, period), side}, {hop, strides[0] + strides[1]}));
  }
  if (x.rows.length % side != 0 && is_here(whole_blocks)) found.push_back(diagonal(from_block(whole_blocks)));
  return found;
}

ingot::distributed::local_blocks blocks_of(const region& x, std::size_t place) {
  const auto& at = x.whole.grid->places[place];
  return {values_of(x, place), indices(x.whole.rows, at.row, x.first_row, x.rows, at.where),
          indices(x.whole.columns, at.column, x.first_column, x.columns, at.where)};
}

}  // namespace ingot::detail::distributed
