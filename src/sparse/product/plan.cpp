#include "sparse/product/plan.hpp"

#include <atomic>
#include <bit>

#include "core/recorder.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/reduction.hpp"
#include "ingot/scan.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::spmv;
using kernel::i32;
using kernel::u16;

/// About as many products as it takes to win back the cost of slices.
int products_before_slicing(device where) { return where.is_gpu() ? 3 : 15; }

constexpr std::int64_t slices_for_a_thread = 64;

struct tile_starts {
  array starts;
};

tile_starts cut_into_tiles(const pattern& a) {
  const std::int64_t tiles = divide_up(a.rows + a.columns.size(), tile_work);
  const array starts = empty({tiles + 1, 2}, a.offsets.dtype(), a.offsets.device());
  with_index(a, [&]<class I>(I) {
    step call("sparse tiles", starts.device());
    call.for_each(tiles + 1,
                  find_tile_starts<I>{call.read<I>(a.offsets), a.rows, call.write<tile_start<I>>(starts)},
                  1024);
  });
  return {starts};
}

short_rows short_rows_of(const pattern& a, step& call) {
  return {call.read<i32>(a.offsets), call.read<i32>(a.columns), a.rows};
}

array tiles_with_long_rows(const product_plan& plan) {
  const array marks = empty({plan.tiles()}, boolean, plan.values.device());
  step call("sparse long rows", marks.device());
  call.for_each(plan.tiles(), mark_long_tiles{plan.tiled<i32>(call), call.write<bool>(marks)}, 64);
  return flatnonzero(marks);
}

struct pattern_survey {
  bool has_long_rows;
  std::optional<slice_index> slices{};
};

constexpr std::int64_t entry_bytes = 12;

std::int64_t tiled_bytes(std::int64_t entries, std::int64_t rows) { return entry_bytes * entries + 4 * rows; }
std::int64_t slot_bytes_of(slice_size size, int run) { return std::int64_t{size.slots} * slot_bytes(run, 0); }
std::int64_t offset_bytes_of(slice_size size) { return std::int64_t{size.offset_words} * 2 * slice_rows; }

/// The CPU gains only from slots with no offsets, which it reads as vectors.
std::int64_t cost_on_cpu(slice_size size, int run) {
  return slot_bytes_of(size, run) + 4 * offset_bytes_of(size) * run;
}

/// Measuring every slice costs the CPU many products, and a sample shows when that would be in vain.
bool cpu_sample_loses(const measure_slices& measure, std::int64_t slices) {
  constexpr std::int64_t samples = 128;
  const std::int64_t stretch = slices / samples;
  if (stretch < 4) return false;
  const int run = run_length(measure.found->broken_in_sample | measure.found->broken_runs);
  std::atomic<std::int64_t> excess = 0;
  for_ranges(samples, 8, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      // An even step could keep meeting a grid's edge.
      const std::int64_t index = i * stretch + (i * i * 0x9e3779b1 >> 8) % stretch;
      measure(index);
      const std::int64_t row = index * slice_rows;
      const std::int64_t entries = measure.a.begin(row + slice_rows) - measure.a.begin(row);
      excess += 4 * cost_on_cpu(measure.sizes[index], run) - 5 * tiled_bytes(entries, slice_rows);
    }
  });
  return excess > 0;
}

bool slices_gain(const product_plan& plan, const array& sizes, slice_size total, int run,
                 std::int64_t long_tiles) {
  const std::int64_t tiled = tiled_bytes(plan.values.size(), plan.places->rows);
  const std::int64_t long_rows = long_tiles * tile_work * entry_bytes;
  if (!plan.values.device().is_gpu()) return 10 * (cost_on_cpu(total, run) + long_rows) < 9 * tiled;
  // On the GPU slices are read a little faster than tiles, but long rows then cost a kernel of their own.
  if (10 * (slot_bytes_of(total, run) + offset_bytes_of(total) + 2 * long_rows) > 11 * tiled) return false;
  // One thread walks each row, so there must be many rows for each step of the longest walk.
  return plan.places->rows >= 512 * max(sizes & 0xffffffffU).item<std::int64_t>() * run;
}

