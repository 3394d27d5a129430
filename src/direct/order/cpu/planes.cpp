#include <algorithm>

#include "direct/order/cpu/methods.hpp"

namespace ingot::detail::direct {
namespace {

struct span_of_axis {
  vertex first;
  vertex length;
  vertex stride;
  /// How far the stencil reaches along it, which is how thick a separating plane must be.
  vertex reach = 0;
};
using block = std::vector<span_of_axis>;

void list_points(std::span<const span_of_axis> axes, vertex origin, vertices& order) {
  if (axes.empty()) return order.push_back(origin);
  for (vertex i = 0; i < axes[0].length; ++i) {
    list_points(axes.subspan(1), origin + (axes[0].first + i) * axes[0].stride, order);
  }
}

void divide(block& axes, vertices& order) {
  // The plane across this axis has the fewest points.
  const auto across = std::ranges::max_element(axes, {}, [](const span_of_axis& axis) {
    return axis.length < axis.reach + 2 ? 0 : axis.length / (axis.reach + 1e-9);
  });
  const span_of_axis whole = *across;
  if (whole.length < whole.reach + 2) return list_points(axes, 0, order);
  const vertex below = (whole.length - whole.reach) / 2;
  const auto narrow = [&](vertex skipped, vertex length) {
    across->first = whole.first + skipped;
    across->length = length;
  };
  narrow(0, below);
  divide(axes, order);
  narrow(below + whole.reach, whole.length - below - whole.reach);
  divide(axes, order);
  narrow(below, whole.reach);
  list_points(axes, 0, order);
  *across = whole;
}

}  // namespace

vertices order_by_planes(const graph& g, const dims& box) {
  block axes;
  vertex stride = g.size();
  for (const std::int64_t extent : box) {
    const auto length = static_cast<vertex>(extent);
    stride /= length;
    vertex reach = 0;
#pragma omp parallel for reduction(max : reach) if (g.size() > 1 << 14)
    for (vertex v = 0; v < g.size(); ++v) {
      for (const vertex other : g.around(v)) {
        const vertex apart = std::abs(v / stride % length - other / stride % length);
        // A periodic boundary joins the two ends, and is no sign of a wide stencil.
        reach = std::max(reach, std::min(apart, length - apart));
      }
    }
    axes.push_back({0, length, stride, reach});
  }
  vertices order;
  order.reserve(g.size());
  divide(axes, order);
  return order;
}

}  // namespace ingot::detail::direct
