#include "sparse/triangular/schedule.hpp"

#include <atomic>
#include <thread>

#include "ingot/histogram.hpp"
#include "ingot/reduction.hpp"
#include "ingot/scan.hpp"
#include "ingot/sort.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::trisolve;

/// About how many rows and entries a thread of the CPU takes at a time, and how many of those must fit in
/// the average level for threads to gain.
constexpr std::int64_t batch_work = 1024;
constexpr std::int64_t fewest_batches = 4;
constexpr int tries_before_yielding = 4096;

/// Part of a level, or several whole ones. It may start when as many rows are finished as come before them.
struct batch {
  std::int64_t level_begin;
  std::int64_t begin;
  std::int64_t end;
};

std::vector<batch> batches_of(const std::vector<std::int64_t>& level_ends, std::int64_t rows) {
  std::vector<batch> batches;
  std::int64_t begin = 0;
  bool last_is_whole = false;
  for (const std::int64_t end : level_ends) {
    const std::int64_t parts = std::max<std::int64_t>(1, (end - begin) / rows);
    if (parts == 1 && last_is_whole) {
      batches.back().end = end;
    } else {
      for (std::int64_t part = 0; part < parts; ++part) {
        batches.push_back(
            {begin, begin + (end - begin) * part / parts, begin + (end - begin) * (part + 1) / parts});
      }
    }
    last_is_whole = parts == 1;
    begin = end;
  }
  return batches;
}

struct diagonal_places {
  array middles;
};

template <class I>
diagonal_places find_diagonal(const pattern& a) {
  const array middles = empty({a.rows}, a.offsets.dtype(), a.offsets.device());
  step call("sparse diagonal places", middles.device());
  call.for_each(a.rows,
                find_middles<I>{call.read<I>(a.offsets), call.read<I>(a.columns), call.write<I>(middles)});
  return {middles};
}

/// The turns of plain substitution, sorted by level if the device gains from that. Fills in the levels.
template <class I>
array order_turns(const pattern& a, const array& middles, bool upper, sweep_shape& shape) {
  const device where = middles.device();
  const std::int64_t work = shape.rows + shape.entries;
  if (!where.is_gpu() && (cpu_threads() == 1 || work < default_grain)) return arange(a.rows, int64, where);
  step call("sparse levels", where);
  const array levels = run_sweep(call, find_levels<I>{{square_view<I>(a, middles, call), upper}}, shape, 1,
                                 middles.dtype(), where);
  shape.levels = max(levels).item<std::int64_t>() + 1;
  if (!where.is_gpu()) {
    if (work < fewest_batches * batch_work * shape.levels) return arange(a.rows, int64, where);
    shape.level_ends = cumulative_sum(bincount(levels)).to_vector<std::int64_t>();
  }
  return argsort(levels);
}

template <class I>
triangle_schedule make_schedule(const pattern& a, bool upper) {
  const device where = a.offsets.device();
  const auto indices = [&](std::int64_t count) { return empty({count}, a.offsets.dtype(), where); };
  const array middles = a.derived.get<diagonal_places>([&] { return find_diagonal<I>(a); })->middles;
  sweep_shape shape{a.rows, a.columns.size() / 2};
  const array turns = order_turns<I>(a, middles, upper, shape);

  step call("sparse schedule", where);
  const strict_triangle<I> triangle{square_view<I>(a, middles, call), upper};
  const array row_at = indices(a.rows);
  const array counts = indices(a.rows);
  I* const position_of = call.write<I>(indices(a.rows));
  call.for_each(a.rows, place_rows<I>{triangle, call.read<kernel::i64>(turns), call.write<I>(row_at),
                                      position_of, call.write<I>(counts)});
  const array offsets = cumulative_sum(counts, {.dtype = counts.dtype(), .include_initial = true});
  shape.entries = offsets(a.rows).template item<std::int64_t>();
  const array needs = indices(shape.entries);
  const array entry_at = indices(shape.entries);
  call.for_each(a.columns.size(),
                place_entries<I>{triangle, call.read<I>(entry_rows(a)), position_of, call.read<I>(offsets),
                                 call.write<I>(needs), call.write<I>(entry_at)});
  return {std::move(shape), middles, row_at, offsets, needs, entry_at};
}

template <bool Upper>
struct kept_schedule : triangle_schedule {};

template <bool Upper>
std::shared_ptr<const triangle_schedule> kept(const pattern& a) {
  return a.derived.get<kept_schedule<Upper>>([&] {
    return kept_schedule<Upper>{with_index(a, [&]<class I>(I) { return make_schedule<I>(a, Upper); })};
  });
}

}  // namespace

std::shared_ptr<const triangle_schedule> schedule_of(const pattern& a, bool upper) {
  return upper ? kept<true>(a) : kept<false>(a);
}

array blank_results(std::int64_t count, dtype type, device where) {
  array memory = empty({count}, type, where);
  if (where.is_gpu()) {
    const std::int64_t words = count * itemsize(type) / 4;
    step call("sparse blank results", where);
    call.for_each_on_gpu(divide_up(words, 4), blank_words{call.write<kernel::u32>(memory), words});
  }
  return memory;
}

std::int64_t sweep_blocks(const sweep_shape& shape, std::int64_t width, int threads, device gpu) {
  // Threads for a few levels load their rows while they wait. More would only crowd the memory with their
  // waiting.
  constexpr std::int64_t levels_in_flight = 16;
  constexpr std::int64_t resident = 8;
  const std::int64_t items = shape.rows * width;
  return std::min({divide_up(items, threads), 2 + levels_in_flight * items / shape.levels / threads,
                   resident * multiprocessors(gpu)});
}

void sweep_levels(const sweep_shape& shape, std::int64_t width,
                  void (*body)(const void* context, std::int64_t first, std::int64_t end),
                  const void* context) {
  if (shape.level_ends.empty()) return body(context, 0, shape.rows);
  const std::vector<batch> batches =
      batches_of(shape.level_ends, 1 + batch_work * shape.rows / (shape.rows + shape.entries) / width);
  // Threads wait for work, not for each other, so one that has lost its core holds nobody up for long.
  alignas(64) std::atomic<std::size_t> taken = 0;
  alignas(64) std::atomic<std::int64_t> finished = 0;
  for_ranges(cpu_threads(), 1, [&](std::int64_t /*first*/, std::int64_t /*end*/) {
    for (std::size_t next = taken++; next < batches.size(); next = taken++) {
      const batch& own = batches[next];
      for (int tries = 0; finished.load(std::memory_order_acquire) < own.level_begin; ++tries) {
        if (tries > tries_before_yielding) std::this_thread::yield();
      }
      body(context, own.begin, own.end);
      finished.fetch_add(own.end - own.begin, std::memory_order_release);
    }
  });
}

}  // namespace ingot::detail::sparse
