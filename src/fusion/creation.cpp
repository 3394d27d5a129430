#include "ingot/creation.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/exact.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;

namespace {

array fill(std::string_view operation, const dims& shape, const scalar& value, dtype type, device where) {
  const constant element = encode(operation, value, type);
  return make_generator(operation, opcode::convert, shape, type, where, {&element, 1});
}

array integer_range(const scalar& start, const scalar& stop, const scalar& step, dtype type, device where) {
  const int128 stride = exact(step);
  const int128 count =
      std::max<int128>((exact(stop) - exact(start) + stride + (stride > 0 ? -1 : 1)) / stride, 0);
  const auto length = static_cast<std::int64_t>(std::min<int128>(count, INT64_MAX));
  if (count > 0 && is_integer(type)) {
    encode("arange", start, type);
    encode("arange", from_exact(exact(start) + (count - 1) * stride), type);
  }
  array values = positions("arange", {length}, where);
  if (stride != 1) values = std::move(values) * step.integer();
  if (start.integer() != 0) values = std::move(values) + start.integer();
  if (start.type() == uint64 || stop.type() == uint64) values = std::move(values).astype(uint64);
  return values.dtype() == type ? values : std::move(values).astype(type);
}

}  // namespace

array zeros(const dims& shape, dtype type, device where) { return fill("zeros", shape, 0, type, where); }
array ones(const dims& shape, dtype type, device where) { return fill("ones", shape, 1, type, where); }

array full(const dims& shape, scalar value, std::optional<dtype> type, device where) {
  return fill("full", shape, value, type.value_or(value.type()), where);
}

array empty_like(const array& x, std::optional<dtype> type) {
  return empty(x.shape(), type.value_or(x.dtype()), x.device());
}

array zeros_like(const array& x, std::optional<dtype> type) {
  return zeros(x.shape(), type.value_or(x.dtype()), x.device());
}

array ones_like(const array& x, std::optional<dtype> type) {
  return ones(x.shape(), type.value_or(x.dtype()), x.device());
}

array full_like(const array& x, scalar value, std::optional<dtype> type) {
  return full(x.shape(), value, type.value_or(x.dtype()), x.device());
}

array arange(scalar stop, std::optional<dtype> type, device where) { return arange(0, stop, 1, type, where); }

array arange(scalar start, scalar stop, dtype type, device where) {
  return arange(start, stop, 1, type, where);
}

array arange(scalar start, scalar stop, scalar step, std::optional<dtype> type, device where) {
  const dtype widest = std::max({start.type(), stop.type(), step.type(), int64});
  if (is_complex(widest)) fail<type_error>("arange", "the bounds and the step must be real");
  if (step.real() == 0) fail<value_error>("arange", "the step is 0");
  if (is_integer(widest)) return integer_range(start, stop, step, type.value_or(widest), where);

  if (!std::isfinite(start.real()) || !std::isfinite(stop.real()) || !std::isfinite(step.real())) {
    fail<value_error>("arange", "the bounds and the step must be finite");
  }
  const double count = std::clamp(std::ceil((stop.real() - start.real()) / step.real()), 0.0, 0x1p62);
  array values = positions("arange", {static_cast<std::int64_t>(count)}, where) * step.real() + start.real();
  return type && type != float64 ? std::move(values).astype(*type) : values;
}

array linspace(double start, double stop, std::int64_t count, const linspace_options& options) {
  const array position = positions("linspace", {count}, options.device);
  const auto intervals = static_cast<double>(std::max<std::int64_t>(options.endpoint ? count - 1 : count, 1));
  // Between opposite ends of the range the span itself overflows, so work at half scale there.
  const double scale = std::isfinite(stop - start) ? 1 : 2;
  array values = position * ((stop / scale - start / scale) / intervals) + start / scale;
  if (scale != 1) values = std::move(values) * scale;
  if (options.endpoint && count > 1) values = where(position == count - 1, stop, std::move(values));
  if (is_integer(options.dtype)) values = floor_divide(std::move(values), 1);
  return options.dtype == float64 ? values : std::move(values).astype(options.dtype);
}

array eye(std::int64_t n, dtype type, device where) { return eye(n, n, 0, type, where); }

array eye(std::int64_t rows, std::int64_t columns, dtype type, device where) {
  return eye(rows, columns, 0, type, where);
}

array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, dtype type, device where) {
  checked_size("eye", {rows, columns}, type);
  if (!where.is_gpu() && std::min(rows, columns) >= 48) {
    // Copying each row from one line is several times as fast there as comparing its indices.
    const array line = eval((positions("eye", {rows + columns - 1}, where) - (rows - 1) == k).astype(type));
    return sliding_window_view(line, columns)(slice(none, none, -1)).copy();
  }
  return (positions("eye", {columns}, where) - positions("eye", {rows, 1}, where) == k).astype(type);
}

}  // namespace ingot
