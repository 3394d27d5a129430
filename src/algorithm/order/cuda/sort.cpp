#include "algorithm/order/cuda/backend.hpp"
#include "algorithm/order/cuda/kernels.hpp"
#include "algorithm/order/scratch.hpp"
#include "core/immortal.hpp"

namespace ingot::detail::order {
namespace {

traffic traffic_of(const sort_call& call, int payload_read) {
  const std::int64_t size = call.rows.count * call.rows.length;
  return {size * (call.rows.width + (call.payload != nullptr ? payload_read : 0)),
          size * ((call.sorted != nullptr ? call.rows.width : 0) + call.payload_width)};
}

void network_sort(queue& stream, const sort_call& call) {
  const gpu_kernel network = network_kernel(call.rows, call.payload_width);
  const std::int64_t block_rows = network.tile / row_slots(call.rows);
  network.launch(stream, divide_up(call.rows.count, block_rows), &call, traffic_of(call, call.payload_width));
}

void radix_sort(queue& stream, const sort_call& call) {
  const row_set& rows = call.rows;
  const std::int64_t size = rows.count * rows.length;
  const int passes = rows.width - call.equal_bytes;
  // Positions travel as 32 bits until the last pass.
  const bool narrow_positions =
      call.payload_width > 0 && call.payload == nullptr && rows.length <= UINT32_MAX;
  const int carried_width = narrow_positions ? 4 : call.payload_width;
  const gpu_kernel count = radix_count_kernel(rows);
  const gpu_kernel scatter = radix_pass_kernel(rows, carried_width);
  const std::int64_t tiles_per_row = divide_up(rows.length, scatter.tile);
  const std::int64_t tiles = rows.count * tiles_per_row;

  scratch memory(stream);
  const std::int64_t table_bytes = std::int64_t{radix_digits} * offset_width(rows);
  const std::int64_t count_bytes = rows.count * rows.width * table_bytes;
  const std::int64_t progress_bytes = (tiles + 1) * table_bytes;
  auto* counters = static_cast<std::byte*>(memory.zeroed_bytes(count_bytes + passes * progress_bytes));
  // Passes write to each of two places in turn, and end in the first.
  const auto spare = [&](int width, int after) { return memory.bytes(passes > after ? size * width : 0); };
  void* const words[] = {call.sorted != nullptr ? call.sorted : spare(rows.width, 2), spare(rows.width, 1)};
  void* const payloads[] = {call.sorted_payload, spare(carried_width, 1)};

  const radix_count_arguments counting{rows, counters,
                                       blocks_per_row(rows.count, divide_up(rows.length, 4 * count.tile))};
  count.launch(stream, rows.count * counting.parts, &counting, {size * rows.width, 0});
  sort_call step = call;
  for (int pass = 0; pass < passes; ++pass) {
    const int remaining = passes - 1 - pass;
    step.sorted = remaining == 0 ? call.sorted : words[remaining % 2];
    step.sorted_payload = payloads[remaining % 2];
    step.payload_width = remaining == 0 ? call.payload_width : carried_width;
    const radix_pass_arguments argument{.call = step,
                                        .counts = counters,
                                        .progress = counters + count_bytes + pass * progress_bytes,
                                        .tiles_per_row = static_cast<std::uint32_t>(tiles_per_row),
                                        .pass = pass,
                                        .widen = narrow_positions && remaining == 0};
    scatter.launch(stream, tiles, &argument, traffic_of(step, carried_width));
    step.rows.data = step.sorted;
    step.payload = step.sorted_payload;
  }
}

}  // namespace

void gpu_order::sort(queue& stream, const sort_call& call) {
  if (call.rows.length <= longest_network_row(call.rows.width, call.payload_width > 0)) {
    network_sort(stream, call);
  } else {
    radix_sort(stream, call);
  }
}

order_backend& gpu_backend() { return immortal<gpu_order>(); }

}  // namespace ingot::detail::order
