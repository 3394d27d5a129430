#pragma once

#include "ingot/creation.hpp"
#include "ingot/reduction.hpp"
#include "sparse/kernel/product_rows.hpp"
#include "sparse/product/cpu_kernels.hpp"
#include "sparse/product/plan.hpp"
#include "sparse/product/types.hpp"

// A product with a vector, fused with whatever is done with each element of it. That is a "finish": a struct
// like the body of a step, in a file of a `kernel` folder that includes sparse/kernel/product_rows.hpp.
// kernel/product_residual.hpp has one:
//
//   const auto plan = prepared_plan(a);
//   step call("residual", a.where());
//   array square = multiply_rows<f32>(call, *plan, call.read<f64>(x),
//                                     residual<f64>{call.read<f64>(b), call.write<f64>(r)});
//
// finish(row, sum) is called once for each row, and must not write x. It returns nothing, or a number of one
// of the four types. Those are added up in an order that only the plan and the device decide.
namespace ingot::detail::sparse {
namespace row_tasks {

/// How many tiles are worth waking other threads for.
inline constexpr std::int64_t tile_grain = 8;

template <class Kernel>
void run(step& call, const Kernel& work, std::int64_t tasks, std::int64_t grain) {
  if (tasks == 0) return;
  if (call.on_gpu()) return call.launch(work, tasks);
  call.for_each_on_cpu(tasks, work, grain);
}

template <int Run = kernel::spmv::longest_run, class V, class X, class Finish>
void launch_slices(step& call, const kernel::spmv::slice_product<V, X, Finish>& work, std::int64_t tasks) {
  if constexpr (Run > 1) {
    if (work.a.run < Run) return launch_slices<Run - 1>(call, work, tasks);
  }
  call.launch(kernel::spmv::slice_product<V, X, Finish, Run>{work.a, work.x, work.finish}, tasks);
}

template <class V, class X, class Finish>
void run_slices(step& call, const kernel::spmv::slice_product<V, X, Finish>& work, std::int64_t tasks,
                std::int64_t entries) {
  using kernel::spmv::block_size;
  if (call.on_gpu()) return launch_slices(call, work, tasks);
  const auto sum_slices = cpu_products(element_type<V>, element_type<X>).sum_slices;
  const auto body = [work, sum_slices](std::int64_t task) {
    const std::int64_t first = task * block_size;
    const std::int64_t end = std::min(first + block_size, work.a.rows);
    alignas(64) X sums[block_size];
    sum_slices(&work.a, work.x, first, end, sums);
    auto done = work.finish;
    if (work.a.row_offsets == nullptr) {
      for (std::int64_t row = first; row < end; ++row) done(row, sums[row - first]);
    } else {
      for (std::int64_t row = first; row < end; ++row) {
        if (work.a.has_row(row)) done(row, sums[row - first]);
      }
    }
    done.close(task);
  };
  call.for_each_on_cpu(tasks, body, 1 + default_grain * tasks / entries);
}

}  // namespace row_tasks

/// Calls finish(row, (a x)[row]) for each row of a matrix of V. x is contiguous, and V promotes to its type.
/// Returns the sum of what the finish returns, of rank 0, or a handle to nothing.
template <class V, class X, class Finish>
array multiply_rows(step& call, const product_plan& a, const X* x, const Finish& finish) {
  using namespace kernel::spmv;
  using ending = finisher<X, Finish>;
  const device where = a.values.device();
  const std::int64_t slice_tasks = a.slices ? divide_up(a.places->rows, block_size) : 0;
  const std::int64_t tile_tasks = a.slices ? a.slices->long_tiles.size() : a.tiles();
  const std::int64_t join_tasks = a.may_have_long_rows ? divide_up(a.tiles(), tiles_of_join) : 0;

  array totals;
  typename ending::total_type* first_total = nullptr;
  if constexpr (ending::has_total) {
    totals = empty({slice_tasks + tile_tasks + join_tasks}, element_type<typename ending::total_type>, where);
    first_total = call.write<typename ending::total_type>(totals);
  }
  const auto after = [&](std::int64_t tasks) {
    return ending{finish, first_total + (ending::has_total ? tasks : 0)};
  };

  if (slice_tasks > 0) {
    row_tasks::run_slices(call, slice_product<V, X, Finish>{a.sliced<V>(call), x, after(0)}, slice_tasks,
                          a.sliced_values.size());
  }
  if (tile_tasks > 0) {
    with_index(*a.places, [&]<class I>(I) {
      const tiled_rows<I> rows = a.tiled<I>(call);
      X* const pieces =
          join_tasks > 0 ? call.write<X>(empty({a.tiles(), 2}, element_type<X>, where)) : nullptr;
      const auto* long_tiles = a.slices ? call.read<kernel::i64>(a.slices->long_tiles) : nullptr;
      row_tasks::run(call,
                     tile_product<I, V, X, Finish>{rows, call.read<V>(a.values), x, long_tiles, pieces,
                                                   after(slice_tasks)},
                     tile_tasks, row_tasks::tile_grain);
      row_tasks::run(call, join_pieces<I, X, Finish>{rows, pieces, after(slice_tasks + tile_tasks)},
                     join_tasks, 256);
    });
  }
  return ending::has_total ? sum(totals) : array();
}

}  // namespace ingot::detail::sparse