pattern_survey survey_pattern(const product_plan& plan) {
  const pattern& a = *plan.places;
  if (plan.values.size() == 0) return {false};
  if (a.offsets.dtype() != int32) return {true};
  const device where = a.offsets.device();
  const std::int64_t slices = divide_up(a.rows, slice_rows);
  const array facts = zeros({sizeof(survey) / 4}, uint32, where);
  const array sizes = empty({slices}, uint64, where);
  step call("sparse slices", where);
  const short_rows rows = short_rows_of(a, call);
  auto* const noted = call.write<survey>(facts);
  const std::int64_t sample = std::min<std::int64_t>(a.rows, 256);
  call.for_each(sample, find_runs{rows, a.rows / sample, nullptr, &noted->broken_in_sample});
  call.for_each(a.rows, find_runs{rows, 1, &noted->broken_in_sample, &noted->broken_runs});
  const measure_slices measure{rows, noted, call.write<slice_size>(sizes)};
  if (!where.is_gpu() && cpu_sample_loses(measure, slices))
    return {max(row_lengths(a.offsets)).item<std::int64_t>() > short_row};
  call.for_each(team_threads(where, slices), measure, slices_for_a_thread);
  const array starts = cumulative_sum(sizes, {.include_initial = true});
  const auto found = kernel::algorithm::load<survey>(facts.to_vector<kernel::u32>().data());
  const int run = run_length(found.broken_in_sample | found.broken_runs);
  const auto total = std::bit_cast<slice_size>(starts(slices).item<std::uint64_t>());

  const bool has_long_rows = found.has_long_rows != 0;
  const array long_tiles = has_long_rows ? tiles_with_long_rows(plan) : empty({0}, int64, where);
  if (total.slots == 0 || !slices_gain(plan, sizes, total, run, long_tiles.size())) return {has_long_rows};
  const slice_index index{starts, empty({total.slots}, uint64, where),
                          empty({total.offset_words, slice_rows}, uint16, where), run, long_tiles};
  call.for_each(team_threads(where, slices),
                fill_slots{rows, index.run, call.read<slice_size>(starts), call.write<slot>(index.slots),
                           call.write<u16>(index.offsets)},
                slices_for_a_thread);
  return {has_long_rows, index};
}

array values_in_slices(const product_plan& plan, const slice_index& index) {
  array sliced =
      empty({index.slots.size(), index.run, slice_rows}, plan.values.dtype(), plan.values.device());
  with_value(sliced.dtype(), [&]<class V>(V) {
    using word = kernel::algorithm::word<sizeof(V)>;
    step call("sparse slice values", sliced.device());
    call.for_each((index.starts.size() - 1) * slice_rows,
                  fill_values<word>{short_rows_of(*plan.places, call), index.run,
                                    call.read<slice_size>(index.starts), call.read<slot>(index.slots),
                                    call.read<word>(plan.values), call.write<word>(sliced)},
                  slices_for_a_thread * slice_rows);
  });
  return sliced;
}

struct first_plan : product_plan {
  std::atomic<std::int64_t> products = 0;
};

struct fastest_plan : product_plan {};

std::shared_ptr<first_plan> first_plan_of(const csr& a) {
  return a.derived->get<first_plan>([&] {
    const memo& known = a.places->derived;
    const auto surveyed = known.find<pattern_survey>();
    return first_plan{{a.places, a.values,
                       known.get<tile_starts>([&] { return cut_into_tiles(*a.places); })->starts,
                       surveyed ? surveyed->has_long_rows : std::min(a.cols(), a.entries()) > short_row}};
  });
}

}  // namespace

std::shared_ptr<const product_plan> present_plan(const csr& a) {
  if (auto fastest = a.derived->find<fastest_plan>()) return fastest;
  return first_plan_of(a);
}

std::shared_ptr<const product_plan> prepared_plan(const csr& a) {
  return a.derived->get<fastest_plan>([&] {
    fastest_plan plan{*first_plan_of(a)};
    const auto surveyed = a.places->derived.get<pattern_survey>([&] { return survey_pattern(plan); });
    plan.may_have_long_rows = surveyed->has_long_rows;
    plan.slices = surveyed->slices;
    if (plan.slices) plan.sliced_values = values_in_slices(plan, *plan.slices);
    return plan;
  });
}

std::shared_ptr<const product_plan> plan_for_product(const csr& a) {
  if (auto fastest = a.derived->find<fastest_plan>()) return fastest;
  auto first = first_plan_of(a);
  if (recorder::active() != nullptr || first->products++ < products_before_slicing(a.where())) return first;
  try {
    return prepared_plan(a);
  } catch (const memory_error&) {
    // Nobody asked for slices, so a lack of room for them is no error, and is not tried again.
    return a.derived->get<fastest_plan>([&] { return fastest_plan{*first}; });
  }
}

}  // namespace ingot::detail::sparse
