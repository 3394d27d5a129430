#include "tensor/cuda/thin.hpp"

#include <bit>
#include <cmath>

#include "blas/coefficient.hpp"
#include "core/fail.hpp"
#include "fusion/conjugate.hpp"
#include "parallel/step.hpp"
#include "tensor/kernel/thin.hpp"

namespace ingot::detail::tensor {

using kernel::algorithm::divisor;
using kernel::tensor::axis_group;
using kernel::tensor::thin_arguments;
using kernel::tensor::thin_memory;

struct thin_launch {
  thin_arguments arguments;
  thin_memory memory;
  dtype type;
  /// Whether the kernel's a is the step's b.
  bool swapped;
  /// Whether a can be read 16 bytes at a time, if its address allows.
  bool has_vectors;
  std::int64_t blocks;
  double seconds;
};

namespace {

/// Smaller steps are not worth a kernel of their own.
constexpr double least_elements = 1 << 16;
constexpr double most_depth = 1 << 30;
/// A run of so many bytes moves at full speed, and memory moves no less than a sector.
constexpr double long_run_bytes = 256;
constexpr double sector_bytes = 32;
/// What a thread keeps in registers.
constexpr int most_sum_bytes = 256;
/// So many blocks keep a large GPU busy.
constexpr double full_grid = 400;

step_problem swap_operands(step_problem problem) {
  for (step_axis& axis : problem.axes) {
    std::swap(axis.strides[side_a], axis.strides[side_b]);
    if (axis.part == role::row || axis.part == role::column)
      axis.part = axis.part == role::row ? role::column : role::row;
  }
  return problem;
}

axis_list in_order_of(side tensor, axis_list axes) {
  sort_by_stride(axes, tensor);
  return axes;
}

/// False if it has too many axes.
bool fill(axis_group& group, const axis_list& axes) {
  axis_list joined;
  for (const step_axis& axis : axes) {
    const auto continues = [&](side tensor) { return axis.continues(joined.back(), tensor); };
    if (!joined.empty() && std::ranges::all_of(all_sides, continues)) {
      joined.back().length *= axis.length;
    } else {
      joined.push_back(axis);
    }
  }
  if (joined.size() > axis_group::capacity) return false;
  group.count = 0;
  group.size = 1;
  for (const auto& [label, length, part, strides] : joined) {
    group.axes[group.count++] = {divisor::of(length), {strides[side_a], strides[side_b], strides[side_c]}};
    group.size *= length;
  }
  return true;
}

/// The axes of a block's tile, each from the innermost outwards, and how much of each the tile has.
struct tile_part {
  const axis_list& axes;
  double extent;
};

/// The length of the gapless runs that a tile has in a tensor.
double run_length(side tensor, std::initializer_list<tile_part> parts) {
  double run = 1;
  for (bool grew = true; grew;) {
    grew = false;
    for (const tile_part& part : parts) {
      double room = part.extent;
      for (const step_axis& axis : part.axes) {
        const auto length = static_cast<double>(axis.length);
        if (static_cast<double>(std::abs(axis.strides[tensor])) == run && room >= 2) {
          run *= std::min(length, room);
          grew = true;
        }
        room /= length;
      }
    }
  }
  return run;
}

/// The time that runs of this size take, over that of one long run.
double slowdown(double run_bytes) {
  return std::max(sector_bytes / run_bytes, 1.0) * (1 + std::min(sector_bytes / run_bytes, 1.0) / 2);
}

struct row_patch {
  axis_list near;
  axis_list far;
  int near_bits;
};

/// All rows in a's order, all in c's, or, in each proportion, c's innermost apart from the others.
std::vector<row_patch> patches_of(const axis_list& rows) {
  constexpr int bits = thin_arguments::row_bits;
  // A vector must not cross from one far row to the next.
  constexpr int least_near_bits = 2;
  axis_list near = in_order_of(side_a, rows);
  const axis_list by_c = in_order_of(side_c, rows);
  std::vector<row_patch> patches{{near, {}, bits}, {by_c, {}, bits}};
  axis_list far;
  for (const step_axis& axis : by_c) {
    if (axis.label == near.front().label || size_of(far) >= 1 << (bits - least_near_bits)) break;
    far.push_back(axis);
    std::erase_if(near, [&](const step_axis& other) { return other.label == axis.label; });
  }
  for (int near_bits = bits - 1; near_bits >= least_near_bits && !far.empty(); --near_bits)
    patches.push_back({near, far, near_bits});
  return patches;
}

/// Widths are few, since each is a kernel.
thin_memory tile_for(const step_problem& problem, std::int64_t columns, std::int64_t depth) {
  const int bytes = itemsize(problem.type);
  const std::int64_t tiles = divide_up(columns, most_sum_bytes / bytes);
  const auto width = static_cast<int>(divide_up(columns, tiles));
  const auto whole_depth = static_cast<int>(std::bit_ceil<std::uint64_t>(depth));
  const bool along_depth = problem.of(side_a).front().part == role::depth;
  // From an H100, where more blocks on a multiprocessor gain more than a longer ring does.
  const int stage_bytes = bytes > 4 && width <= 8 ? 128 : 64;
  return {.element_bytes = bytes,
          .columns = width <= 4 ? 4 : 8 * static_cast<int>(divide_up(width, 8)),
          .depth = std::clamp(whole_depth, 4, stage_bytes / bytes),
          .stages = bytes == 4 && !along_depth ? 2 : 3,
          .along_depth = along_depth};
}

bool has_vectors(const thin_arguments& call, const thin_memory& memory) {
  const axis_group& along = memory.along_depth ? call.depth : call.near_rows;
  if (along.axes[0].strides.a != 1 || along.axes[0].length.value % memory.vector() != 0) return false;
  for (const axis_group* group : {&call.near_rows, &call.far_rows, &call.depth, &call.batch}) {
    for (int i = group == &along ? 1 : 0; i < group->count; ++i) {
      if (group->axes[i].strides.a % memory.vector() != 0) return false;
    }
  }
  return true;
}

/// An estimate, fitted to an H100.
double seconds_of(const step_problem& problem, const thin_launch& launch, double bytes) {
  constexpr double block_seconds = 1.5e-9;
  constexpr double steps_to_store = 24;
  const machine& speeds = machine_for(problem);
  const thin_memory& memory = launch.memory;
  const double steps =
      static_cast<double>(launch.arguments.depth.size) * product_weight(problem.type) + steps_to_store;
  const double loading = launch.has_vectors || memory.element_bytes > 4 ? 3 : 20;
  const double products = thin_arguments::tile_rows * steps * (1.2 * memory.columns + loading);
  const auto blocks = static_cast<double>(launch.blocks);
  const double summing = blocks * (block_seconds + products / speeds.products_per_second);
  const double moving = bytes / speeds.bytes_per_second;
  return speeds.launch_seconds +
         (std::max(moving, summing) + 0.1 * std::min(moving, summing)) * std::max(1.0, full_grid / blocks);
}

/// False if it has too many axes or tiles.
bool set_rows(thin_launch& launch, const row_patch& patch) {
  thin_arguments& call = launch.arguments;
  if (!fill(call.near_rows, patch.near) || !fill(call.far_rows, patch.far)) return false;
  call.near_bits = patch.near_bits;
  call.near_tiles = divisor::of(divide_up(call.near_rows.size, 1 << call.near_bits));
  call.far_tiles = divisor::of(divide_up(call.far_rows.size, thin_arguments::tile_rows >> call.near_bits));
  launch.has_vectors = has_vectors(call, launch.memory);
  launch.blocks = call.batch.size * call.far_tiles.value * call.near_tiles.value * call.column_tiles.value;
  return launch.blocks <= INT32_MAX;
}

std::optional<thin_launch> arrange(const step_problem& problem) {
  const axis_list depth = in_order_of(side_a, problem.with(role::depth));
  const axis_list columns = in_order_of(side_c, problem.with(role::column));
  const axis_list rows = problem.with(role::row);
  thin_launch launch{};
  thin_arguments& call = launch.arguments;
  if (rows.empty() || size_of(depth) > most_depth || !fill(call.depth, depth) ||
      !fill(call.columns, columns) || !fill(call.batch, in_order_of(side_a, problem.with(role::batch)))) {
    return std::nullopt;
  }
  launch.type = problem.type;
  launch.memory = tile_for(problem, call.columns.size, call.depth.size);
  call.column_tiles = divisor::of(divide_up(call.columns.size, launch.memory.columns));
  call.stores_by_rows = problem.of(side_c).front().part != role::column;

  std::optional<thin_launch> best;
  const int element_bytes = launch.memory.element_bytes;
  for (const row_patch& patch : patches_of(rows)) {
    if (!set_rows(launch, patch)) continue;
    const tile_part near{patch.near, std::exp2(patch.near_bits)};
    const tile_part far{patch.far, thin_arguments::tile_rows / near.extent};
    const auto traffic = [&](side tensor, const tile_part& other) {
      return problem.bytes_of(tensor) * slowdown(element_bytes * run_length(tensor, {other, near, far}));
    };
    launch.seconds = seconds_of(problem, launch,
                                traffic(side_a, {depth, long_run_bytes / element_bytes}) +
                                    traffic(side_c, {columns, static_cast<double>(launch.memory.columns)}));
    if (!best || launch.seconds < best->seconds) best = launch;
  }
  return best;
}

std::optional<thin_launch> launch_for(const step_problem& problem) {
  const double largest =
      std::max({problem.bytes_of(side_a), problem.bytes_of(side_b), problem.bytes_of(side_c)});
  if (itemsize(problem.type) < 4 || largest < least_elements * itemsize(problem.type)) return std::nullopt;
  if (problem.bytes_of(side_a) >= problem.bytes_of(side_b)) return arrange(problem);
  std::optional<thin_launch> launch = arrange(swap_operands(problem));
  if (launch) launch->swapped = true;
  return launch;
}

/// Sees through a pending conj() if what lies beneath has the strides that the launch was prepared for.
class direct_source {
 public:
  explicit direct_source(const array& x) : x_(x), beneath_(x) {}

