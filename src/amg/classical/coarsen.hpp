#pragma once

#include "amg/classical/graph.hpp"
#include "ingot/sparse/amg.hpp"

// Row i of a graph holds the points that i depends on strongly. States are int32 vectors of point_state.
namespace ingot::detail::amg {

/// The sequential passes of HMIS and Falgout work on so many consecutive points at a time.
inline constexpr std::int64_t sequential_block = 1 << 17;

/// The state of each point, with none undecided.
INGOT_API array coarsened(const csr& graph, ingot::sparse::coarsening method,
                          std::int64_t block = sequential_block);

/// These decide the undecided points, in place.
void finish_by_pmis(const csr& graph, const array& states);
void finish_by_cljp(const csr& graph, const array& states);

enum class passes : bool { first, both };

/// Ruge and Stuben's passes over each block by itself, on the host. The points that they make coarse stay so,
/// unless they depend on another block. The others are left as they were.
array with_block_interiors(const csr& graph, const array& states, std::int64_t block, passes which);

}  // namespace ingot::detail::amg
