#include "blas/cpu/loop_plan.hpp"

#include <bit>
#include <limits>

#include "blas/epilogue.hpp"
#include "core/cpu.hpp"
#include "core/shape.hpp"

namespace ingot::detail::host {
namespace {

using kernel::i64;

/// What the first level of cache holds with room to spare.
constexpr i64 cache_bytes = 24 << 10;
/// A task's lengths in a large product. Its sums and its block of a then fit the second level.
constexpr i64 task_rows = 192;
constexpr i64 task_row_bytes = 1024;
constexpr i64 task_depth = 192;
/// float32 holds a sum of so many products of int8 exactly.
constexpr i64 dot_depth = 1024;
/// With no more rows than this, reading b is the work, so it is read a few long rows at a time.
constexpr i64 few_rows = 8;
/// Tasks shrink until there are so many, or they are no longer worth a thread.
constexpr i64 enough_tasks = 64;
constexpr double cycles_for_a_thread = 8000;

product_kernels kernels_for(dtype type) { return INGOT_FOR_THIS_CPU(host, find_product)(type); }

dtype kernel_type(const product_call& call) {
  if (call.input == int8 && call.output == int32) return float32;
  return itemsize(call.input) == 1 ? int16 : accumulator_type(call.input);
}

/// The product as it is or transposed, by rows or by dots, and about how many instructions an item takes so.
struct form {
  bool transposed;
  bool dots;
  double cost;
};

form cheapest_form(const product_call& call, const product_kernels& kernels) {
  constexpr double strided_copy = 3;
  constexpr double folding = 6;
  const auto k = static_cast<double>(call.k);
  const bool a_along_k = call.a.column_stride == 1;
  const bool b_along_k = call.b.row_stride == 1;
  const i64 dot_steps = 2 * (call.k / kernels.dot_lanes + call.k % kernels.dot_lanes);
  form best{false, false, std::numeric_limits<double>::infinity()};
  for (const bool turn : {false, true}) {
    const auto consider = [&](bool dots, double cost) {
      if (cost < best.cost) best = {turn, dots, cost};
    };
    const i64 columns = turn ? call.m : call.n;
    const auto m = static_cast<double>(turn ? call.n : call.m);
    const auto n = static_cast<double>(columns);
    const i64 rest = columns % (i64{2} * kernels.row_lanes);
    const i64 vectors =
        (columns - rest) / kernels.row_lanes + std::min(std::popcount(static_cast<unsigned>(rest)), 2);
    const auto copies = [&](i64 stride, double rows) {
      return stride == 1 || columns == 1 ? 0 : strided_copy * rows * n;
    };
    // One row has no use twice for a vector of b, and too few sums to hide their latency.
    consider(false, std::max(m, 2.0) * k * static_cast<double>(vectors) +
                        copies(turn ? call.a.row_stride : call.b.column_stride, k) +
                        copies(turn ? call.c.row_stride : call.c.column_stride, m));
    if (kernels.by_dots != nullptr && (turn ? b_along_k : a_along_k)) {
      consider(true, (m + 1) * n * (static_cast<double>(dot_steps) + folding) +
                         (a_along_k && b_along_k ? 0 : strided_copy * k * n));
    }
  }
  return best;
}

/// A task takes its items along the inner batch axis, so that should be the longer.
void exchange_batch_axes(product_call& call) {
  std::swap(call.batch[0], call.batch[1]);
  for (kernel::blas::matrices* each : {&call.a, &call.b, &call.c, &call.finish.bias})
    std::swap(each->batch_strides[0], each->batch_strides[1]);
}

double task_cycles(const product_call& call, const loop_plan& plan, const product_kernels& kernels) {
  const auto [items, rows, columns] = plan.task;
  const auto k = static_cast<double>(call.k);
  const double multiplies = static_cast<double>(rows * divide_up(columns, kernels.row_lanes)) * k;
  const double bytes =
      (static_cast<double>(rows + columns) * k + static_cast<double>(rows * columns)) * itemsize(plan.type);
  return static_cast<double>(items) * (multiplies * (is_complex(plan.type) ? 1 : 0.5) + bytes / 16);
}

/// For items that are too large for the first level of cache.
void cut_items(const product_call& call, const product_kernels& kernels, loop_plan& plan) {
  const i64 bytes = itemsize(plan.type);
  const i64 strip = i64{2} * kernels.row_lanes;
  const bool streams_b = !plan.dots && call.m <= few_rows && call.n > strip;
  auto& [items, rows, columns] = plan.task;
  rows = std::min(call.m, plan.dots ? 2 * few_rows : task_rows);
  columns = std::min(call.n, plan.dots ? few_rows : (streams_b ? 4 : 1) * task_row_bytes / bytes);
  plan.depth = std::min(call.k, plan.dots ? dot_depth : streams_b ? 2 * few_rows : task_depth);
  // Thin tasks grow along their long side, so that each is still worth its set-up.
  rows = std::min(call.m, std::max(rows, cache_bytes / bytes / (call.k + columns) / few_rows * few_rows));
  columns = std::min(call.n, std::max(columns, cache_bytes / bytes / (call.k + rows) / strip * strip));
  while (call.items() * divide_up(call.m, rows) * divide_up(call.n, columns) < enough_tasks &&
         task_cycles(call, plan, kernels) > 2 * cycles_for_a_thread) {
    if (rows >= task_rows / 2 && rows * 4 >= columns * bytes / 2) {
      rows = divide_up(rows, 2 * few_rows) * few_rows;
    } else if (columns >= (streams_b ? 8 : 4) * strip) {
      columns = divide_up(columns, 2 * strip) * strip;
    } else {
      break;
    }
  }
  plan.strip = columns;
  if (plan.dots || streams_b) return;
  // A copy pays where it is used often, and its source is spread too far to stay in cache.
  const auto is_spread = [&](const kernel::blas::matrices& x) {
    return std::max(std::abs(x.row_stride), std::abs(x.column_stride)) * bytes >= task_row_bytes / 2;
  };
  plan.gathers_a = plan.gathers_a || (columns > 2 * strip && is_spread(call.a));
  plan.gathers_b = plan.gathers_b || (rows > 4 * few_rows && is_spread(call.b));
  plan.strip = std::min(columns, strip);
}

}  // namespace

loop_plan plan_loops(product_call& call) {
  const dtype type = kernel_type(call);
  const product_kernels kernels = kernels_for(type);
  const form chosen = cheapest_form(call, kernels);
  if (chosen.transposed) call = transposed(call);
  if (call.batch[1] < std::min(call.batch[0], 2 * few_rows)) exchange_batch_axes(call);

  const bool converts = !same_storage(call.input, type);
  const bool b_is_strided = chosen.dots ? call.b.row_stride != 1 : call.b.column_stride != 1 && call.n > 1;
  loop_plan plan{.type = type,
                 .multiply = chosen.dots ? kernels.by_dots : kernels.by_rows,
                 .dots = chosen.dots,
                 .task = {1, call.m, call.n},
                 .depth = call.k,
                 .strip = call.n,
                 .gathers_a = converts,
                 .gathers_b = converts || b_is_strided,
                 .grain = 1};
  const double item_bytes =
      (static_cast<double>((call.m + call.n) * call.k) + static_cast<double>(call.m * call.n)) *
      itemsize(type);
  if (item_bytes > cache_bytes || call.k > dot_depth) {
    cut_items(call, kernels, plan);
  } else {
    plan.task.items = std::min(call.batch[1], static_cast<i64>(cache_bytes / item_bytes));
  }
  plan.grain += static_cast<i64>(2 * cycles_for_a_thread / task_cycles(call, plan, kernels));
  return plan;
}

}  // namespace ingot::detail::host
