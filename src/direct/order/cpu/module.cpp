#include <camd.h>
#include <fmt/format.h>
#include <metis.h>

#include "direct/order/backend.hpp"
#include "direct/order/cpu/methods.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail::direct {
namespace {

/// Dissection takes four times minimum degree's work, and halves that of factoring. That pays on a large
/// graph if there are cores to share it, or a GPU that needs its tree; and otherwise only if the factors are
/// costly.
void order_automatically(const graph& g, bool needs_tree, elimination_order& order) {
  constexpr vertex large = 10'000;
  constexpr double costly = 20'000;
  order.method = ingot::sparse::ordering::amd;
  if (g.size() < large || (!needs_tree && cpu_threads() <= 4)) {
    if (order_by_degree(g, order.unknowns) < costly * g.size() || g.size() < large) return;
  }
  order.method = ingot::sparse::ordering::dissection;
  order.unknowns = order_by_dissection(g);
}

class host_orders final : public order_backend {
 public:
  std::string describe() const override {
    return fmt::format("CAMD {}.{}.{}, METIS {}.{}.{}", CAMD_MAIN_VERSION, CAMD_SUB_VERSION,
                       CAMD_SUBSUB_VERSION, METIS_VER_MAJOR, METIS_VER_MINOR, METIS_VER_SUBMINOR);
  }

  void complete(std::span<const vertex> offsets, std::span<const vertex> columns, const dims& box,
                int tree_levels, elimination_order& order) override {
    using enum ingot::sparse::ordering;
    const graph g = graph_of(offsets, columns);
    switch (order.method) {
      case automatic: order_automatically(g, tree_levels > 0, order); break;
      case amd: order_by_degree(g, order.unknowns); break;
      case dissection: order.unknowns = order_by_dissection(g); break;
      case metis: order.unknowns = order_by_metis(g); break;
      case geometric: order.unknowns = order_by_planes(g, box); break;
      case rcm: order.unknowns = order_by_band(g); break;
      default: break;
    }
    if (tree_levels > 0) order.tree = fit_to_tree(g, order.unknowns, tree_levels);
  }
};

}  // namespace
}  // namespace ingot::detail::direct

INGOT_DEFINE_MODULE(ingot::detail::direct::host_orders);