  bool conjugated() const { return beneath_.conjugated() && beneath_.values().strides() == x_.strides(); }
  const array& values() const { return conjugated() ? beneath_.values() : x_; }

 private:
  const array& x_;
  conjugate_source beneath_;
};

const char* kernel_type(dtype type) {
  if (is_integer(type)) return itemsize(type) == 4 ? "u32" : "u64";
  if (is_complex(type)) return type == complex64 ? "c64" : "c128";
  return type == float32 ? "f32" : "f64";
}

}  // namespace

double thin_seconds(const thin_launch& launch) { return launch.seconds; }

std::shared_ptr<const thin_launch> prepare_thin(const step_problem& problem) {
  const std::optional<thin_launch> launch = launch_for(problem);
  return launch ? std::make_shared<thin_launch>(*launch) : nullptr;
}

std::string thin_source(const thin_launch& launch, bool aligned, bool conjugates_one) {
  const thin_memory& memory = launch.memory;
  return entry_point("tensor/kernel/thin.cuh",
                     fmt::format("tensor::thin_product<{}, {}, {}, {}, {}, {}, {}>", kernel_type(launch.type),
                                 memory.columns, memory.depth, memory.stages, memory.along_depth,
                                 aligned && launch.has_vectors ? memory.vector() : 1, conjugates_one));
}

void run_thin(const thin_launch& launch, const array& a, const array& b, const array& c, const operand& alpha,
              const operand& beta) {
  step call("einsum by the direct kernel", c.device());
  thin_arguments arguments = launch.arguments;
  arguments.c = call.write<void>(c);
  const direct_source large(launch.swapped ? b : a);
  const direct_source thin(launch.swapped ? a : b);
  arguments.a = call.read<void>(large.values());
  arguments.b = call.read<void>(thin.values());
  arguments.conjugates_sums = large.conjugated();

  queue& stream = current_queue(c.device());
  const operand scale = coefficient_apart_from(c, alpha, launch.type);
  const operand old_scale = coefficient_apart_from(c, beta, launch.type);
  arguments.alpha = kernel_number("einsum", scale, launch.type, stream);
  arguments.beta = kernel_number("einsum", old_scale, launch.type, stream);

  const thin_memory& memory = launch.memory;
  const auto stages = std::min<std::int64_t>(memory.stages, divide_up(arguments.depth.size, memory.depth));
  const bool aligned = reinterpret_cast<std::uintptr_t>(arguments.a) % 16 == 0;
  call.launch(thin_source(launch, aligned, large.conjugated() != thin.conjugated()),
              {launch.blocks, 1, thin_arguments::threads, memory.bytes(static_cast<int>(stages))},
              &arguments);
}

}  // namespace ingot::detail::tensor
