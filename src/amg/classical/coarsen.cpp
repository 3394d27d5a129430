#include "amg/classical/coarsen.hpp"

#include "amg/kernel/independent_sets.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::amg {

array coarsened(const csr& graph, ingot::sparse::coarsening method, std::int64_t block) {
  using enum ingot::sparse::coarsening;
  using namespace kernel::classical;
  const array start =
      stored_as((sparse::row_lengths(graph.offsets()) == 0).astype(int32) * int{isolated}, int32);
  if (method == ruge_stuben) {
    const array states = with_block_interiors(graph, start, graph.rows(), passes::both);
    return stored_as(where(states == int{undecided}, int{fine}, states), int32);
  }
  array states = method == pmis ? start
                                : with_block_interiors(graph, start, block,
                                                       method == hmis ? passes::first : passes::both);
  (method == falgout ? finish_by_cljp : finish_by_pmis)(graph, states);
  return states;
}

}  // namespace ingot::detail::amg
