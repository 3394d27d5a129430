#include <algorithm>

#include "direct/order/cpu/methods.hpp"

namespace ingot::detail::direct {

vertices order_by_band(const graph& g) {
  const sweep first = sweep_from(g, 0);
  vertices order;
  order.reserve(g.size());
  std::vector<bool> seen(g.size());
  for (const vertex part_end : std::span(first.parts).subspan(1)) {
    std::size_t next = order.size();
    seen[order.emplace_back(far_end(g, first, part_end))] = true;
    for (; next < order.size(); ++next) {
      const auto known = std::ssize(order);
      for (const vertex other : g.around(order[next])) {
        if (!seen[other]) seen[order.emplace_back(other)] = true;
      }
      std::ranges::sort(order.begin() + known, order.end(), {},
                        [&](vertex v) { return std::pair(g.degree(v), v); });
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace ingot::detail::direct
