#include <algorithm>
#include <bit>

#include "algorithm/order/bracket.hpp"
#include "algorithm/order/cuda/backend.hpp"
#include "algorithm/order/cuda/kernels.hpp"
#include "algorithm/order/scratch.hpp"

namespace ingot::detail::order {
namespace {

/// Issues the kernels of kernel/select.cuh.
class gpu_search {
 public:
  gpu_search(queue& stream, const row_set& rows, bool head) : stream_(stream), head_(head), memory_(stream) {
    a_.rows = rows;
  }

  void run(std::int64_t rank, std::int64_t next_rank, void* found, kernel::i64* found_positions) {
    const row_set& rows = a_.rows;
    a_.rank = rank;
    a_.next_rank = next_rank;
    a_.found = found;
    a_.found_positions = found_positions;
    draw_sample();

    const gpu_kernel filter = search_kernel(rows, head_, search_step::filter);
    a_.parts = blocks_per_row(rows.count, divide_up(rows.length, 4 * filter.tile));
    make_room();
    const std::int64_t blocks = rows.count * a_.parts;
    filter.launch(stream_, blocks, &a_, {rows.count * rows.length * rows.width, 0});

    // As many as the worst data needs. Those that are not needed return at once.
    const int position_bits = head_ ? std::bit_width<std::uint64_t>(rows.length) : 0;
    const std::int64_t passes =
        divide_up(8 * rows.width, search_bits) + divide_up(position_bits, search_bits);
    const gpu_kernel narrow = search_kernel(rows, head_, search_step::narrow);
    for (int pass = 0; pass < passes; ++pass) narrow.launch(stream_, blocks, &a_, {});
    if (head_) search_kernel(rows, head_, search_step::collect).launch(stream_, blocks, &a_, {});
  }

 private:
  void draw_sample() {
    const row_set& rows = a_.rows;
    const gpu_kernel draw = search_kernel(rows, false, search_step::sample);
    a_.sample_size =
        std::clamp<std::int64_t>(std::bit_floor<std::uint32_t>(rows.length / 128), draw.threads, 4096);
    const std::int64_t size = rows.count * a_.sample_size;
    a_.sample = memory_.bytes(size * rows.width);
    draw.launch(stream_, size / draw.threads, &a_, {size * rows.width, size * rows.width});

    const row_set drawn{a_.sample, rows.count, a_.sample_size, rows.rule, rows.width};
    a_.sample = memory_.bytes(size * rows.width);
    gpu_backend().sort(stream_, {drawn, a_.sample, nullptr, nullptr, 0});
    a_.bracket = bracket_of(a_.rank, rows.length, a_.sample_size);
    if (head_) a_.bracket.first = -1;
  }

  void make_room() {
    const row_set& rows = a_.rows;
    const std::int64_t expected = (a_.bracket.last - a_.bracket.first) * (rows.length / a_.sample_size);
    // Ties at the bracket's ends come on top of what is expected.
    a_.capacity = std::min(2 * expected + rows.length / 16, rows.length);
    a_.candidates = memory_.bytes(rows.count * a_.capacity * rows.width);
    if (head_) a_.candidate_positions = memory_.values<kernel::u32>(rows.count * a_.capacity);
    const std::int64_t histogram_bytes = a_.parts > 1 ? search_bins * sizeof(kernel::u32) : 0;
    a_.states = static_cast<search*>(
        memory_.zeroed_bytes(rows.count * (histogram_bytes + std::int64_t{sizeof(search)})));
    a_.histograms = reinterpret_cast<kernel::u32*>(a_.states + rows.count);
  }

  queue& stream_;
  bool head_;
  scratch memory_;
  search_arguments a_{};
};

}  // namespace

bool gpu_order::selects_faster(std::int64_t rows, std::int64_t length) const {
  // A search counts in 32 bits, and a small sort is one launch where a search is several.
  return length > 2048 && length <= UINT32_MAX && (length > 8192 || rows * length >= (1 << 22));
}

void gpu_order::select(queue& stream, const select_call& call) {
  gpu_search(stream, call.rows, false).run(call.rank, call.next_rank, call.found, nullptr);
}

void gpu_order::head(queue& stream, const head_call& call) {
  const row_set& rows = call.rows;
  const std::int64_t size = rows.count * call.count;
  scratch memory(stream);
  gpu_search(stream, rows, true).run(call.count - 1, call.count - 1, call.values, call.positions);

  // Sorting by position and then by value leaves ties in their first order.
  void* values = memory.bytes(size * rows.width);
  auto* positions = memory.values<kernel::i64>(size);
  sort(stream, {{call.positions, rows.count, call.count, {}, 8}, positions, call.values, values, rows.width});
  sort(stream,
       {{values, rows.count, call.count, rows.rule, rows.width}, call.values, positions, call.positions, 8});
}

}  // namespace ingot::detail::order
