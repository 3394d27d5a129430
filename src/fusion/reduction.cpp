#include "ingot/reduction.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/compose.hpp"
#include "fusion/launch.hpp"
#include "fusion/promotion.hpp"
#include "fusion/reduction.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"

namespace ingot {

using namespace detail;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// How x's shape divides into what is kept and what is reduced.
struct geometry {
  const char* operation;
  axis_set reduced;
  /// x's shape with each reduced axis of length 1, and with each kept one so.
  dims kept_shape;
  dims reduced_shape;
  dims result_shape;
  /// The elements that go into each output.
  std::int64_t count = 1;

  template <class Options>
  geometry(const char* name, const array& x, const Options& options)
      : operation(name), reduced(to_set(normalize_axes(name, options.axis, x.ndim()))) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const std::int64_t length = x.shape()[axis];
      kept_shape.push_back(reduced[axis] ? 1 : length);
      reduced_shape.push_back(reduced[axis] ? length : 1);
      if (!reduced[axis] || options.keepdims) result_shape.push_back(kept_shape.back());
      count *= reduced_shape.back();
    }
  }
};

/// What to do to each element, in the order of the fields, and then to all of them.
struct recipe {
  reducer_kind kind;
  /// Elements are converted to this,
  dtype read_as;
  /// given to this operation (abs, real or imag), if any,
  std::optional<opcode> then{};
  /// and accumulated in this.
  dtype accumulator = arithmetic_type(read_as);
  dtype result = read_as;
  double divisor = 1;
  /// The result over no elements, if there is one.
  std::optional<scalar> of_nothing{};
};

/// The type that the kernel writes.
dtype stored_type(const recipe& how) {
  if (is_indexed(how.kind) || how.kind == reducer_kind::count) return int64;
  // Booleans are reduced as bytes, which they also are in memory.
  return how.result == boolean ? boolean : how.accumulator;
}

void reduce_into(void* result, const array& x, const geometry& shape, const recipe& how) {
  launch kernel;
  reduction_step& step = kernel.work().reduction.emplace(reduction_step{how.kind, how.divisor, 0});
  kernel.prepare(x.shape(), [&](lowering& lowered) {
    lowered.add_output(stored_type(how), shape.kept_shape, row_major_strides(shape.kept_shape));
    if (is_indexed(how.kind)) {
      const dims strides = row_major_strides(shape.reduced_shape);
      step.position_accessor =
          lowered.add_index({0, broadcast_strides(shape.reduced_shape, strides, x.ndim())});
    }
    int value = lowered.converted(lowered.value_of(node_of(x)), how.read_as);
    if (how.then) value = lowered.unary(*how.then, value, real_type(how.read_as));
    return lowered.converted(value, how.accumulator);
  });
  kernel.work().accessors[0].address = static_cast<std::byte*>(result);
  kernel.run(current_queue(x.device()));
}

array reduce(const array& x, const geometry& shape, const recipe& how) {
  check_conversion(shape.operation, x.dtype(), how.read_as);
  if (shape.count == 0) {
    if (how.of_nothing) return full(shape.result_shape, *how.of_nothing, how.result, x.device());
    fail<shape_error>(shape.operation, "shape {} has no elements along the reduced axes", x.shape());
  }
  const dtype stored = stored_type(how);
  array result = allocate_array(shape.operation, shape.result_shape, stored, pool_of(x.device()));
  if (result.size() > 0) reduce_into(node_of(result).address(), x, shape, how);
  return stored == how.result ? result : std::move(result).astype(how.result);
}

constexpr recipe counting = {
    .kind = reducer_kind::count, .read_as = boolean, .accumulator = uint8, .result = int64, .of_nothing = 0};

constexpr recipe searching = {
    .kind = reducer_kind::max, .read_as = boolean, .accumulator = uint8, .of_nothing = false};

array accumulate(const char* operation, reducer_kind kind, const array& x, const sum_options& options) {
  const dtype type = options.dtype.value_or(sum_type(x.dtype()));
  if (type == boolean) fail<type_error>(operation, "it cannot accumulate in boolean; use any() or all()");
  return reduce(x, {operation, x, options},
                {.kind = kind,
                 .read_as = type,
                 .accumulator = arithmetic_type(sum_type(type)),
                 .of_nothing = kind == reducer_kind::prod ? 1 : 0});
}

/// The type that a mean, a variance or a norm reads x in.
dtype inexact_type(const char* operation, const array& x, std::optional<dtype> asked) {
  if (!asked) return x.dtype() > uint64 ? x.dtype() : float64;
  if (*asked <= uint64) fail<type_error>(operation, "it cannot accumulate in {}", *asked);
  return *asked;
}

/// The same where the result is real: a real type then sets the precision for complex x.
dtype magnitude_type(const char* operation, const array& x, std::optional<dtype> asked) {
  const dtype type = inexact_type(operation, x, asked);
  return is_complex(x.dtype()) ? result_type(type, complex64) : type;
}

