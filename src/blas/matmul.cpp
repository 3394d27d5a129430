#include <algorithm>
#include <optional>

#include "blas/backend.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "core/trace.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/layout.hpp"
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

/// x with the whole batch's axes, in a form that BLAS can read. It is copied only if its type or layout needs
/// it.
array batched(array x, dtype type, const dims& batch) {
  const bool backward =
      std::any_of(x.strides().begin(), x.strides().end(), [](std::int64_t step) { return step < 0; });
  if (x.dtype() != type || backward || !as_operand(x)) x = x.astype(type);
  return broadcast_to(x, joined(batch, x.shape(-2), x.shape(-1)));
}

/// The step from each matrix of x to the next, if it is always the same.
std::optional<std::int64_t> batch_stride(const array& x) {
  const dims batch = batch_of(x);
  const layout matrices{0, {x.strides().begin(), x.strides().end() - 2}};
  const auto flat = compose({x.size() / (x.shape(-2) * x.shape(-1))}, {0, {1}}, batch, matrices);
  return flat ? std::optional(flat->strides[0]) : std::nullopt;
}

gemm_operand read(const array& x, std::int64_t stride, queue& stream) {
  gemm_operand operand = as_operand(x).value();
  operand.first = address_for_read(x, stream);
  operand.batch_stride = stride;
  return operand;
}

/// All three have the same batch axes. Where one stride cannot step through those, the first is looped over.
void multiply_into(const array& c, const array& a, const array& b) {
  const auto a_stride = batch_stride(a);
  const auto b_stride = batch_stride(b);
  if (!a_stride || !b_stride) {
    for (std::int64_t i = 0; i < c.shape(0); ++i) multiply_into(c(i), a(i), b(i));
    return;
  }
  auto& blas = load<blas_backend>(c.device().is_gpu() ? module_id::blas_cuda : module_id::blas_cpu);
  queue& stream = current_queue(c.device());
  const std::int64_t m = c.shape(-2);
  const std::int64_t n = c.shape(-1);
  const gemm_call call{c.dtype(),
                       m,
                       n,
                       a.shape(-1),
                       c.size() / (m * n),
                       read(a, *a_stride, stream),
                       read(b, *b_stride, stream),
                       address_for_write(c, stream)};
  const int bytes = itemsize(c.dtype());
  report_launch(c.device(), {(a.size() + b.size()) * bytes, c.size() * bytes},
                [&] { return fmt::format("matmul of {} and {} to {}", a.shape(), b.shape(), c.dtype()); });
  blas.gemm(stream, call);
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

  const array product = empty(joined(batch, m, n), type, a.device());
  multiply_into(product, batched(left, type, batch), batched(right, type, batch));
  return reshape(product, shape);
}

}  // namespace ingot
