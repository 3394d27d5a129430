#include "amg/kernel/independent_sets.hpp"

#include "amg/classical/coarsen.hpp"
#include "ingot/creation.hpp"

// Each round makes coarse the undecided points that outrank all their undecided neighbours, where the rank is
// the number of dependants and then a hash. PMIS and CLJP differ in which points that makes fine.
namespace ingot::detail::amg {
namespace {

using namespace kernel::classical;
using kernel::i32;

void select_in_rounds(const csr& graph, const array& states, bool is_cljp) {
  const device where = states.device();
  const array unfinished = zeros({}, int32, where);
  step call(is_cljp ? "CLJP" : "PMIS", where);
  selection points{read_graph(call, graph),
                   call.write<i32>(states),
                   call.write<i32>(zeros({graph.rows()}, int32, where)),
                   call.write<i32>(zeros({graph.rows()}, int32, where)),
                   is_cljp ? call.write<bool>(ones(graph.columns().shape(), boolean, where)) : nullptr,
                   0};
  const auto run = [&](const auto& body) { call.for_each(graph.rows(), body, row_grain(graph)); };
  run(count_dependants{points});
  for (points.round = 1;; ++points.round) {
    if (is_cljp) run(close_dependences{points});
    run(settle_fine{points, call.write<i32>(unfinished)});
    if (unfinished.item<i32>() != points.round) return;
    run(contest{points});
    run(promote_unbeaten{points});
  }
}

}  // namespace

void finish_by_pmis(const csr& graph, const array& states) { select_in_rounds(graph, states, false); }

void finish_by_cljp(const csr& graph, const array& states) { select_in_rounds(graph, states, true); }

}  // namespace ingot::detail::amg
