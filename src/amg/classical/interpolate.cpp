#include "amg/classical/interpolate.hpp"

#include "amg/classical/truncate.hpp"
#include "amg/kernel/interpolation.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "sparse/spgemm/multiply.hpp"

namespace ingot::detail::amg {
namespace {

using namespace kernel::classical;
using ingot::sparse::interpolation;

/// Weights on the pattern of `from`, by the loop that make_body(call, weighing) gives.
template <class MakeBody>
csr weighed(const connections& links, const csr& from, std::int64_t grain, MakeBody make_body) {
  const array weights = empty_like(from.values);
  const auto run = [&]<class T>(T) {
    step call("interpolation weights", from.where());
    const weighing<T> rows{read_graph(call, links.a),    call.read<T>(links.a.values),
                           call.read<T>(links.diagonal), call.read<bool>(links.is_isolated),
                           read_graph(call, from),       call.write<T>(weights)};
    call.for_each(from.rows(), make_body(call, rows), grain);
  };
  from.type() == float32 ? run(0.0F) : run(0.0);
  return {from.places, weights};
}

/// From the strong neighbours among the `known` points.
csr direct(const connections& links, const array& known, bool separates_signs) {
  return weighed(links, sparse::filtered(links.a, links.nearest(known)), row_grain(links.a),
                 [&]<class T>(step&, const weighing<T>& rows) {
                   return direct_weights<T>{rows, separates_signs};
                 });
}

/// Each pass interpolates directly from the points that have weights by then, and substitutes theirs.
csr multipass(const connections& links, const array& is_coarse) {
  csr p = direct(links, is_coarse, false);
  for (std::int64_t done = 0;;) {
    const array known = eval(sparse::row_lengths(p.offsets()) > 0);
    const auto count = count_nonzero(known || links.is_isolated).item<std::int64_t>();
    if (count == p.rows() || count <= done) return p;
    done = count;
    p = require_narrow(sparse::multiply(direct(links, known, false), truncated(p, 0, crowded_row)));
  }
}

/// Classical, modified classical and extended+i, which spread a strong fine neighbour's entry over coarse
/// points.
csr distributed(const connections& links, const array& is_coarse, interpolation method) {
  const bool is_extended = method == interpolation::extended_i;
  const array in_fine_row = eval(!links.at_rows(is_coarse));
  csr from = sparse::filtered(links.a, links.nearest(is_coarse));
  if (is_extended) from = two_steps(links, where(in_fine_row, links.strong, links.on_diagonal()), from);

  array spreads = in_fine_row && links.at_columns(is_coarse);
  if (method != interpolation::classical) {
    spreads = spreads && (links.a.values < 0) == links.at_rows(eval(links.diagonal > 0));
  }
  const csr b = sparse::filtered(links.a, eval(spreads));
  constexpr int work_per_entry = 16;
  return weighed(links, from, 1 + row_grain(links.a) / work_per_entry,
                 [&]<class T>(step& call, const weighing<T>& rows) {
                   return distributed_weights<T>{rows, call.read<bool>(links.strong), read_graph(call, b),
                                                 call.read<T>(b.values), is_extended};
                 });
}

}  // namespace

csr interpolated(const connections& links, const array& is_coarse, interpolation method) {
  const csr p = method == interpolation::direct      ? direct(links, is_coarse, true)
                : method == interpolation::multipass ? multipass(links, is_coarse)
                                                     : distributed(links, is_coarse, method);
  return on_coarse_columns(p, is_coarse);
}

}  // namespace ingot::detail::amg
