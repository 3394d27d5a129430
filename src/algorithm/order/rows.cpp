#include "algorithm/order/rows.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::order {
namespace {

std::uint64_t infinity_bits(dtype type) {
  switch (type) {
    case float16: return 0x7c00;
    case bfloat16: return 0x7f80;
    case float32: return 0x7f800000;
    case float64: return 0x7ff0000000000000;
    default: return 0;
  }
}

key_rule rule_for(dtype type, bool descending) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * itemsize(type) - 1);
  if (is_floating(type)) return {descending ? sign : 0, infinity_bits(type)};
  const std::uint64_t flip = is_signed_integer(type) ? sign : 0;
  return {descending ? ~flip : flip, 0};
}

array contiguous(const array& x) { return x.is_contiguous() ? x : x.copy(); }

}  // namespace

order_backend& backend_for(device where) {
  return where.is_gpu() ? gpu_backend() : load<order_backend>(module_id::sort_cpu);
}

void require_ordered(std::string_view operation, const array& x) {
  if (is_complex(x.dtype())) {
    fail<type_error>(operation, "{} values have no order; use their real, imag or abs", x.dtype());
  }
}

int checked_axis(std::string_view operation, const array& x, int axis) {
  require_ordered(operation, x);
  return normalize_axis(operation, axis, x.ndim());
}

array with_axis_last(const array& x, int axis) { return contiguous(moveaxis(x, axis, -1)); }

array with_axis_restored(const array& rows, int axis) { return contiguous(moveaxis(rows, -1, axis)); }

row_set read_rows(const array& rows, bool descending, queue& stream) {
  return {.data = address_for_read(rows, stream),
          .count = rows.size() / rows.shape(-1),
          .length = rows.shape(-1),
          .rule = rule_for(rows.dtype(), descending),
          .width = itemsize(rows.dtype())};
}

void sort_rows(const array& rows, bool descending, const sort_arrays& with) {
  if (rows.size() == 0) return;
  order_backend& backend = backend_for(rows.device());
  queue& stream = current_queue(rows.device());
  const auto written = [&](const array* x) { return x != nullptr ? address_for_write(*x, stream) : nullptr; };
  backend.sort(stream,
               {.rows = read_rows(rows, descending, stream),
                .sorted = written(with.sorted),
                .payload = with.payload != nullptr ? address_for_read(*with.payload, stream) : nullptr,
                .sorted_payload = written(with.sorted_payload),
                .payload_width = with.sorted_payload != nullptr ? itemsize(with.sorted_payload->dtype()) : 0,
                .equal_bytes = with.equal_bytes});
}

}  // namespace ingot::detail::order
