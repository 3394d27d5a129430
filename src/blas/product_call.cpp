#include "blas/product_call.hpp"

#include <array>
#include <limits>

#include "blas/coefficient.hpp"
#include "blas/product.hpp"
#include "core/fail.hpp"
#include "core/static_vector.hpp"
#include "core/trace.hpp"
#include "fusion/evaluate.hpp"

namespace ingot::detail {
namespace {

using kernel::blas::matrices;

/// An axis of the result, with the strides along it of a, b, c and the bias.
struct axis {
  std::int64_t length;
  std::array<std::int64_t, 4> strides;
};

/// The stride along an axis counted from the last, which is 0 where x is broadcast.
std::int64_t stride_from_end(const node* x, int place) {
  if (x == nullptr || place > x->shape.size()) return 0;
  const int at = x->shape.size() - place;
  return x->shape[at] == 1 ? 0 : x->strides[at];
}

/// Makes `inner` run over `outer` too, if one stride of each array can do that.
bool join(axis& inner, const axis& outer) {
  if (inner.length * outer.length > max_blas_length) return false;
  if (inner.length == 1) inner.strides = outer.strides;
  for (std::size_t i = 0; i < inner.strides.size(); ++i) {
    if (outer.strides[i] != inner.strides[i] * inner.length) return false;
  }
  inner.length *= outer.length;
  return true;
}

/// Items that share b are just more rows of a, and those that share a more columns of b. `own` is the operand
/// that runs along `side`. Contiguous arrays keep a layout that BLAS takes.
bool extend(axis& side, int own, const axis& other_side, const axis& items) {
  constexpr int c = 2;
  if (items.strides[own] == 0 || items.strides[1 - own] != 0) return false;
  if (side.length == 1) {
    const bool has_unit_stride =
        other_side.length == 1 || other_side.strides[c] == 1 || items.strides[c] == 1;
    if (!has_unit_stride || std::max(items.strides[own], items.strides[c]) > max_blas_length) return false;
  }
  return join(side, items);
}

/// The bound that changes nothing.
scalar widest_bound(dtype type, bool upper) {
  if (is_floating(type)) return (upper ? 1 : -1) * std::numeric_limits<double>::infinity();
  const std::uint64_t highest =
      ~std::uint64_t{0} >> (64 - 8 * itemsize(type) + (is_signed_integer(type) ? 1 : 0));
  if (upper) return highest;
  return is_signed_integer(type) ? static_cast<std::int64_t>(~highest) : 0;
}

void describe_epilogue(const product& work, product_call& call) {
  const epilogue& finish = work.finish;
  const dtype type = accumulator_type(call.output);
  const auto number = [&](const operand& value) {
    return kernel_number(work.operation, value, type, *call.stream);
  };
  call.finish.alpha = number(finish.alpha);
  call.finish.beta = number(finish.beta);
  call.finish.function = static_cast<kernel::blas::activation>(finish.function);
  call.finish.clips = finish.clips();
  if (!finish.clips()) return;
  call.finish.low = number(finish.min.value_or(widest_bound(type, false)));
  call.finish.high = number(finish.max.value_or(widest_bound(type, true)));
}

}  // namespace

std::optional<product_call> call_of(const product& work) {
  const node& a = node_of(work.a);
  const node& b = node_of(work.b);
  const node& c = node_of(work.c);
  const node* bias = work.finish.bias ? &node_of(*work.finish.bias) : nullptr;
  const auto axis_at = [&](int place) {
    return axis{c.shape[c.shape.size() - place],
                {stride_from_end(&a, place), stride_from_end(&b, place), stride_from_end(&c, place),
                 stride_from_end(bias, place)}};
  };
  axis rows = axis_at(2);
  axis columns = axis_at(1);
  const std::int64_t b_depth_stride = std::exchange(rows.strides[1], 0);
  const std::int64_t a_depth_stride = std::exchange(columns.strides[0], 0);

  static_vector<axis, 2> batch;
  for (int place = 3; place <= c.shape.size(); ++place) {
    const axis next = axis_at(place);
    if (next.length == 1 || extend(rows, 0, columns, next) || extend(columns, 1, rows, next) ||
        std::any_of(batch.begin(), batch.end(), [&](axis& kept) { return join(kept, next); })) {
      continue;
    }
    if (batch.full() || next.length > max_blas_length) return std::nullopt;
    batch.push_back(next);
  }
  while (!batch.full()) batch.push_back({1, {}});

  queue& stream = current_queue(c.where);
  const auto view = [&](int i, const void* first, bool conjugated = false) {
    return matrices{const_cast<void*>(first),
                    rows.strides[i],
                    columns.strides[i],
                    {batch[1].strides[i], batch[0].strides[i]},
                    conjugated};
  };
  product_call call{{.a = view(0, address_for_read(work.a, stream), work.conjugate_a),
                     .b = view(1, address_for_read(work.b, stream), work.conjugate_b),
                     .c = view(2, address_for_write(work.c, stream)),
                     .m = rows.length,
                     .n = columns.length,
                     .k = a.shape.back(),
                     .batch = {batch[1].length, batch[0].length},
                     .finish = {}},
                    work.operation,
                    a.type,
                    c.type,
                    work.method,
                    &stream};
  call.a.column_stride = a_depth_stride;
  call.b.row_stride = b_depth_stride;
  if (bias != nullptr) call.finish.bias = view(3, address_for_read(*work.finish.bias, stream));
  describe_epilogue(work, call);
  return call;
}

product_call transposed(product_call call) {
  std::swap(call.a, call.b);
  std::swap(call.m, call.n);
  for (matrices* each : {&call.a, &call.b, &call.c, &call.finish.bias})
    std::swap(each->row_stride, each->column_stride);
  return call;
}

product_call with_longer_batch_axis_inner(product_call call) {
  if (call.batch[0] <= call.batch[1]) return call;
  std::swap(call.batch[0], call.batch[1]);
  for (matrices* x : {&call.a, &call.b, &call.c, &call.finish.bias})
    std::swap(x->batch_strides[0], x->batch_strides[1]);
  return call;
}

bool runs_by_columns(const product_call& call) {
  return call.m > 1 && (call.n == 1 || std::abs(call.c.column_stride) > std::abs(call.c.row_stride));
}

product_call along_rows_of_c(const product_call& call) {
  return runs_by_columns(call) ? transposed(call) : call;
}

void report_product(const product_call& call, std::string_view how) {
  report_launch(call.stream->where, {call.bytes_read(), call.bytes_written()}, [&] {
    return fmt::format("{} of {} x ({}, {}) and ({}, {}) {} by {}", call.operation, call.items(), call.m,
                       call.k, call.k, call.n, call.input, how);
  });
}

}  // namespace ingot::detail
