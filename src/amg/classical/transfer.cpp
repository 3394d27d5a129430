#include "amg/transfer.hpp"

#include "amg/classical/coarsen.hpp"
#include "amg/classical/interpolate.hpp"
#include "amg/classical/truncate.hpp"
#include "amg/kernel/independent_sets.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::amg {
namespace {

using ingot::sparse::interpolation;
using kernel::classical::coarse;
using kernel::classical::fine;

constexpr double default_strength = 0.25;
constexpr int default_max_weights = 4;

/// Coarsens the coarse points again, as a graph in which one depends on another if a path of one or two
/// strong dependences leads there. One that reaches no other stays coarse.
array thinned(const connections& links, const array& is_coarse, ingot::sparse::coarsening method) {
  const array stays_or_steps = eval(links.strong || links.on_diagonal());
  const csr last_step = sparse::filtered(links.a, eval(stays_or_steps && links.at_columns(is_coarse)));
  const csr paths =
      on_coarse_columns(two_steps(links, links.strong && links.at_rows(is_coarse), last_step), is_coarse);

  const array points = flatnonzero(is_coarse);
  const csr among = sparse::stretches(paths, sparse::gathered(paths.offsets(), points),
                                      sparse::gathered(sparse::row_ends(paths.offsets()), points));
  const csr graph = sparse::filtered(among, eval(sparse::entry_rows(*among.places) != among.columns()));
  if (graph.entries() == 0) return is_coarse;
  array result = sparse::copied_as(is_coarse, boolean);
  sparse::scatter(result, points, eval(coarsened(graph, method) != int{fine}));
  return result;
}

/// The few points with far more strong connections than the rest. Their weights would join all the coarse
/// points that they reach, so they stay coarse.
array hubs(const csr& graph) {
  constexpr std::int64_t times_usual = 16;
  return sparse::row_lengths(graph.offsets()).astype(int64) >
         std::max<std::int64_t>(crowded_row, times_usual * graph.entries() / graph.rows());
}

}  // namespace

transfer classical_transfer(const csr& a, const amg_options& options, int level) {
  const connections links(a, options.strength.value_or(default_strength));
  const bool is_aggressive = level < options.aggressive_levels;
  array is_coarse = eval(coarsened(links.graph, options.coarsening) == int{coarse});
  if (is_aggressive) is_coarse = thinned(links, is_coarse, options.coarsening);
  is_coarse = eval(is_coarse || hubs(links.graph));
  const interpolation method =
      is_aggressive ? interpolation::multipass : options.interpolation.value_or(interpolation::extended_i);
  return {truncated(interpolated(links, is_coarse, method), options.truncation.value_or(0),
                    options.max_weights.value_or(default_max_weights)),
          is_coarse};
}

}  // namespace ingot::detail::amg
