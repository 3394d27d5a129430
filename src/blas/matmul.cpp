#include <algorithm>
#include <optional>

#include "blas/backend.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "core/trace.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;

namespace {

// The libraries take 32-bit sizes.
constexpr std::int64_t max_length = INT32_MAX;

/// How BLAS can read the last two axes in place, if it can.
std::optional<gemm_operand> as_operand(const array& x) {
  for (const bool transposed : {false, true}) {
    const int inner = x.ndim() - (transposed ? 2 : 1);
    const int outer = x.ndim() - (transposed ? 1 : 2);
    const std::int64_t leading = x.shape(outer) == 1 ? x.shape(inner) : x.strides()[outer];
    if ((x.shape(inner) == 1 || x.strides()[inner] == 1) && leading >= x.shape(inner) &&
        leading <= max_length) {
      return gemm_operand{nullptr, leading, transposed, 0};
    }
  }
  return std::nullopt;
}

dims batch_of(const array& x) { return {x.shape().begin(), x.shape().end() - 2}; }

dims joined(dims batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// x as a stack of matrices that BLAS can read, copied only if its type or layout needs it.
array stack_of(array x, dtype type, const dims& batch) {
  if (x.dtype() != type || !as_operand(x)) x = x.astype(type);
  const array all =
      reshape(broadcast_to(x, joined(batch, x.shape(-2), x.shape(-1))), {-1, x.shape(-2), x.shape(-1)});
  return all.strides()[0] < 0 || !as_operand(all) ? all.copy() : all;
}

gemm_operand read(const array& stack, queue& stream) {
  gemm_operand operand = as_operand(stack).value();
  operand.first = address_for_read(stack, stream);
  operand.batch_stride = stack.strides()[0];
  return operand;
}

void check_operands(const array& a, const array& b) {
  if (a.device() != b.device()) {
    fail<device_error>("matmul", "the arrays are on {} and {}; move one with to()", a.device(), b.device());
  }
  if (a.ndim() == 0 || b.ndim() == 0 || a.shape(-1) != b.shape(b.ndim() == 1 ? -1 : -2)) {
    fail<shape_error>("matmul", "shapes {} and {} do not align", a.shape(), b.shape());
  }
  const dtype type = result_type(a.dtype(), b.dtype());
  if (type < float32) fail<type_error>("matmul", "it takes float32, float64 and complex types, not {}", type);
}

}  // namespace

array matmul(const array& a, const array& b) {
  check_operands(a, b);
  const dtype type = result_type(a.dtype(), b.dtype());
  const array left = a.ndim() == 1 ? expand_dims(a, 0) : a;
  const array right = b.ndim() == 1 ? expand_dims(b, 1) : b;
  const std::int64_t m = left.shape(-2);
  const std::int64_t k = left.shape(-1);
  const std::int64_t n = right.shape(-1);
  const dims batch = broadcast("matmul", batch_of(left), batch_of(right));
  dims shape = batch;
  if (a.ndim() > 1) shape.push_back(m);
  if (b.ndim() > 1) shape.push_back(n);
  const std::int64_t size = checked_size("matmul", shape, type);
  if (size == 0 || k == 0) return zeros(shape, type, a.device());
  if (std::max({m, n, k, size / (m * n)}) > max_length) {
    fail<size_error>("matmul", "shapes {} and {} have a length past {}", a.shape(), b.shape(), max_length);
  }

  auto& blas = load<blas_backend>(a.device().is_gpu() ? module_id::blas_cuda : module_id::blas_cpu);
  queue& stream = current_queue(a.device());
  const array left_stack = stack_of(left, type, batch);
  const array right_stack = stack_of(right, type, batch);
  array result = empty(shape, type, a.device());
  const gemm_call call{type,
                       m,
                       n,
                       k,
                       left_stack.shape(0),
                       read(left_stack, stream),
                       read(right_stack, stream),
                       address_for_write(result, stream)};
  report_launch(a.device(), {(a.size() + b.size()) * itemsize(type), size * itemsize(type)},
                [&] { return fmt::format("matmul of {} and {} to {}", a.shape(), b.shape(), type); });
  blas.gemm(stream, call);
  return result;
}

}  // namespace ingot
