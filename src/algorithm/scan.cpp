#include "ingot/scan.hpp"

#include "algorithm/arguments.hpp"
#include "algorithm/running_product.hpp"
#include "algorithm/runs.hpp"
#include "algorithm/scan_lines.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "manipulation/parts.hpp"

namespace ingot {

using namespace detail;
using namespace detail::algorithm;

namespace {

dtype total_type(const char* operation, combine how, const array& x, std::optional<dtype> asked = {}) {
  const bool arithmetic = how <= combine::prod;
  const dtype type = asked.value_or(arithmetic ? sum_type(x.dtype()) : x.dtype());
  check_conversion(operation, x.dtype(), type);
  if (!arithmetic) require_ordered(operation, type);
  if (arithmetic && type == boolean) fail<type_error>(operation, "it cannot accumulate in boolean");
  return type;
}

array scan(const char* operation, combine how, const array& x, const scan_options& options) {
  if (!options.axis && x.ndim() != 1) fail<shape_error>(operation, "shape {} needs an axis", x.shape());
  if (options.exclusive && options.include_initial) {
    fail<value_error>(operation, "exclusive and include_initial cannot both be set");
  }
  const int axis = normalize_axis(operation, options.axis.value_or(0), x.ndim());
  const dtype type = total_type(operation, how, x, options.dtype);
  if (options.initial) check_number(operation, *options.initial, type);
  const scan_job job{how, type, options.initial.value_or(identity_of(how, type)),
                     options.exclusive || options.include_initial, options.include_initial};
  const array lines = reshape(x, around(x.shape(), axis));
  const array totals =
      how == combine::prod && is_floating(type) ? running_product(lines, job) : scan_lines(lines, job);
  return reshape(totals, spliced(x.shape(), axis, 1, {totals.shape(1)}));
}

}  // namespace

array cumulative_sum(const array& x, const scan_options& options) {
  return scan("cumulative_sum", combine::sum, x, options);
}

array cumulative_prod(const array& x, const scan_options& options) {
  return scan("cumulative_prod", combine::prod, x, options);
}

array cumulative_min(const array& x, const scan_options& options) {
  return scan("cumulative_min", combine::min, x, options);
}

array cumulative_max(const array& x, const scan_options& options) {
  return scan("cumulative_max", combine::max, x, options);
}

array reduce(const array& x, combine how, operand initial, const reduce_options& options) {
  const dtype type = total_type("reduce", how, x);
  const sum_options same_axes{.axis = options.axis, .keepdims = options.keepdims};
  array total;
  if (how <= combine::prod) {
    total = how == combine::sum ? sum(x, same_axes) : prod(x, same_axes);
  } else if (x.size() > 0) {
    total = how == combine::min ? min(x, options) : max(x, options);
  } else {
    total = full(any(x, options).shape(), identity_of(how, type), type, x.device());
  }
  const array start = values_for("reduce", total, total.shape(), std::move(initial));
  if (how <= combine::prod) return how == combine::sum ? start + total : start * total;
  return how == combine::min ? minimum(start, total) : maximum(start, total);
}

reduce_by_key_result reduce_by_key(const array& keys, const array& values, combine how) {
  constexpr const char* operation = "reduce_by_key";
  require_vector(operation, "the keys", keys);
  const array terms = broadcast_like(operation, "values", values, keys);
  const dtype type = total_type(operation, how, values);
  if (keys.size() == 0) return {keys.copy(), terms.astype(type)};
  const runs groups(operation, keys);
  return {groups.firsts(keys), total_runs(terms, groups.head_bits, groups.bounds, how, type)};
}

}  // namespace ingot
