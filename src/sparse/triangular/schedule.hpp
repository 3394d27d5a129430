#pragma once

#include <memory>
#include <vector>

#include "ingot/creation.hpp"
#include "parallel/step.hpp"
#include "sparse/csr.hpp"

#include "sparse/kernel/triangular_levels.hpp"

namespace ingot::detail::sparse {

/// How much of a sweep can be done at once.
struct sweep_shape {
  std::int64_t rows;
  std::int64_t entries;
  /// How many levels there are, or 1 if that is not known.
  std::int64_t levels = 1;
  /// For the CPU: where each level ends. Empty if one thread takes all the rows in turn.
  std::vector<std::int64_t> level_ends{};
};

/// An order for the rows of one triangle of a square pattern, in which each comes after those that it needs.
struct triangle_schedule {
  sweep_shape shape;
  array middles;
  /// See scheduled_rows. entry_at is where each entry is in the pattern.
  array row_at;
  array offsets;
  array needs;
  array entry_at;

  template <class I>
  kernel::trisolve::scheduled_rows<I> view(step& call) const {
    return {call.read<I>(row_at), call.read<I>(offsets), call.read<I>(needs)};
  }
};

/// Made once, which waits for the device, and kept on the pattern. It has at least one row.
INGOT_API std::shared_ptr<const triangle_schedule> schedule_of(const pattern& a, bool upper);

template <class I>
kernel::trisolve::square_pattern<I> square_view(const pattern& a, const array& middles, step& call) {
  return {call.read<I>(a.offsets), call.read<I>(a.columns), call.read<I>(middles), a.rows};
}

/// A vector into which a sweep may post.
array blank_results(std::int64_t count, dtype type, device where);

std::int64_t sweep_blocks(const sweep_shape& shape, std::int64_t width, int threads, device gpu);
/// Calls body(context, first, end) on ranges of positions, level by level.
void sweep_levels(const sweep_shape& shape, std::int64_t width,
                  void (*body)(const void* context, std::int64_t first, std::int64_t end),
                  const void* context);

/// Launches a sweep's own kernel, with batches about as long as the mean row.
template <int Batch = 8>
struct launch_in_batches {
  template <class Task>
  void operator()(step& call, const kernel::trisolve::sweep<Task>& work, const sweep_shape& shape,
                  device gpu) const {
    if constexpr (Batch > 1) {
      if (2 * shape.entries <= Batch * shape.rows)
        return launch_in_batches<Batch / 2>()(call, work, shape, gpu);
    }
    using batched = kernel::trisolve::sweep<Task, Batch>;
    call.launch(batched{work.task, work.positions, work.width, work.results, work.taken},
                sweep_blocks(shape, work.width, batched::threads, gpu));
  }
};

/// Runs a task of kernel/triangular_sweep.hpp, and returns its results, which have this type, by item.
template <class Task, class Launch = launch_in_batches<>>
array run_sweep(step& call, const Task& task, const sweep_shape& shape, std::int64_t width, dtype type,
                device where, Launch launch = {}) {
  using plain = kernel::trisolve::sweep<Task>;
  // The counter comes first, in as many bytes as keep any result aligned.
  const std::int64_t skipped = 16 / itemsize(type);
  const array memory = blank_results(skipped + shape.rows * width, type, where);
  void* const first = call.write<void>(memory);
  const plain work{task, shape.rows, width, static_cast<typename Task::result*>(first) + skipped,
                   static_cast<unsigned long long*>(first)};
  if (call.on_gpu()) {
    launch(call, work, shape, where);
  } else {
    const auto body = [](const void* context, std::int64_t from, std::int64_t end) {
      (*static_cast<const plain*>(context))(from, end);
    };
    call.on_cpu([&] { sweep_levels(shape, width, body, &work); });
  }
  return memory(slice(skipped, memory.size()));
}

}  // namespace ingot::detail::sparse
