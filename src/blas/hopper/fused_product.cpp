#include "blas/hopper/fused_product.hpp"

#include "blas/hopper/backend.hpp"
#include "blas/hopper/estimate.hpp"
#include "blas/hopper/gpu.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot::detail {
namespace {

namespace hopper = kernel::hopper;

hopper::element element_of(dtype type) {
  if (type == float16) return hopper::element::float16;
  if (type == bfloat16) return hopper::element::bfloat16;
  return type == float32 ? hopper::element::float32 : hopper::element::float64;
}

std::int64_t aligned_bytes(std::int64_t count, dtype type) {
  return divide_up(count * itemsize(type), hopper::copy_alignment) * hopper::copy_alignment;
}

/// How the copy engine can read the call's a in place, if it can.
std::optional<hopper::operand_lines> lines_of_a(const product_call& call) {
  const std::optional<blas_layout> layout = blas_layout_of(call.a, call.m, call.k);
  if (!layout) return std::nullopt;
  const std::int64_t pitch = layout->leading * itemsize(call.input);
  const std::int64_t steps = (call.a.batch_strides[0] | call.a.batch_strides[1]) * itemsize(call.input);
  if (steps < 0 ||
      (reinterpret_cast<std::intptr_t>(call.a.first) | pitch | steps) % hopper::copy_alignment != 0)
    return std::nullopt;
  return hopper::operand_lines{!layout->transposed, pitch};
}

/// The call's a as the kernel reads it. If need be, `values` becomes a copy with aligned rows.
std::pair<kernel::blas::matrices, hopper::operand_lines> readable_a(const product_call& call, array& values) {
  if (const auto lines = lines_of_a(call)) return {call.a, *lines};
  const array source = view_of_a(call, values);
  const std::int64_t pitch = aligned_bytes(call.k, call.input);
  dims shape = source.shape();
  shape.back() = pitch / itemsize(call.input);
  values = empty(shape, call.input, source.device());
  values(ellipsis, slice(call.k)) = source;
  return {rows_by_item(values, address_for_read(values, *call.stream)), {true, pitch}};
}

}  // namespace

bool try_fused_product(const product& work, const product_call& given) {
  if (itemsize(given.input) != 2 && given.input != float64) return false;
  const product_call call = along_rows_of_c(given);
  const product_call turned = transposed(call);
  const device gpu = call.stream->where;
  const int units = usable_multiprocessors(gpu);
  if (call.method.algorithm == product_algorithm::plain_cores ||
      (call.method.algorithm == product_algorithm::automatic &&
       !fusing_is_quicker(call, lines_of_a(call) && lines_of_a(turned), units)))
    return false;
  hopper_backend* kernels = split_kernels_for(gpu);
  if (kernels == nullptr) return false;

  hopper::fused_product fused{};
  static_cast<kernel::blas::product&>(fused) = call;
  fused.row_tiles = static_cast<int>(divide_up(call.m, hopper::tile_rows));
  fused.column_tiles = static_cast<int>(divide_up(call.n, hopper::fused_tile_columns(itemsize(call.input))));
  fused.stages = static_cast<int>(divide_up(call.k * itemsize(call.input), hopper::run_bytes));
  if (call.items() * fused.row_tiles * fused.column_tiles > INT32_MAX) return false;
  fused.input = element_of(call.input);
  fused.output = element_of(call.output);
  array a = work.a;
  array b = work.b;
  if (runs_by_columns(given)) std::swap(a, b);
  std::tie(fused.a, fused.a_lines) = readable_a(call, a);
  std::tie(fused.b, fused.b_lines) = readable_a(turned, b);
  std::swap(fused.b.row_stride, fused.b.column_stride);

  report_product(call, "tensor cores, with its epilogue");
  kernels->multiply(*call.stream, fused, units);
  return true;
}

}  // namespace ingot::detail
