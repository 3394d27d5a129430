#include "fusion/cuda/plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/custom.hpp"

namespace ingot::detail::cuda {
namespace {

using kernel::block_threads;
using kernel::reach;

constexpr int vector_bytes = 16;
// What a thread should have on its way from memory to keep the bus full.
constexpr int bytes_in_flight = 32;
// The cost past which more copies of a program only slow its build.
constexpr int unrolled_cost_limit = 256;
constexpr int blocks_per_multiprocessor = 8;

std::int64_t power_above(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(n));
}
std::int64_t power_below(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::max<std::int64_t>(n, 1)));
}
std::uint8_t bits_of(std::int64_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

reach reach_of(const job& work, const accessor& memory, int axis, int width) {
  if (memory.strides[axis] == 0) return reach::repeated;
  if (memory.strides[axis] != 1) return reach::strided;
  const std::int64_t size = memory.is_index() ? 1 : itemsize(memory.type);
  // Four is the most random draws in one block.
  const std::int64_t alignment =
      memory.is_index() ? std::min(width, 4) : std::min<std::int64_t>(width * size, vector_bytes);
  std::int64_t bits = reinterpret_cast<std::intptr_t>(memory.address) | memory.origin;
  for (int other = 0; other < work.rank(); ++other) bits |= other == axis ? 0 : memory.strides[other] * size;
  return (bits & (alignment - 1)) == 0 ? reach::packed : reach::strided;
}

/// The most neighbours that fit one access to the widest element that moves along the axis.
int natural_width(const job& work, int axis, int first_accessor) {
  int widest = is_long(work) ? 4 : 1;
  for (int i = first_accessor; i < work.accessors.size(); ++i) {
    const accessor& memory = work.accessors[i];
    if (!memory.is_index() && memory.strides[axis] != 0) widest = std::max(widest, itemsize(memory.type));
  }
  return vector_bytes / widest;
}

int bytes_loaded(const job& work) {
  int bytes = 0;
  for (int i = work.results.size(); i < work.accessors.size(); ++i) {
    const accessor& input = work.accessors[i];
    if (!input.is_index() && input.strides[work.rank() - 1] != 0) bytes += itemsize(input.type);
  }
  return bytes;
}

std::uint8_t choose_unroll(const job& work, int width) {
  const std::int64_t for_memory = divide_up(bytes_in_flight, width * std::max(bytes_loaded(work), 4));
  return power_below(
      std::min<std::int64_t>({for_memory, unrolled_cost_limit / (width * (work.cost + 1)), 8}));
}

void set_groups(plan& how, const job& work, int axis, int width) {
  how.form.vector_axis = axis;
  how.form.width = width;
  for (const accessor& memory : work.accessors) how.reaches.push_back(reach_of(work, memory, axis, width));
  for (const std::int64_t length : work.lengths) how.steps.push_back(length);
  how.steps[axis] = (how.steps[axis] + width - 1) >> bits_of(width);
}

std::int64_t product(const plan& how, int first, int end) {
  std::int64_t total = 1;
  for (int axis = first; axis < end; ++axis) total *= how.steps[axis];
  return total;
}

void plan_map(plan& how, const job& work, int multiprocessors) {
  const int axis = work.rank() - 1;
  // Until the GPU is full, a kernel takes as long as one thread does, so a long program gets a thread an
  // element.
  const bool spread_thin = is_long(work) && work.size() <= std::int64_t{multiprocessors} * 2 * block_threads;
  int width = spread_thin ? 1 : natural_width(work, axis, 0);
  const auto outputs_pack = [&] {
    return std::all_of(
        work.accessors.begin(), work.accessors.begin() + work.results.size(),
        [&](const accessor& output) { return reach_of(work, output, axis, width) == reach::packed; });
  };
  // Each row's last elements go one at a time, which only a long row can afford.
  const auto rows_suit = [&] {
    return axis == 0 || (work.lengths[axis] & (width - 1)) == 0 || work.lengths[axis] >= 64 * width;
  };
  while (width > 1 && !(outputs_pack() && rows_suit())) width /= 2;

  how.form.kind = skeleton::map;
  how.form.unroll = choose_unroll(work, width);
  // While a thread is deep in arithmetic it has no load in flight, so it must ask for more at the start.
  const int group_bytes = width * bytes_loaded(work);
  if (is_long(work) && group_bytes > 0 && group_bytes <= 2 * bytes_in_flight)
    how.form.unroll = std::max(2, int{how.form.unroll});
  if (spread_thin) how.form.unroll = 1;
  set_groups(how, work, axis, width);
  how.header.groups = product(how, 0, work.rank());
  how.blocks = divide_up(how.header.groups, block_threads * how.form.unroll);
}

/// False, with nothing changed, unless some input runs across the output and is large enough to tile.
bool plan_tiles(plan& how, job& work) {
  const int column_axis = work.rank() - 1;
  const int row_axis = column_axis - 1;
  std::optional<int> crossed;
  for (int i = work.results.size(); i < work.accessors.size() && !crossed; ++i) {
    crossed = work.crossing_axis(work.accessors[i]);
  }
  if (!crossed || work.lengths[*crossed] * work.lengths[column_axis] < block_threads) return false;
  work.move_axis(*crossed, row_axis);
  set_groups(how, work, column_axis, 1);

  int staged_bytes = 0;
  for (int i = work.results.size(); i < work.accessors.size(); ++i) {
    const accessor& input = work.accessors[i];
    if (work.crossing_axis(input) != row_axis || staged_bytes + itemsize(input.type) > vector_bytes) continue;
    staged_bytes += itemsize(input.type);
    how.reaches[i] = reach::staged;
  }

  // The largest tile that hangs little over the edges; a long side makes up for a short one.
  const auto side = [&](int axis, std::int64_t longest) {
    const std::int64_t length = work.lengths[axis];
    std::int64_t size = std::min(power_above(length), longest);
    while (size > 32 && divide_up(length, size) * size > length + length / 8) size /= 2;
    return size;
  };
  const std::int64_t area = staged_bytes <= 4 ? 4096 : 1024;
  std::int64_t rows = side(row_axis, staged_bytes <= 4 ? 64 : 32);
  std::int64_t columns = side(column_axis, area / std::max<std::int64_t>(rows, 4));
  rows = side(row_axis, area / std::max<std::int64_t>(columns, 4));
  while (rows * columns < block_threads) (rows < columns ? columns : rows) *= 2;

  how.form.kind = skeleton::map_tiles;
  how.form.tile_row_bits = bits_of(rows);
  how.form.tile_column_bits = bits_of(columns);
  how.form.unroll = std::min<std::int64_t>(choose_unroll(work, 1), rows * columns / block_threads);
  how.steps[row_axis] = divide_up(work.lengths[row_axis], rows);
  how.steps[column_axis] = divide_up(work.lengths[column_axis], columns);
  how.blocks = product(how, 0, work.rank());
  return true;
}

/// Puts the kept axes first, and returns how many they are. At least one reduced axis follows.
int partition_axes(job& work) {
  int kept = 0;
  for (int axis = 0; axis < work.rank(); ++axis) {
    if (!work.is_reduced(axis)) work.move_axis(axis, kept++);
  }
  if (kept == work.rank()) work.append_axis();
  return kept;
}

int reduction_width(const job& work, int axis, bool across) {
  const dtype type = work.program[work.results[0]].type;
  // Where order shows in the result, the width depends on the accumulator alone: fusing then changes no bit.
  const bool rounds = is_complex(type) || (is_floating(type) && !is_indexed(work.reduction->kind));
  int width = rounds ? vector_bytes / itemsize(type) : natural_width(work, axis, 1);
  if (across) width = std::min(width, 4);
  const std::int64_t length = work.lengths[axis];
  const bool short_groups_suit = !across && (work.rank() == 1 || length >= 64 * width);
  while (!short_groups_suit && length % width != 0) width /= 2;
  return width;
}

void plan_reduction(plan& how, job& work, int multiprocessors) {
  const bool across = !work.is_reduced(work.rank() - 1);
  const int kept = partition_axes(work);
  const int axis = across ? kept - 1 : work.rank() - 1;
  const int width = reduction_width(work, axis, across);
  set_groups(how, work, axis, width);
  how.reaches[0] = reach::strided;
  how.form.kind = skeleton::reduce;
  how.form.kept_rank = kept;
  how.form.reducer = work.reduction->kind;
  how.form.position_accessor = work.reduction->position_accessor;
  how.form.unroll = work.cost * width <= unrolled_cost_limit ? kernel::reduce_unroll : 1;

  const std::int64_t outputs = product(how, 0, kept);
  const std::int64_t inputs = product(how, kept, work.rank());
  const std::int64_t turns = divide_up(inputs, kernel::reduce_unroll);
  const std::int64_t wanted_blocks = std::int64_t{multiprocessors} * blocks_per_multiprocessor;
  // Enough lanes to coalesce a row, or enough slots to coalesce the columns; then enough to fill the GPU.
  const std::int64_t most_lanes =
      across ? block_threads / std::min<std::int64_t>(power_above(outputs), 16) : block_threads;
  const std::int64_t to_fill = power_above(divide_up(4 * wanted_blocks * block_threads, outputs));
  const std::int64_t lanes = std::min({std::max<std::int64_t>(to_fill, across ? 1 : 32), most_lanes,
                                       power_below(inputs / kernel::reduce_unroll)});
  const std::int64_t slots = block_threads / lanes;
  how.blocks = divide_up(outputs, slots);

  constexpr std::int64_t min_turns = 4;
  const std::int64_t row_bytes = how.blocks * slots * (across ? width : 1) * kernel::max_state_bytes;
  const std::int64_t room =
      static_cast<std::int64_t>(scratch_bytes - max_tickets * sizeof(kernel::u32)) / row_bytes;
  // Half a wave of blocks keeps memory busy, and leaves the least to merge.
  const std::int64_t splits_wanted = wanted_blocks / 2 / how.blocks;
  if (how.blocks <= static_cast<std::int64_t>(max_tickets)) {
    how.splits = std::max<std::int64_t>(std::min({splits_wanted, turns / (lanes * min_turns), room}), 1);
  }
  how.header.groups = outputs;
  how.header.reduced_groups = inputs;
  how.header.divisor = work.reduction->divisor;
  how.header.lane_bits = bits_of(lanes);
}

bool needs_wide_offsets(const job& work) {
  // Threads past the end also count up, so leave them room.
  constexpr std::int64_t limit = (std::int64_t{1} << 31) - (std::int64_t{1} << 24);
  if (work.size() > limit) return true;
  return std::any_of(work.accessors.begin(), work.accessors.end(), [&](const accessor& memory) {
    std::int64_t span = 0;
    for (int axis = 0; axis < work.rank(); ++axis)
      span += (work.lengths[axis] - 1) * std::abs(memory.strides[axis]);
    return span > limit;
  });
}

}  // namespace

plan::plan(job& work, int multiprocessors) {
  if (work.reduction) {
    plan_reduction(*this, work, multiprocessors);
  } else if (work.rank() == 1 || !plan_tiles(*this, work)) {
    plan_map(*this, work, multiprocessors);
  }
  form.rank = work.rank();
  form.mode = work.mode;
  form.wide = needs_wide_offsets(work);
  if (blocks > INT32_MAX) fail<size_error>("eval", "{} elements are too many for one kernel", work.size());
}

template <class T>
void kernel_key::append(const T* values, int count) {
  static_assert(std::has_unique_object_representations_v<T>);
  std::memcpy(bytes_ + size_, values, sizeof(T) * count);
  size_ += sizeof(T) * count;
}

kernel_key::kernel_key(const job& work, const plan& how) {
  const int counts[] = {work.results.size(), how.reaches.size(), work.program.size()};
  append(counts, 3);
  append(&how.form, 1);
  append(work.results.begin(), work.results.size());
  append(how.reaches.begin(), how.reaches.size());
  append(work.program.begin(), work.program.size());
  append(work.call_arguments.begin(), work.call_arguments.size());
  for (const custom_definition* function : work.functions) append(&function->source_number, 1);
}

}  // namespace ingot::detail::cuda
