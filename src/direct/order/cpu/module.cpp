#include <camd.h>
#include <fmt/format.h>
#include <metis.h>

#include "direct/order/backend.hpp"
#include "direct/order/cpu/methods.hpp"

namespace ingot::detail::direct {
namespace {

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
