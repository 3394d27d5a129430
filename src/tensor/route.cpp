#include "tensor/route.hpp"

namespace ingot::detail::tensor {
namespace {

/// When memory is the goal, a copy must save this many times its own time.
constexpr double copy_aversion = 16;

route fused_route(const step_problem& problem) {
  if (problem.axes.size() > max_rank) return {};
  const machine& speeds = machine_for(problem);
  const double volume = size_of(problem.axes);
  double bytes = problem.bytes_of(side_c);
  for (const side tensor : {side_a, side_b}) {
    const double own = problem.bytes_of(tensor);
    bytes += own > speeds.cache_bytes ? volume * itemsize(problem.type) : own;
  }
  // Each sum takes as long to finish as a dozen products.
  const double products = volume * product_weight(problem.type) + 12 * size_of(problem.of(side_c));
  return {.seconds = speeds.launch_seconds + bytes / speeds.bytes_per_second +
                     products / speeds.fused_products_per_second};
}

route direct_route(step_problem problem) {
  if (!problem.on_gpu) return {};
  route direct{einsum_route::direct, 0};
  for (const side tensor : all_sides) {
    if (problem.stagings[tensor] != staging::required) continue;
    const axis_list axes = problem.of(tensor);
    append_labels(direct.staged[tensor].emplace(), axes);
    direct.seconds += staging_seconds(problem, tensor);
    std::int64_t stride = 1;
    for (const step_axis& axis : axes) {
      std::ranges::find(problem.axes, axis.label, &step_axis::label)->strides[tensor] = stride;
      stride *= axis.length;
    }
  }
  direct.thin = prepare_thin(problem);
  if (!direct.thin) return {};
  direct.seconds += thin_seconds(*direct.thin);
  return direct;
}

}  // namespace

double staging_seconds(const step_problem& problem, side tensor) {
  if (problem.stagings[tensor] == staging::free) return 0;
  const machine& speeds = machine_for(problem);
  const double seconds = speeds.launch_seconds + 2.4 * problem.bytes_of(tensor) / speeds.bytes_per_second;
  return problem.options.minimize == einsum_goal::memory ? copy_aversion * seconds : seconds;
}

bool has_matrices(const step_problem& problem) {
  return problem.has(role::depth) && (problem.has(role::row) || problem.has(role::column));
}

route choose_route(const step_problem& problem) {
  // On the CPU, the loops of a matrix product are quicker over long dot products than fused code is.
  const bool has_dots = !problem.on_gpu && problem.has(role::depth) && !problem.reads_deferred;
  if (!has_matrices(problem) && !has_dots) return fused_route(problem);
  route best = matrix_route(problem);
  const product_method& method = problem.options.method;
  if (method.algorithm != product_algorithm::automatic || method.split_k != 0) return best;
  for (const route& other : {fused_route(problem), direct_route(problem)}) {
    if (other.seconds < best.seconds) best = other;
  }
  return best;
}

}  // namespace ingot::detail::tensor
