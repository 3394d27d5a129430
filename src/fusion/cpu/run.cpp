#include "core/cpu.hpp"
#include "fusion/backend.hpp"
#include "fusion/cpu/contraction.hpp"
#include "fusion/cpu/reduce.hpp"
#include "fusion/cpu/sharing.hpp"
#include "fusion/cpu/single_operation.hpp"

namespace ingot::detail {
namespace {

using namespace host;

void run_map(const job& work, const tiling& tiles, const schedule& plan) {
  share_out(work, tiles.count(false), [&](std::int64_t first, std::int64_t end) {
    interpreter machine(plan);
    for_each_tile(machine, tiles, nullptr, first, end, [&](const tile& at) { machine.store(at); });
  });
}

/// Copies whole rows from one array to another, with no tiles. False, with nothing done, for any other job.
bool try_plain_copy(const job& work) {
  if (work.rank() > 2 || work.reduction || work.results.size() != 1 || work.program.size() != 1 ||
      work.program[0].op != opcode::load) {
    return false;
  }
  const accessor& to = work.accessors[0];
  const accessor& from = work.accessors[work.program[0].arguments[0]];
  const int last = work.rank() - 1;
  const bool is_shared_evenly = !is_worth_threads(work) || work.lengths[0] >= 4 * omp_get_max_threads();
  if (work.crossing_axis(from) || work.lengths[last] < lanes || !is_shared_evenly) return false;
  const std::int64_t size = itemsize(to.type);
  share_out(work, work.lengths[0], [&](std::int64_t first, std::int64_t end) {
    kernels().copy(to.type)(
        to.address + first * to.strides[0] * size, {to.strides[0], to.strides[last]},
        from.address + first * from.strides[0] * size, {from.strides[0], from.strides[last]},
        last == 0 ? tile_shape{1, end - first} : tile_shape{end - first, work.lengths[1]});
  });
  return true;
}

}  // namespace

void run_on_cpu(job& work) {
  if (try_plain_copy(work)) return;
  if (!is_worth_threads(work) && try_single_operation(work)) return;
  // Without the instruction, a fused multiply-add is a slow library call.
  if (work.mode.fast && cpu_instruction_set() != instruction_set::baseline) contract(work);
  const tiling tiles(work);
  const schedule plan(work, tiles);
  if (work.reduction) return run_reduction(work, tiles, plan);
  run_map(work, tiles, plan);
}

}  // namespace ingot::detail
