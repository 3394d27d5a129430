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
  gpu_search(queue& stream, const selection& wanted)
      : stream_(stream), head_(wanted.found_positions != nullptr), memory_(stream) {
    static_cast<selection&>(a_) = wanted;
  }

  void run() {
    const row_set& rows = a_.rows;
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

selection selection_of(const row_set& rows, std::int64_t rank, std::int64_t next_rank, void* found,
                       std::int64_t* positions = nullptr) {
  return {rows, static_cast<kernel::u32>(rank), static_cast<kernel::u32>(next_rank), found, positions};
}

bool is_bisected(std::int64_t length) { return length <= longest_bisected_row; }

void bisect(queue& stream, const selection& wanted) {
  const row_set& rows = wanted.rows;
  const gpu_kernel bisection = bisect_kernel(rows, wanted.found_positions != nullptr);
  bisection.launch(stream, divide_up(rows.count, bisection.tile / row_slots(rows)), &wanted,
                   {rows.count * rows.length * rows.width, 0});
}

}  // namespace

bool gpu_order::selects_faster(std::int64_t length, std::int64_t kept) const {
  // A search counts in 32 bits.
  return length >= shortest_bisected_row && length <= UINT32_MAX &&
         kept <= length / (is_bisected(length) ? 2 : 8);
}

void gpu_order::select(queue& stream, const select_call& call) {
  const selection wanted = selection_of(call.rows, call.rank, call.next_rank, call.found);
  if (is_bisected(call.rows.length)) return bisect(stream, wanted);
  gpu_search(stream, wanted).run();
}

void gpu_order::head(queue& stream, const head_call& call) {
  const row_set& rows = call.rows;
  const std::int64_t last = call.count - 1;
  scratch memory(stream);
  void* values = memory.bytes(rows.count * call.count * rows.width);
  auto* positions = memory.values<kernel::i64>(rows.count * call.count);
  if (is_bisected(rows.length)) {
    bisect(stream, selection_of(rows, last, last, values, positions));
  } else {
    // A search finds them in no order, but ties must enter the stable sort by position.
    gpu_search(stream, selection_of(rows, last, last, call.values, call.positions)).run();
    sort(stream,
         {{call.positions, rows.count, call.count, {}, 8}, positions, call.values, values, rows.width});
  }
  sort(stream,
       {{values, rows.count, call.count, rows.rule, rows.width}, call.values, positions, call.positions, 8});
}

}  // namespace ingot::detail::order
