#include "distributed/mpi/rank_grid.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "distributed/mpi/scalapack.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/memory.hpp"
#include "ingot/selection.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::distributed {
namespace {

/// The values in a panel of columns. ScaLAPACK buffers all that it moves in one call.
constexpr std::int64_t panel_size = 1 << 21;

/// Something to point at for a rank that holds nothing.
alignas(16) char nothing[16];

void* address_of(const array& x, bool writes) {
  queue& stream = current_queue(cpu);
  void* const first = writes ? address_for_write(x, stream) : const_cast<void*>(address_for_read(x, stream));
  return x.size() > 0 ? first : nothing;
}

region columns_of(region x, std::int64_t first, std::int64_t most) {
  x.first_column += first;
  x.columns = std::min(most, x.columns - first);
  return x;
}

std::int64_t panel_width(const region& x) {
  return std::clamp<std::int64_t>(panel_size / x.rows, 1, x.columns);
}

}  // namespace

rank_grid::rank_grid(MPI_Comm given, const ingot::distributed::mpi_options& options)
    : world(given), is_row_major_(options.mapping == ingot::distributed::mapping::row_major) {
  rank = world.rank();
  ranks = world.size();
  usual_block = 128;
  world.together(
      "mpi_grid",
      fmt::format("{} x {}, by {}", options.rows, options.columns, is_row_major_ ? "rows" : "columns"), [&] {
        rows = options.rows != 0 ? options.rows : options.columns != 0 ? ranks / options.columns : 1;
        for (int side = 2; options.rows == 0 && options.columns == 0 && side * side <= ranks; ++side) {
          if (ranks % side == 0) rows = side;
        }
        columns = options.columns != 0 ? options.columns : ranks / rows;
        if (rows < 1 || std::int64_t{rows} * columns != ranks)
          fail<value_error>("mpi_grid", "{} ranks do not fill {} rows and {} columns", ranks, options.rows,
                            options.columns);
      });
  // PBLAS multiplies two whole rounds of blocks in 32 bits, and crashes or goes astray past that.
  constexpr int longest_round = 46'340;
  largest_block = largest_block_of_product = std::max(longest_round / std::max(rows, columns), 1);
  places.push_back(place_of(rank));
  context_ = system_handle_ = scalapack::Csys2blacs_handle(world.handle());
  scalapack::Cblacs_gridinit(&context_, is_row_major_ ? "R" : "C", rows, columns);
}

rank_grid::~rank_grid() {
  if (!mpi_is_running()) return;
  scalapack::Cblacs_gridexit(context_);
  scalapack::Cfree_blacs_system_handle(system_handle_);
}

place rank_grid::place_of(int other_rank) const {
  if (is_row_major_) return {other_rank / columns, other_rank % columns, cpu};
  return {other_rank % rows, other_rank / rows, cpu};
}

void rank_grid::check_size(const storage& whole, std::int64_t height, std::int64_t width) const {
  // Its copying routine takes a larger number for a fault, and stops the program.
  constexpr std::int64_t longest = 99'999'999;
  const dims shape{whole.rows.length, whole.columns.length};
  if (std::max({shape[0], shape[1], whole.rows.block, whole.columns.block}) > longest)
    fail<size_error>("distributed matrix",
                     "ScaLAPACK takes sides and blocks of up to {}, and the shape is {}", longest, shape);
  if (height * width > INT32_MAX)
    fail<size_error>("distributed matrix",
                     "a rank's share of {} is past ScaLAPACK's 2^31 - 1 values; use more ranks", shape);
}

operand rank_grid::operand_of(const region& x, bool writes) const {
  const storage& whole = x.whole;
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  return {address_of(whole.parts[0], writes),
          narrow(x.first_row + 1),
          narrow(x.first_column + 1),
          {1, context_, narrow(whole.rows.length), narrow(whole.columns.length), narrow(whole.rows.block),
           narrow(whole.columns.block), 0, 0, std::max(narrow(whole.parts[0].shape(0)), 1)}};
}

void rank_grid::copy(std::string_view operation, const region& to, const region& from) const {
  if (to.rows == 0 || to.columns == 0) return;
  const auto [target, source] = bind(operation, to, from);
  const std::int64_t width = panel_width(to) * columns;
  for (std::int64_t first = 0; first < to.columns; first += width)
    move(to.whole.type, columns_of(to, first, width), shifted(target, 0, first), shifted(source, 0, first));
}

void rank_grid::for_each_panel(
    std::string_view operation, const region& x, int root, bool everywhere,
    const std::function<void(const region&, const array&, const operand&)>& visit) const {
  const auto height = static_cast<int>(x.rows);
  const auto width = static_cast<int>(panel_width(x));
  const place at = place_of(root);
  array memory;
  together(operation, {}, [&] {
    memory = empty({width, everywhere || rank == root ? height : 0}, x.whole.type, cpu);
  });
  for (std::int64_t first = 0; first < x.columns; first += width) {
    const region part = columns_of(x, first, width);
    // One block, which the root has.
    visit(part, transpose(memory(slice(part.columns))),
          {address_of(memory, true),
           1,
           1,
           {1, context_, height, width, height, width, at.row, at.column, height}});
  }
}

void rank_grid::scatter(const storage& to, const array& from, std::optional<int> root) const {
  if (!root) {
    return together("scatter", {}, [&] {
      ingot::distributed::local_blocks own = blocks_of(to, 0);
      const device where = from.device();
      const array rows_there = expand_dims(own.rows.to(where), 0);
      const std::int64_t width = std::max<std::int64_t>(panel_size / 16 / to.rows.length, 1);
      for (std::int64_t first = 0; first < own.columns.size(); first += width) {
        const slice some(first, first + width);
        const array picked = from(rows_there, expand_dims(own.columns(some).to(where), 1));
        own.values(slice(), some) = transpose(where == cpu ? picked : picked.to(cpu));
      }
    });
  }
  const operand target = bind("scatter", to)[0];
  for_each_panel(
      "scatter", to, *root, false, [&](const region& part, const array& panel, const operand& source) {
        together("scatter", {}, [&] {
          if (rank != *root) return;
          copy_to(panel,
                  from(slice(), slice(part.first_column, part.first_column + part.columns)).astype(to.type));
          address_of(panel, false);
        });
        move(to.type, part, shifted(target, 0, part.first_column), source);
      });
}

void rank_grid::gather(const array& to, const region& from, std::optional<int> root) const {
  operand source{};
  together("gather", {}, [&] { source = operand_of(from, false); });
  for_each_panel("gather", from, root.value_or(0), !root,
                 [&](const region& part, const array& panel, const operand& target) {
                   const std::int64_t first = part.first_column - from.first_column;
                   move(from.whole.type, part, target, shifted(source, 0, first));
                   if (!root)
                     MPI_Bcast(target.values, static_cast<int>(panel.size() * itemsize(panel.dtype())),
                               MPI_BYTE, 0, world.handle());
                   together("gather", {}, [&] {
                     if (root.value_or(rank) == rank)
                       copy_to(to(slice(), slice(first, first + part.columns)), panel);
                   });
                 });
}

}  // namespace ingot::detail::distributed

ingot::distributed::grid ingot::distributed::mpi_grid(MPI_Comm ranks, const mpi_options& options) {
  return detail::distributed::access::grid_of(
      std::make_shared<detail::distributed::rank_grid>(ranks, options));
}
