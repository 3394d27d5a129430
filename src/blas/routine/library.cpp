#include "blas/routine/library.hpp"

#include "blas/backend.hpp"
#include "blas/coefficient.hpp"
#include "blas/hopper/split_product.hpp"
#include "core/fail.hpp"
#include "core/trace.hpp"
#include "fusion/arguments.hpp"
#include "fusion/evaluate.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail {
namespace {

/// A call to cuBLAS takes about as long to start as kernels over a batch take for so much of an order.
constexpr std::int64_t order_per_call = 64;
/// Above this, a call to OpenBLAS for each matrix is the quicker way.
constexpr std::int64_t max_small_cpu_order = 32;

/// Preparing the write first evaluates any conj() of the output.
array readable_beside(const array& x, const array& output) {
  address_for_write(output, current_queue(output.device()));
  return apart_from(output, as_type(x, output.dtype()));
}

/// Where each matrix of an array starts.
class matrix_starts {
 public:
  matrix_starts(const library_view& view, const array& output, const void* address)
      : first_(static_cast<std::byte*>(const_cast<void*>(address))),
        leading_(view.leading),
        bytes_(itemsize(output.dtype())),
        items_(pair_axes(*view.values, output, 2)) {
    if (leading_ < 0) first_ += (view.values->shape(-2) - 1) * leading_ * bytes_;
  }

  routine_matrix operator[](std::int64_t item) const {
    return {first_ + items_.offsets(item).at[0] * bytes_, leading_};
  }

 private:
  std::byte* first_;
  int leading_;
  std::int64_t bytes_;
  kernel::blas::paired_axes items_;
};

}  // namespace

routine_input::routine_input(const array& x, const array& output)
    : conjugate_source(readable_beside(x, output)) {}

void check_blas_lengths(std::string_view operation, const array& x) {
  if (std::max(x.shape(-2), x.shape(-1)) > max_blas_length)
    fail<size_error>(operation, "shape {} has a length past {}", x.shape(), max_blas_length);
}

bool is_many_small(const array& c, std::int64_t order) {
  if (!c.device().is_gpu()) return matrix_count(c) > 1 && order <= max_small_cpu_order;
  return matrix_count(c) > std::max<std::int64_t>(order / order_per_call, 1);
}

bool has_matrix_for_each_thread(const array& c) {
  return !c.device().is_gpu() && matrix_count(c) >= cpu_threads();
}

bool has_fast_product(const array& c, std::int64_t m, std::int64_t n, std::int64_t k) {
  constexpr std::int64_t min_length = 1024;
  return c.device().is_gpu() && real_type(c.dtype()) == float32 && std::min({m, n, k}) >= min_length &&
         split_kernels_for(c.device()) != nullptr;
}

bool leaves_threads_idle(const array& c) {
  constexpr std::int64_t max_serial_order = 256;
  constexpr std::int64_t columns_per_thread = 64;
  return !c.device().is_gpu() && !has_matrix_for_each_thread(c) && c.shape(-2) > max_serial_order &&
         c.shape(-1) < columns_per_thread * cpu_threads();
}

std::optional<library_view> matrix_view(const array& x) {
  const std::optional<blas_layout> layout =
      blas_layout_of(x.shape(-2), x.shape(-1), x.strides()[x.ndim() - 2], x.strides().back());
  if (!layout) return std::nullopt;
  return library_view{&x, static_cast<int>(layout->leading), !layout->transposed};
}

std::optional<library_view> matrix_or_vector_view(const array& x) {
  if (x.shape(-1) != 1) return matrix_view(x);
  const std::int64_t increment = x.shape(-2) == 1 ? 1 : x.strides()[x.ndim() - 2];
  if (increment == 0 || std::abs(increment) * x.shape(-2) > max_blas_length) return std::nullopt;
  return library_view{&x, static_cast<int>(increment), false};
}

void call_library(routine_call call, const scalar& alpha, const library_view& a,
                  const std::optional<library_view>& b, const scalar& beta, const library_view& c) {
  const array& output = *c.values;
  const device where = output.device();
  queue& stream = current_queue(where);
  call.alpha = kernel_number(call.operation, alpha, call.type, stream);
  call.beta = kernel_number(call.operation, beta, call.type, stream);
  call.m = static_cast<int>(output.shape(c.row_major ? -1 : -2));
  call.n = static_cast<int>(output.shape(c.row_major ? -2 : -1));
  call.stream = &stream;

  const library_view& second = b ? *b : a;
  const matrix_starts a_starts(a, output, address_for_read(*a.values, stream));
  const matrix_starts b_starts(second, output, address_for_read(*second.values, stream));
  const matrix_starts c_starts(c, output, address_for_write(output, stream));
  const auto bytes = [&](const array& x) { return x.size() * itemsize(call.type); };
  report_launch(where, {bytes(*a.values) + (b ? bytes(*b->values) : 0), bytes(output)}, [&] {
    return fmt::format("{} into {} {} by {}", call.operation, output.shape(), call.type,
                       where.is_gpu() ? "cuBLAS" : "OpenBLAS");
  });
  blas_backend& library = blas_on(where);
  const std::int64_t count = matrix_count(output);
  for_ranges(count, has_matrix_for_each_thread(output) ? 1 : count,
             [&](std::int64_t first, std::int64_t end) {
               routine_call own = call;
               for (std::int64_t item = first; item < end; ++item) {
                 own.a = a_starts[item];
                 own.b = b_starts[item];
                 own.c = c_starts[item];
                 library.run(own);
               }
             });
}

}  // namespace ingot::detail
