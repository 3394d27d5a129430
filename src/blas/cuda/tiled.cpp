#include "blas/cuda/tiled.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "blas/kernel/tiled_arguments.hpp"
#include "core/fail.hpp"
#include "core/immortal.hpp"
#include "core/spin_lock.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/visit.hpp"
#include "ingot/creation.hpp"
#include "parallel/step.hpp"

namespace ingot::detail {
namespace {

struct tile_form {
  int rows;
  int columns;
  int depth;
  int threads;
  /// Blocks that must fit in a multiprocessor's registers.
  int resident;
};

/// Wider elements take fewer to a thread and to a panel, within 128 registers and 48 KiB.
tile_form form_of(dtype input, tile_size size) {
  const int width = itemsize(input);
  if (size == tile_size::small) return {32, 32, width == 16 ? 16 : 32, 256, 2};
  if (size == tile_size::medium || width == 16) return {64, 64, width == 16 ? 8 : 16, 256, 2};
  return {marked_rows, marked_columns, 8, width == 8 ? 256 : 128, width == 8 ? 2 : 4};
}

/// The size that ends soonest. Larger tiles are quicker for their area, but waste more at the edges and leave
/// more multiprocessors idle.
tile_size best_size(std::span<const product_call> calls) {
  const product_call& first = calls.front();
  const int processors = multiprocessors(first.stream->where);
  const auto time = [&](tile_size size) {
    constexpr double cost_per_element[] = {2.4, 1.2, 1};
    const tile_form form = form_of(first.input, size);
    std::int64_t tiles = 0;
    for (const product_call& call : calls) tiles += tile_count(call, size);
    // A block that has a multiprocessor to itself cannot keep it busy.
    const double turns = std::max(1.2, static_cast<double>(divide_up(tiles, processors)));
    return turns * form.rows * form.columns * cost_per_element[static_cast<int>(size)];
  };
  return std::min({tile_size::small, tile_size::medium, tile_size::large},
                  [&](tile_size x, tile_size y) { return time(x) < time(y); });
}

/// Sources are kept, since writing one takes a tenth as long as a small product.
struct source_table {
  spin_lock mutex;
  std::map<std::tuple<dtype, dtype, bool, tile_size, tile_walk>, std::string> sources;
};

void launch(const product_call& call, bool linear, tile_size size, tile_walk walk, std::int64_t blocks,
            const void* argument) {
  source_table& table = immortal<source_table>();
  std::unique_lock lock(table.mutex);
  std::string& source = table.sources[{call.input, call.output, linear, size, walk}];
  if (source.empty()) source = tiled_source(call.input, call.output, linear, size, walk);
  lock.unlock();
  load<fusion_backend>(module_id::fusion_cuda)
      .launch(*call.stream, {"", source}, {.blocks = blocks, .threads = form_of(call.input, size).threads},
              argument);
}

template <class Record>
array uploaded(const std::vector<Record>& records, device where) {
  return from_host(records.data(), {std::ssize(records), sizeof(Record)}, uint8, {}, where);
}

}  // namespace

std::int64_t tile_count(const product_call& call, tile_size size) {
  const tile_form form = form_of(call.input, size);
  return call.items() * divide_up(call.m, form.rows) * divide_up(call.n, form.columns);
}

std::string tiled_source(dtype input, dtype output, bool linear, tile_size size, tile_walk walk) {
  constexpr const char* walks[] = {"all", "marked", "listed"};
  const tile_form form = form_of(input, size);
  return entry_point(
      "blas/kernel/tiled.cuh",
      fmt::format("blas::{}_tiles<blas::tile<{}, {}, {}, {}, {}, {}, {}>>", walks[static_cast<int>(walk)],
                  kernel::source_name(input), kernel::source_name(output), linear, form.rows, form.columns,
                  form.depth, form.threads),
      form.resident);
}

void multiply_tiled(product_call call, const std::uint8_t* marks) {
  if (marks == nullptr) call = along_rows_of_c(call);
  const tile_size size = marks != nullptr ? tile_size::large : best_size({&call, 1});
  const kernel::blas::tiled_arguments argument{call, tile_count(call, size), marks};
  const bool linear = call.finish.is_linear();
  if (marks == nullptr) {
    report_product(call, "tiles");
  } else {
    report_launch(call.stream->where, {}, [] { return "marked tiles of a product"; });
  }
  if (marks == nullptr && argument.tiles <= INT32_MAX)
    return launch(call, linear, size, tile_walk::all, argument.tiles, &argument);
  // An odd number of blocks shares out a column of marks too.
  const int blocks = (multiprocessors(call.stream->where) * form_of(call.input, size).resident - 1) | 1;
  launch(call, linear, size, tile_walk::marked, std::min<std::int64_t>(blocks, argument.tiles), &argument);
}

void multiply_listed(std::span<const product_call> calls) {
  const product_call& first = calls.front();
  const tile_size size = best_size(calls);
  std::vector<kernel::blas::product> products;
  std::vector<kernel::blas::listed_tile> tiles;
  products.reserve(calls.size());
  traffic bytes;
  for (const product_call& call : calls) {
    const auto count = static_cast<std::uint32_t>(tile_count(call, size));
    for (std::uint32_t tile = 0; tile < count; ++tile)
      tiles.push_back({static_cast<std::uint32_t>(products.size()), tile});
    products.push_back(call);
    bytes.bytes_read += call.bytes_read();
    bytes.bytes_written += call.bytes_written();
  }
  queue& stream = *first.stream;
  const array product_table = uploaded(products, stream.where);
  const array tile_table = uploaded(tiles, stream.where);
  const kernel::blas::listed_arguments argument{
      static_cast<const kernel::blas::product*>(address_for_read(product_table, stream)),
      static_cast<const kernel::blas::listed_tile*>(address_for_read(tile_table, stream))};
  report_launch(stream.where, bytes, [&] {
    return fmt::format("{} of {} pairs of {} by tiles", first.operation, calls.size(), first.input);
  });
  const bool linear = std::ranges::all_of(calls, [](const product_call& x) { return x.finish.is_linear(); });
  launch(first, linear, size, tile_walk::listed, std::ssize(tiles), &argument);
}

}  // namespace ingot::detail
