#include "blas/hopper/estimate.hpp"

#include <algorithm>
#include <limits>

#include "blas/hopper/fused_arguments.hpp"
#include "core/shape.hpp"

namespace ingot::detail {
namespace {

namespace hopper = kernel::hopper;

constexpr double microsecond = 1e-6;
constexpr double bytes_per_second = 2.6e12;
/// The three launches, and filling and draining the pipeline.
constexpr double start_seconds = 5 * microsecond;
/// One product of two terms, for one stage of one panel.
constexpr double term_seconds = 0.175 * microsecond;
constexpr double store_seconds_per_panel = 2 * microsecond;
constexpr double launch_seconds = 3 * microsecond;
constexpr double host_seconds_with_parts = 21 * microsecond;
/// Multiplications and additions on one multiprocessor's plain cores.
constexpr double library_steps_per_second = 1.9e11;

/// A part has at least so many stages.
constexpr std::int64_t min_stages = 4;

double bytes_of(const product_call& call, const kernel::blas::matrices& x, std::int64_t rows,
                std::int64_t columns) {
  return static_cast<double>(call.distinct_items(x) * rows * columns) * itemsize(call.input);
}

double seconds_of(const product_call& call, const split_plan& plan, int multiprocessors) {
  const int reals = is_complex(call.input) ? 2 : 1;
  const std::int64_t tiles = call.items() * divide_up(call.m, hopper::tile_rows) *
                             divide_up(call.n * reals, std::int64_t{hopper::panel_columns} * plan.panels) *
                             plan.parts;
  const std::int64_t stages = divide_up(call.k * reals, hopper::stage_depth * plan.parts);
  const int products = plan.terms * (plan.terms + 1) / 2;
  const double carrying = !plan.carries ? 1 : plan.panels == 1 ? 1.22 : 1.13;
  // A narrow tile splits a twice as often.
  const double stage_seconds = products * term_seconds * (plan.panels == 1 ? 1.14 : 2) * carrying;
  const double computing =
      static_cast<double>(divide_up(tiles, multiprocessors)) *
      (static_cast<double>(stages) * stage_seconds + plan.panels * store_seconds_per_panel);

  const double a = bytes_of(call, call.a, call.m, call.k);
  const double b = bytes_of(call, call.b, call.k, call.n);
  const double c = bytes_of(call, call.c, call.m, call.n);
  const double packed = b * reals * plan.terms / 2;
  double seconds = start_seconds + (b + packed) / bytes_per_second +
                   std::max(computing, (a + packed + c) / bytes_per_second);
  if (plan.terms == 2) seconds += 2 * launch_seconds + (a + b) / bytes_per_second;
  if (plan.parts == 1) return seconds;
  seconds += launch_seconds + static_cast<double>(plan.parts + 1) * c / bytes_per_second;
  // What is left over is a product of its own.
  if (call.k % plan.parts != 0) seconds += 2 * start_seconds + 3 * c / bytes_per_second;
  return std::max(seconds, host_seconds_with_parts);
}

/// The length of a sum on the plain cores that has as much error, on the data that suits the plan least:
/// widely scaled. The squared errors of all roundings add up, and a stage's truncations count as so many
/// more.
double equivalent_depth(const split_plan& plan, std::int64_t depth) {
  const double truncation = 205 + (plan.parts > 1 ? depth_of_adding_parts : 0);
  const double share = !plan.carries ? 0.57 : plan.panels == 1 ? 0 : 0.35;
  return truncation + share * std::max(static_cast<double>(divide_up(depth, plan.parts)) - 190, 0.0);
}

}  // namespace

split_plan quickest_split(const product_call& call, int terms, int multiprocessors, double rival_depth) {
  const std::int64_t depth = call.k * (is_complex(call.input) ? 2 : 1);
  const std::int64_t most_parts =
      call.method.split_k == 0
          ? std::min<std::int64_t>(depth / (min_stages * hopper::stage_depth), multiprocessors)
          : 1;
  split_plan best{terms, false, 2, 1, false, std::numeric_limits<double>::infinity()};
  for (const bool turned : {false, true}) {
    const product_call oriented = turned ? transposed(call) : call;
    for (int panels = 2; panels >= (is_complex(call.input) ? 2 : 1); --panels) {
      for (std::int64_t parts = 1; parts == 1 || parts <= most_parts; parts *= 2) {
        split_plan plan{terms, turned, panels, parts, false, 0};
        plan.carries = equivalent_depth(plan, depth) > rival_depth;
        if (equivalent_depth(plan, depth) > rival_depth) continue;
        plan.seconds = seconds_of(oriented, plan, multiprocessors);
        // Wide stores need c's rows to run through memory.
        if (oriented.c.column_stride != 1) plan.seconds *= 1.02;
        if (plan.seconds < best.seconds) best = plan;
      }
    }
  }
  return best;
}

double library_seconds(const product_call& call, int multiprocessors) {
  const double steps = static_cast<double>(call.items() * call.m * call.n) * static_cast<double>(call.k) *
                       (is_complex(call.input) ? 4 : 1);
  const double bytes = bytes_of(call, call.a, call.m, call.k) + bytes_of(call, call.b, call.k, call.n) +
                       bytes_of(call, call.c, call.m, call.n);
  double computing = steps / (library_steps_per_second * multiprocessors);
  // Small real products leave it short of full speed.
  if (!is_complex(call.input)) computing += std::min(computing / 2, 8 * microsecond);
  return 2 * launch_seconds + std::max(computing, bytes / bytes_per_second);
}

bool fusing_is_quicker(const product_call& call, bool aligned, int multiprocessors) {
  const bool doubles = call.input == float64;
  const bool cheap = call.finish.function <= kernel::blas::activation::relu;
  // float64's GELU and sigmoid need more warps than the kernel has to hide their latency.
  if (doubles && !cheap) return false;
  // For one tile: a stage, the kernel's epilogue, and a second pass. For 16 bits, that pass reads a float32
  // result unless it only bounds values.
  const bool bounds_only = cheap && call.finish.bias.row_stride == 0;
  const double stage = (doubles ? 1.22 : 0.74) * microsecond;
  const double epilogue = (doubles || bounds_only ? 4 : 7.5) * microsecond;
  const double pass = (doubles || !bounds_only ? 12 : 5.8) * microsecond;

  const int columns = hopper::fused_tile_columns(itemsize(call.input));
  const auto stages = static_cast<double>(divide_up(call.k * itemsize(call.input), hopper::run_bytes));
  const auto turns = static_cast<double>(divide_up(
      call.items() * divide_up(call.m, hopper::tile_rows) * divide_up(call.n, columns), multiprocessors));
  const double reading =
      (bytes_of(call, call.a, call.m, call.k) + bytes_of(call, call.b, call.k, call.n)) / bytes_per_second;
  const double copying = aligned ? 0 : 2 * (launch_seconds + reading);
  const double own_stage = stage * (doubles ? 1.03 : 1.01);
  const double fused = copying + std::max(reading, turns * (stages * own_stage + epilogue));

  // cuBLAS has tiles for every shape, but only older instructions for 16-bit rows that are not aligned.
  const double full_turns =
      static_cast<double>(call.items() * call.m * call.n) / (hopper::tile_rows * columns * multiprocessors);
  const double summing = full_turns * stages * stage * (aligned || doubles ? 1 : 3);
  return fused < std::max(reading, summing) + full_turns * pass + 2 * microsecond;
}

}  // namespace ingot::detail
