#include "blas/kernel/small_triangular.hpp"

#include <bit>
#include <cstring>

#include "blas/coefficient.hpp"
#include "blas/kernel/medium_triangle.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "blas/routine/triangular.hpp"
#include "core/fail.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"

namespace ingot::detail {
namespace {

using kernel::blas::small_triangular;
using kernel::blas::triangular_blocks;

/// Leaves room for several blocks on a multiprocessor.
constexpr int max_shared_bytes = 40 << 10;

void run_on_gpu(step& call, const small_triangular& work, dtype type, int order, bool solve) {
  constexpr int threads = triangular_blocks::threads;
  const unsigned width = std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(work.columns, threads)));
  const bool staged = work.columns == 1 || std::abs(work.b_row_stride) < std::abs(work.b_column_stride);
  const int element_bytes = static_cast<int>(itemsize(type));
  const int column_bytes = staged ? triangular_blocks::column_pitch(order) * element_bytes : 0;
  const int item_bytes =
      triangular_blocks::triangle_bytes(order, element_bytes) + static_cast<int>(width) * column_bytes;
  const triangular_blocks blocks{
      .items = std::min(threads / static_cast<int>(width), max_shared_bytes / item_bytes),
      .width_bits = std::countr_zero(width),
      .blocks_across = divide_up(work.columns, width),
      .staged = staged,
      .work = work};
  call.launch(
      small_triangular_source(type, order, solve),
      {divide_up(work.count, blocks.items) * blocks.blocks_across, 1, threads, blocks.items * item_bytes},
      &blocks);
}

/// Up to `Width` columns of one item, side by side in vector registers.
template <class T, int Width, bool Solve>
void transform_columns(const small_triangular& work, int order, std::int64_t item, std::int64_t first) {
  const kernel::pack<std::int64_t, 2> start = work.items.offsets(item);
  const T* a = static_cast<const T*>(work.a) + start.at[0];
  T* b = static_cast<T*>(work.b) + start.at[1] + first * work.b_column_stride;
  const std::int64_t width = std::min<std::int64_t>(Width, work.columns - first);
  const auto in_b = [&](int i, int w) -> T& { return b[i * work.b_row_stride + w * work.b_column_stride]; };

  kernel::pack<T, Width> rows[kernel::blas::max_small_order(kernel::is_complex<T>)];
  const bool whole_rows = width == Width && work.b_column_stride == 1 && !work.conjugated;
  for (int i = 0; i < order; ++i) {
    if (whole_rows && !work.scales) {
      std::memcpy(&rows[i], &in_b(i, 0), sizeof(rows[i]));
    } else {
      for (int w = 0; w < Width; ++w) rows[i].at[w] = w < width ? work.prepared(in_b(i, w)) : T{};
    }
  }
  kernel::blas::apply_triangle<Solve>(
      order, work.unit_diagonal,
      [&](int i, int j) { return a[i * work.a_row_stride + j * work.a_column_stride]; }, rows);
  for (int i = 0; i < order; ++i) {
    if (whole_rows) {
      std::memcpy(&in_b(i, 0), &rows[i], sizeof(rows[i]));
    } else {
      for (int w = 0; w < width; ++w) in_b(i, w) = work.mirrored(rows[i].at[w]);
    }
  }
}

template <class T, int Width>
void run_on_cpu(const small_triangular& work, int order, bool solve) {
  const auto transform = solve ? transform_columns<T, Width, true> : transform_columns<T, Width, false>;
  const std::int64_t groups = divide_up(work.columns, Width);
  const std::int64_t grain = divide_up(default_grain, std::int64_t{order} * order * Width);
  for_ranges(work.count * groups, grain, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) transform(work, order, i / groups, i % groups * Width);
  });
}

small_triangular kernel_arguments(step& call, const triangular_product& work) {
  // An upper triangle is a lower one, counted from its far corner.
  const array a = work.lower ? work.a : flip(work.a, {-2, -1});
  const array b = work.lower ? work.b : flip(work.b, -2);
  call.read<void>(b);
  return {.a = call.read<void>(a),
          .b = call.write<void>(b),
          .a_row_stride = a.strides()[a.ndim() - 2],
          .a_column_stride = a.strides().back(),
          .b_row_stride = b.strides()[b.ndim() - 2],
          .b_column_stride = b.strides().back(),
          .columns = b.shape(-1),
          .count = matrix_count(b),
          .alpha = kernel_number(work.operation, work.alpha, b.dtype(), current_queue(b.device())),
          .scales = !is_exactly(work.alpha, 1),
          .unit_diagonal = work.unit_diagonal,
          .conjugated = work.conjugated,
          .items = pair_axes(a, b, 2)};
}

}  // namespace

std::string medium_triangle_source(dtype type, int order, int columns_per_warp) {
  const unsigned bands = std::bit_ceil(static_cast<unsigned>(std::max(order - 1, 32) / 32 + 1));
  return entry_point("blas/kernel/medium_triangle.cuh",
                     fmt::format("blas::medium_triangle_kernel<{}, {}, {}>", kernel::source_name(type), bands,
                                 columns_per_warp),
                     2);
}

void solve_medium_triangles(const triangular_product& work) {
  using kernel::blas::medium_triangle;
  const array& b = work.b;
  const auto blocks_across = [&](int width) {
    return divide_up(b.shape(-1), width * medium_triangle::warps);
  };
  // Narrow blocks end sooner, while there is a multiprocessor for each.
  int width = 2;
  const int widest = b.dtype() == complex128 ? 4 : 8;  // more would spill from the registers
  while (width < widest && blocks_across(width) > 1 &&
         matrix_count(b) * blocks_across(width) > multiprocessors(b.device()))
    width *= 2;
  step call("solve with medium triangles", b.device());
  const medium_triangle all{static_cast<int>(b.shape(-2)), blocks_across(width),
                            kernel_arguments(call, work)};
  call.launch(medium_triangle_source(b.dtype(), all.order, width),
              {all.work.count * all.blocks_across, 1, medium_triangle::threads}, &all);
}

std::string small_triangular_source(dtype type, int order, bool solve) {
  return entry_point(
      "blas/kernel/small_triangular.cuh",
      fmt::format("blas::triangular_kernel<{}, {}, {}>", kernel::source_name(type), order, solve));
}

void apply_small_triangles(const triangular_product& work) {
  const dtype type = work.b.dtype();
  const int order = static_cast<int>(work.b.shape(-2));
  step call(work.solve ? "solve with small triangles" : "multiply by small triangles", work.b.device());
  const small_triangular all = kernel_arguments(call, work);
  if (call.on_gpu()) return run_on_gpu(call, all, type, order, work.solve);
  call.on_cpu([&] {
    visit_blas_type(type, [&]<class T>() {
      constexpr int wide = 64 / sizeof(T);
      constexpr int narrow = std::max(wide / 4, 2);
      if (all.columns == 1) return run_on_cpu<T, 1>(all, order, work.solve);
      (all.columns > wide / 2 ? run_on_cpu<T, wide> : run_on_cpu<T, narrow>)(all, order, work.solve);
    });
  });
}

}  // namespace ingot::detail
