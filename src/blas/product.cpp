#include "blas/product.hpp"

#include <algorithm>

#include "blas/coefficient.hpp"
#include "blas/hopper/split_product.hpp"
#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "fusion/conjugate.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot::detail {
namespace {

constexpr int max_split_k = 1 << 16;

bool is_native(dtype input, dtype output) {
  if (input == int8) return output == int32;
  return input != boolean && (output == input || output == accumulator_type(input));
}

/// The type in which the operands are multiplied for this result. No operand loses anything by it.
dtype input_type(const product& work) {
  const dtype common = result_type(work.a.dtype(), work.b.dtype());
  const dtype output = work.c.dtype();
  if (is_native(common, output) || (common == int8 && output == int16)) return common;
  const dtype with_result = working_type(common, output);
  return with_result == boolean ? int8 : with_result;
}

/// Place i along an axis counted from the end, of an array that broadcasts to c.
array item_of(const array& x, int axis, std::int64_t i) {
  if (x.ndim() < -axis) return x;
  return moveaxis(x, axis, 0)(x.shape(axis) == 1 ? 0 : i);
}

/// Runs each place along one batch axis as a product of its own.
void multiply_along(const product& work, int axis) {
  product item = work;
  for (std::int64_t i = 0; i < work.c.shape(axis); ++i) {
    item.a = item_of(work.a, axis, i);
    item.b = item_of(work.b, axis, i);
    item.c = item_of(work.c, axis, i);
    if (work.finish.bias) item.finish.bias = item_of(*work.finish.bias, axis, i);
    multiply_prepared(item);
  }
}

int shortest_batch_axis(const array& c) {
  return static_cast<int>(std::min_element(c.shape().begin(), c.shape().end() - 2) - c.shape().end());
}

/// x in this type and safe from writes to c. A matrix that is broadcast over the batch is copied only once.
array safe_input(array x, dtype type, const array& c) {
  if (x.dtype() == type && !may_share_memory(c, x)) return x;
  return distinct_items(x).astype(type);
}

/// For a result that is narrower than its operands, or boolean.
void multiply_then_convert(product work, dtype input) {
  array c = work.c;
  const dtype wide = product_type(input, input);
  work.c = is_exactly(work.finish.beta, 0) ? empty(c.shape(), wide, c.device()) : c.astype(wide);
  multiply_into(work);
  c.assign(work.c.astype(c.dtype()));
}

}  // namespace

dtype product_type(dtype a, dtype b) {
  const dtype common = result_type(a, b);
  return common == int8 ? int32 : common;
}

void check_method(std::string_view operation, const product_method& method) {
  if (method.precision > product_precision::tf32) fail<value_error>(operation, "there is no such precision");
  if (method.algorithm > product_algorithm::tensor_cores)
    fail<value_error>(operation, "there is no such algorithm");
  if (method.split_k < 0 || method.split_k > max_split_k) {
    fail<value_error>(operation, "split_k must be from 0 to {}, not {}", max_split_k, method.split_k);
  }
}

bool prepare(product& work) {
  const array& c = work.c;
  if (c.size() == 0) return false;
  const dtype sums = accumulator_type(c.dtype());
  if (work.a.shape(-1) == 0 || is_exactly(work.finish.alpha, 0)) {
    work.finish.alpha = 1;
    finish_into(c, zeros(c.shape(), sums, c.device()), work.finish);
    return false;
  }
  if (std::max({c.shape(-2), c.shape(-1), work.a.shape(-1)}) > max_blas_length) {
    fail<size_error>(work.operation, "shapes {} and {} have a length past {}", work.a.shape(), work.b.shape(),
                     max_blas_length);
  }
  const dtype input = input_type(work);
  if (!is_native(input, c.dtype())) return multiply_then_convert(work, input), false;

  work.a = safe_input(std::move(work.a), input, c);
  work.b = safe_input(std::move(work.b), input, c);
  work.finish.alpha = coefficient_apart_from(c, work.finish.alpha, sums);
  work.finish.beta = coefficient_apart_from(c, work.finish.beta, sums);
  if (work.finish.bias) work.finish.bias = safe_input(*work.finish.bias, c.dtype(), c);
  return true;
}

void multiply_into(product work) {
  if (is_complex(work.c.dtype())) address_for_write(work.c, current_queue(work.c.device()));
  const conjugate_source a(work.a);
  const conjugate_source b(work.b);
  work.a = a.values();
  work.b = b.values();
  work.conjugate_a = work.conjugate_a != a.conjugated();
  work.conjugate_b = work.conjugate_b != b.conjugated();
  if (prepare(work)) multiply_prepared(work);
}

void multiply_prepared(const product& work) {
  // Some kernels add axes of their own.
  if (work.c.ndim() > max_rank - 4) return multiply_along(work, shortest_batch_axis(work.c));
  if (work.method.split_k > 1 && work.a.shape(-1) > 1) return multiply_in_parts(work, work.method.split_k);
  const std::optional<product_call> call = call_of(work);
  // Two strides cannot describe these batch axes.
  if (!call) return multiply_along(work, shortest_batch_axis(work.c));
  if (!call->stream->where.is_gpu()) return multiply_on_cpu(work, *call);
  if (!try_split_product(work, *call)) multiply_on_gpu(work, *call);
}

}  // namespace ingot::detail
