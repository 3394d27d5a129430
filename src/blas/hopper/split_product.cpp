#include "blas/hopper/split_product.hpp"

#include "blas/backend.hpp"
#include "blas/cuda/tiled.hpp"
#include "blas/hopper/backend.hpp"
#include "blas/hopper/estimate.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail {
namespace {

namespace hopper = kernel::hopper;

/// Truncation leaves the tensor cores about 0.6 of the last place in error, however short the sum. cuBLAS has
/// less on widely scaled data where k is short, or where c is so small that it shares k among a block's
/// threads.
bool may_be_as_accurate_as_library(const product_call& call) {
  return call.k >= 256 && std::min(call.m, call.n) >= 128 &&
         (call.items() * call.m * call.n >= 900 * 900 || call.k >= 2048);
}

/// The length of cuBLAS's sums, in real numbers. It cuts k into parts to even out its load, which also
/// lessens its error.
double library_depth(product_call call) {
  const double depth = static_cast<double>(call.k) * (is_complex(call.input) ? 2 : 1);
  call = along_rows_of_c(call);
  const auto make_readable = [](kernel::blas::matrices& x, std::int64_t rows, std::int64_t columns) {
    x.conjugated = false;
    if (!library_layout(x, rows, columns)) x = {nullptr, columns, 1, {0, rows * columns}, false};
  };
  make_readable(call.a, call.m, call.k);
  make_readable(call.b, call.k, call.n);
  make_readable(call.c, call.m, call.n);
  call.finish = {};
  return depth / blas_on(call.stream->where).inner_parts(call);
}

/// The largest magnitude in each row of the call's a, which lies in `values`.
array row_peaks(const product_call& call, const array& values) {
  return max(abs(view_of_a(call, values)), {.axis = -1});
}

void run(hopper_backend& kernels, const product_call& call, const array& a, const array& b,
         const split_plan& plan) {
  queue& stream = *call.stream;
  const int reals = is_complex(call.input) ? 2 : 1;
  hopper::split_product work{};
  static_cast<kernel::blas::product&>(work) = call;
  work.is_complex = reals == 2;
  work.terms = plan.terms;
  work.panels = plan.panels;
  work.carries = plan.carries;
  work.row_tiles = static_cast<int>(divide_up(call.m, hopper::tile_rows));
  work.column_tiles =
      static_cast<int>(divide_up(call.n * reals, std::int64_t{hopper::panel_columns} * plan.panels));
  work.stages = static_cast<int>(divide_up(call.k * reals, hopper::stage_depth));

  array a_peaks;
  array b_peaks;
  if (plan.terms == 2) {
    a_peaks = row_peaks(call, a);
    b_peaks = row_peaks(transposed(call), b);
    work.row_peaks = rows_by_item(a_peaks, address_for_read(a_peaks, stream));
    work.column_peaks = rows_by_item(b_peaks, address_for_read(b_peaks, stream));
  }
  const std::int64_t item_bytes =
      std::int64_t{work.column_tiles} * work.stages * plan.panels * plan.terms * hopper::term_bytes;
  const array packed = empty({call.distinct_along(call.b, 0), call.distinct_along(call.b, 1), item_bytes},
                             uint8, stream.where);
  const array marks =
      empty({call.items(), divide_up(call.m, hopper::cell_rows), divide_up(call.n, hopper::cell_columns)},
            uint8, stream.where);
  work.packed = rows_by_item(packed, address_for_write(packed, stream));
  work.marks = static_cast<std::uint8_t*>(address_for_write(marks, stream));

  report_product(call, plan.terms == 3 ? "three bfloat16 terms" : "two float16 terms");
  kernels.multiply(stream, work, usable_multiprocessors(stream.where));
  // Infinities, NaNs and huge sums do not survive splitting, so the plain cores do their cells again.
  multiply_tiled(call, work.marks);
}

}  // namespace

bool try_split_product(const product& work, const product_call& call) {
  const product_method& method = call.method;
  const device gpu = call.stream->where;
  if (real_type(call.input) != float32 || method.precision == product_precision::tf32) return false;
  const bool forced = method.algorithm == product_algorithm::tensor_cores;
  if (!forced && (method.algorithm == product_algorithm::plain_cores || !may_be_as_accurate_as_library(call)))
    return false;

  // Each b is padded to a whole panel, which for many small ones would take far more memory than they do.
  if (call.items() > 1024 &&
      (std::min(call.m, call.n) < hopper::panel_columns / 2 || call.k < hopper::stage_depth))
    return false;
  const int units = usable_multiprocessors(gpu);
  const double to_beat = library_seconds(call, units);
  if (!forced && to_beat < least_split_seconds) return false;
  hopper_backend* kernels = split_kernels_for(gpu);
  if (kernels == nullptr) return false;
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  const double rival_depth = forced ? work.rival_depth : library_depth(call);
  split_plan plan = quickest_split(call, 3, units, rival_depth);
  if (method.precision == product_precision::two_terms) {
    const split_plan shorter = quickest_split(call, 2, units, unbounded);
    if (forced || shorter.seconds < plan.seconds) plan = shorter;
  }
  if (plan.seconds >= (forced ? unbounded : to_beat)) return false;

  if (plan.parts > 1) {
    product parts = work;
    parts.rival_depth = rival_depth - depth_of_adding_parts;
    parts.method.algorithm = product_algorithm::tensor_cores;
    if (plan.terms == 3) parts.method.precision = product_precision::full;
    multiply_in_parts(parts, plan.parts);
  } else if (plan.transposed) {
    run(*kernels, transposed(call), work.b, work.a, plan);
  } else {
    run(*kernels, call, work.a, work.b, plan);
  }
  return true;
}

}  // namespace ingot::detail
