#include "algorithm/indexing.hpp"

#include "algorithm/arguments.hpp"
#include "algorithm/gather_scatter.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/assign.hpp"
#include "ingot/creation.hpp"
#include "manipulation/parts.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::algorithm {
namespace {

array checked_indices(const char* operation, const array& x, const array& indices, std::int64_t length,
                      index_mode mode) {
  common_device(operation, {x, indices});
  array converted = index_array(operation, indices, length, mode);
  if (length == 0 && indices.size() > 0)
    fail<index_error>(operation, "shape {} has an empty axis to index", x.shape());
  if (mode == index_mode::raise)
    refuse_if_recording(operation, "it waits to check its indices, unless its mode is wrap or clip");
  return converted;
}

}  // namespace

index_plan index_plan::whole_axis(const char* operation, const array& x, const array& indices,
                                  std::optional<int> axis, index_mode mode) {
  const dims shape = axis ? x.shape() : dims{x.size()};
  const int at = normalize_axis(operation, axis.value_or(0), shape.size());
  const array converted = checked_indices(operation, x, indices, shape[at], mode);
  return {operation,
          x,
          around(shape, at),
          reshape(converted, {1, indices.size(), 1}),
          spliced(shape, at, 1, indices.shape()),
          mode};
}

index_plan index_plan::each_line(const char* operation, const array& x, const array& indices,
                                 std::optional<int> axis, index_mode mode) {
  if (x.ndim() != indices.ndim()) {
    fail<shape_error>(operation, "shape {} and the indices' {} differ in rank", x.shape(), indices.shape());
  }
  const int at = normalize_axis(operation, axis.value_or(-1), x.ndim());
  const dims shape = broadcast(operation, spliced(x.shape(), at, 1, {1}), indices.shape());
  const array converted = broadcast_to(checked_indices(operation, x, indices, x.shape(at), mode), shape);
  const dims source_shape = spliced(shape, at, 1, {x.shape(at)});
  return {operation,
          source_shape == x.shape() ? x : broadcast_to(x, source_shape),
          around(source_shape, at),
          reshape(converted, around(shape, at)),
          shape,
          mode};
}

array index_plan::read() const {
  const bool raises = mode == index_mode::raise;
  if (checked_size(operation, shape, indexed.dtype()) == 0) {
    if (raises) check_range(operation, indices, lines[1]);
    return empty(shape, indexed.dtype(), indexed.device());
  }
  const array source = reshape(indexed, lines);
  const failure_flag failed(indexed.device(), raises);
  const array result = gather_lines(source, indices, mode, failed.address());
  if (raises && !failed.stayed_clear()) check_range(operation, indices, lines[1]);
  return reshape(result, shape);
}

void index_plan::write(operand values, write_rule rule, bool deterministic) const {
  check_writable(operation, indexed);
  const array given = values_for(operation, indexed, shape, std::move(values));
  const std::int64_t count = checked_size(operation, shape, indexed.dtype());
  const bool raises = mode == index_mode::raise;
  // A narrow type is added to in a copy, which is written back whatever the check finds.
  const bool is_widened = rule == write_rule::add && itemsize(indexed.dtype()) < 4;
  const bool is_short = count > 0 && !is_widened && short_write::suits(indexed, count);
  if (raises && !is_short) check_range(operation, indices, lines[1]);
  if (count == 0) return;
  const array safe_indices = apart_from(indexed, indices);
  const array spread =
      reshape(broadcast_to(apart_from(indexed, given), shape), {lines[0], indices.shape(1), lines[2]});
  const failure_flag failed(indexed.device(), raises && is_short);
  const short_write in_turn{failed.address()};
  write_reshaped(indexed, lines, [&](const array& target) {
    if (rule == write_rule::add)
      return accumulate_lines(target, safe_indices, spread, mode, deterministic,
                              is_short ? &in_turn : nullptr);
    const bool in_order = deterministic && spread.shape(1) > 1 && spread.strides()[1] != 0;
    if (is_short) return in_turn.scatter(target, safe_indices, spread, mode, in_order);
    if (in_order) return scatter_lines_in_order(target, safe_indices, spread, mode);
    scatter_lines(target, safe_indices, spread, mode);
  });
  if (raises && is_short && !failed.stayed_clear()) check_range(operation, safe_indices, lines[1]);
}

}  // namespace ingot::detail::algorithm

namespace ingot {

using detail::algorithm::index_plan;
using detail::algorithm::write_rule;

array take(const array& x, const array& indices, const take_options& options) {
  return index_plan::whole_axis("take", x, indices, options.axis, options.mode).read();
}

array take_along_axis(const array& x, const array& indices, const take_options& options) {
  return index_plan::each_line("take_along_axis", x, indices, options.axis, options.mode).read();
}

void put(const array& target, const array& indices, operand values, const put_options& options) {
  index_plan::whole_axis("put", target, indices, options.axis, options.mode)
      .write(std::move(values), write_rule::replace, options.deterministic);
}

void put_along_axis(const array& target, const array& indices, operand values, const put_options& options) {
  index_plan::each_line("put_along_axis", target, indices, options.axis, options.mode)
      .write(std::move(values), write_rule::replace, options.deterministic);
}

void scatter_add(const array& target, const array& indices, operand values, const put_options& options) {
  index_plan::whole_axis("scatter_add", target, indices, options.axis, options.mode)
      .write(std::move(values), write_rule::add, options.deterministic);
}

void scatter_add_along_axis(const array& target, const array& indices, operand values,
                            const put_options& options) {
  index_plan::each_line("scatter_add_along_axis", target, indices, options.axis, options.mode)
      .write(std::move(values), write_rule::add, options.deterministic);
}

}  // namespace ingot
