#include <algorithm>
#include <functional>

#include "core/dispatch.hpp"
#include "core/fail.hpp"

#include "fusion/arguments.hpp"
#include "fusion/transfer.hpp"
#include "fusion/visit.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"
#include "signal/convolution.hpp"
#include "signal/direct_rows.hpp"

namespace ingot::detail::convolution {
namespace {

using kernel::algorithm::divisor;
using kernel::signal::cell;
using kernel::signal::sums;

std::int64_t items_of(const problem& work) {
  return work.result.size() / (work.rows.count * work.columns.count);
}

sums bind(const problem& work, step& call) {
  const auto items = [&](const array& x) {
    const std::int64_t size = x.shape(-2) * x.shape(-1);
    const std::int64_t count = x.size() / size;
    kernel::signal::items found{call.read<void>(packed(x, x.dtype())), count > 1 ? size : 0, nullptr};
    if (count == 1 || count == items_of(work)) return found;
    const array own = reshape(arange(count, int64, x.device()), batch_of(x));
    found.indices = call.read<std::int64_t>(broadcast_to(own, batch_of(work.result)).copy());
    return found;
  };
  const auto axis_of = [](const axis_part& along) {
    return kernel::signal::sum_axis{along.samples, along.taps, along.count, along.first - along.taps + 1};
  };
  return {items(work.x), items(flip(work.h, {-2, -1})), call.write<void>(work.result), axis_of(work.rows),
          axis_of(work.columns)};
}

/// Makes the outputs of cell_at(i), for each i below `count`.
void make_cells(const problem& work, const sums& bound, std::int64_t count, std::int64_t grain,
                const std::function<cell(std::int64_t)>& cell_at) {
  const dtype type = work.result.dtype();
  row_kernel* const make_row = INGOT_FOR_THIS_CPU(convolution, find_row_kernel)(type);
  for_ranges(count, grain, [&](std::int64_t first, std::int64_t end) {
    const array padded = empty({work.columns.taps * itemsize(type) + tile_bytes}, uint8, cpu);
    void* const room = host_bytes(padded);
    for (std::int64_t index = first; index < end; ++index) {
      const auto [item, ys, xs] = cell_at(index);
      for (std::int64_t y = ys.first; y < ys.end; ++y) make_row(bound, item, y, xs.first, xs.end, room);
    }
  });
}

void run_on_cpu(const problem& work, const sums& bound) {
  constexpr std::int64_t piece = 2048;
  const std::int64_t pieces = divide_up(work.columns.count, piece);
  const std::int64_t cost = std::min(piece, work.columns.count) * divide_up(work.taps(), 8);
  make_cells(work, bound, items_of(work) * work.rows.count * pieces, divide_up(default_grain, cost),
             [&](std::int64_t index) {
               const std::int64_t y = index / pieces % work.rows.count;
               const std::int64_t x = index % pieces * piece;
               return cell{index / pieces / work.rows.count,
                           {y, y + 1},
                           {x, std::min(x + piece, work.columns.count)}};
             });
}

}  // namespace

std::string direct_kernel(dtype type, int rows, int columns, int height) {
  const dtype wrapping = !is_integer(type) ? type : itemsize(type) == 4 ? uint32 : uint64;
  return entry_point("signal/kernel/direct.hpp",
                     fmt::format("signal::direct_tile<{}, {}, {}, {}>", kernel::source_name(wrapping), rows,
                                 columns, height));
}

void convolve_directly(const problem& work) {
  step call("convolve", work.result.device());
  if (call.on_gpu() && std::max(work.rows.taps, work.columns.taps) > INT32_MAX)
    fail<size_error>("convolve", "the direct method takes fewer than 2^31 taps on a GPU");
  const sums bound = bind(work, call);
  if (!call.on_gpu()) return call.on_cpu([&] { run_on_cpu(work, bound); });

  if (!is_integer(work.result.dtype()) && work.taps() > kernel::signal::short_filter) {
    return kernel::visit(work.result.dtype(), [&]<class T, dtype Type>() {
      if constexpr (Type >= float32)
        call.for_each_on_gpu(work.result.size(), kernel::signal::long_sum<T>{bound});
    });
  }

  // Several outputs for each thread, once there are enough to fill the GPU even so.
  const bool is_large = work.result.size() >= 1 << 18;
  const int share = itemsize(work.result.dtype()) > 8 ? 4 : 8;
  const int rows = is_large && work.rows.taps > 1 && work.rows.count >= share ? share : 1;
  const int wanted = work.rows.taps == 1 ? share : itemsize(work.result.dtype()) == 4 ? 2 : 1;
  const int columns = is_large && work.columns.count >= std::int64_t{64} * wanted ? wanted : 1;
  const int height = work.rows.taps <= (is_large ? 24 : 1) ? static_cast<int>(work.rows.taps) : 0;
  const std::int64_t down = divide_up(work.rows.count, rows);
  const std::int64_t along = divide_up(work.columns.count, std::int64_t{32} * columns);
  const kernel::signal::tile_arguments arguments{bound, divisor::of(down), divisor::of(along),
                                                 items_of(work) * down * along};
  call.launch(direct_kernel(work.result.dtype(), rows, columns, height), {divide_up(arguments.tiles, 8)},
              &arguments);
}

void mend_blocks(const problem& work, const tiling& tiles) {
  const auto cells_of = [](const blocks& along, std::int64_t size) {
    const std::int64_t in_block = divide_up(along.hop, size);
    return kernel::signal::cell_axis{divisor::of(in_block * along.count), divisor::of(in_block), along.hop,
                                     size};
  };
  const auto rows = cells_of(tiles.rows, 32);
  const auto columns = cells_of(tiles.columns, work.is_1d() ? 4096 : 128);
  kernel::visit(work.result.dtype(), [&]<class T, dtype Type>() {
    if constexpr (Type >= float32) {
      step call("mend convolution", work.result.device());
      const kernel::signal::mend<T> body{bind(work, call), rows, columns};
      const std::int64_t cells = items_of(work) * rows.cells.value * columns.cells.value;
      if (call.on_gpu()) return call.for_each_on_gpu(32 * cells, body);
      call.on_cpu([&] {
        make_cells(work, body.work, cells, 16, [&](std::int64_t index) { return body.spoilt(index); });
      });
    }
  });
}

}  // namespace ingot::detail::convolution