array spread(const char* operation, reducer_kind kind, const array& x, const variance_options& options) {
  const geometry shape(operation, x, options);
  const dtype type = magnitude_type(operation, x, options.dtype);
  const auto of_part = [&](reducer_kind how, std::optional<opcode> part) {
    return reduce(x, shape,
                  {.kind = how,
                   .read_as = type,
                   .then = part,
                   .accumulator = arithmetic_type(real_type(type)),
                   .result = real_type(type),
                   .divisor = std::max(static_cast<double>(shape.count) - options.correction, 0.0),
                   .of_nothing = not_a_number});
  };
  if (!is_complex(type)) return of_part(kind, {});
  array variance = of_part(reducer_kind::var, opcode::real) + of_part(reducer_kind::var, opcode::imag);
  return kind == reducer_kind::var ? variance : sqrt(std::move(variance));
}

array extreme(reducer_kind kind, const array& x, const reduce_options& options) {
  if (is_complex(x.dtype())) fail<type_error>(name_of(kind), "it is not defined for {}", x.dtype());
  const geometry shape(name_of(kind), x, options);
  if (!is_floating(x.dtype()) && kind == reducer_kind::nanmin) kind = reducer_kind::min;
  if (!is_floating(x.dtype()) && kind == reducer_kind::nanmax) kind = reducer_kind::max;
  return reduce(x, shape,
                {.kind = kind,
                 .read_as = x.dtype(),
                 .accumulator = x.dtype() == boolean ? uint8 : arithmetic_type(x.dtype()),
                 .result = is_indexed(kind) ? int64 : x.dtype()});
}

}  // namespace

array sum(const array& x, const sum_options& options) {
  if (x.dtype() == boolean && !options.dtype) return reduce(x, {"sum", x, options}, counting);
  return accumulate("sum", reducer_kind::sum, x, options);
}

array nansum(const array& x, const sum_options& options) {
  if (x.dtype() <= uint64) return sum(x, options);
  return composed([&] { return sum(where(isnan(x), 0, x), options); });
}

array prod(const array& x, const sum_options& options) {
  return accumulate("prod", reducer_kind::prod, x, options);
}

array mean(const array& x, const sum_options& options) {
  const geometry shape("mean", x, options);
  return reduce(x, shape,
                {.kind = reducer_kind::sum,
                 .read_as = inexact_type("mean", x, options.dtype),
                 .divisor = static_cast<double>(shape.count),
                 .of_nothing = not_a_number});
}

array var(const array& x, const variance_options& options) {
  return spread("var", reducer_kind::var, x, options);
}

array std(const array& x, const variance_options& options) {
  return spread("std", reducer_kind::deviation, x, options);
}

array min(const array& x, const reduce_options& options) { return extreme(reducer_kind::min, x, options); }
array max(const array& x, const reduce_options& options) { return extreme(reducer_kind::max, x, options); }
array nanmin(const array& x, const reduce_options& options) {
  return extreme(reducer_kind::nanmin, x, options);
}
array nanmax(const array& x, const reduce_options& options) {
  return extreme(reducer_kind::nanmax, x, options);
}
array argmin(const array& x, const reduce_options& options) {
  return extreme(reducer_kind::argmin, x, options);
}
array argmax(const array& x, const reduce_options& options) {
  return extreme(reducer_kind::argmax, x, options);
}

array any(const array& x, const reduce_options& options) { return reduce(x, {"any", x, options}, searching); }

void detail::any_into(void* result, const array& x) {
  reduce_into(result, x, {"any", x, reduce_options{}}, searching);
}

array detail::first_true(const char* operation, const array& mask) {
  return reduce(mask, {operation, mask, reduce_options{}},
                {.kind = reducer_kind::find,
                 .read_as = boolean,
                 .accumulator = uint8,
                 .result = int64,
                 .divisor = static_cast<double>(mask.size()),
                 .of_nothing = 0});
}

array all(const array& x, const reduce_options& options) {
  return reduce(x, {"all", x, options},
                {.kind = reducer_kind::min, .read_as = boolean, .accumulator = uint8, .of_nothing = true});
}

array count_nonzero(const array& x, const reduce_options& options) {
  return reduce(x, {"count_nonzero", x, options}, counting);
}

array linalg::vector_norm(const array& x, const norm_options& options) {
  constexpr const char* operation = "vector_norm";
  if (options.ord != 1 && options.ord != 2 && options.ord != inf) {
    fail<value_error>(operation, "ord is {}, but must be 1, 2 or inf", options.ord);
  }
  const dtype type = magnitude_type(operation, x, options.dtype);
  reducer_kind kind = reducer_kind::norm;
  if (options.ord != 2) kind = options.ord == 1 ? reducer_kind::sum : reducer_kind::max;
  return reduce(
      x, {operation, x, options},
      {.kind = kind,
       .read_as = type,
       .then = kind != reducer_kind::norm || is_complex(type) ? std::optional(opcode::abs) : std::nullopt,
       .accumulator = arithmetic_type(real_type(type)),
       .result = real_type(type),
       .of_nothing = 0});
}

}  // namespace ingot
