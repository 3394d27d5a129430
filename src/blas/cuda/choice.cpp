#include <algorithm>
#include <bit>

#include "blas/coefficient.hpp"
#include "blas/cuda/digits.hpp"
#include "blas/cuda/small.hpp"
#include "blas/cuda/tiled.hpp"
#include "blas/product.hpp"
#include "parallel/step.hpp"

// Whether cuBLAS or one of Ingot's kernels takes a product. The thresholds and costs are from an H100.
namespace ingot::detail {
namespace {

std::int64_t processors_of(const product_call& call) { return multiprocessors(call.stream->where); }

/// Whether cuBLAS would leave some of the epilogue to a pass of its own.
bool needs_second_pass(const product_call& call) {
  const kernel::blas::epilogue& finish = call.finish;
  if (finish.alpha.stored != nullptr || finish.beta.stored != nullptr) return true;
  if (finish.is_linear()) return false;
  return itemsize(call.output) > 4 || finish.clips || finish.function > kernel::blas::activation::relu ||
         finish.bias.row_stride != 0;
}

/// Whether the tiled kernel ends in about the time that the host needs to call cuBLAS.
bool is_brief(const product_call& call) {
  const std::int64_t turns = divide_up(tile_count(call, tile_size::small), processors_of(call));
  const std::int64_t most_panels = itemsize(call.input) <= 4 ? 9 : 5;
  return turns <= most_panels / (divide_up(call.k, 32) + 1);
}

/// The most multiplications for each element moved at which the plain cores stay ahead of cuBLAS. It has
/// tensor cores for 16- and 64-bit floats, and fills them best from one long matrix.
double most_small_intensity(const product_call& call) {
  const bool one_matrix = call.items() == 1 && !needs_second_pass(call);
  switch (call.input) {
    case float16:
    case bfloat16: return one_matrix ? 6 : 11;
    case float64:
    case complex128: return one_matrix && call.k >= 64 ? 6 : 8.1;
    case complex64: return 10;
    default: return 17;
  }
}

/// Whether the work is bound by memory, and enough to repay compiling a kernel for its sizes.
bool suits_small_kernel(const product_call& call) {
  if (call.k > 1024 || (call.items() < 2048 && call.bytes_read() + call.bytes_written() < 4 << 20))
    return false;
  const auto inverse = [](std::int64_t length) { return 1 / static_cast<double>(length); };
  return 1 / (inverse(call.m) + inverse(call.n) + inverse(call.k)) <= most_small_intensity(call);
}

/// With few rows or columns and a long inner axis, tiles are mostly empty. Parts of that axis of this length
/// are a batch for a small kernel, whose results add little to what is read.
constexpr std::int64_t thin_depth = 128;

bool suits_thin_parts(const product_call& call) {
  if (call.method.split_k != 0 || call.k <= 1024 || call.bytes_read() < 32 << 20) return false;
  const auto [shorter, longer] = std::minmax(call.m, call.n);
  if (!is_integer(call.input) && call.input != float32) return longer <= (call.input == complex128 ? 4 : 8);
  if (longer <= (call.items() == 1 ? 32 : 16)) return true;
  if (call.items() > 1 || shorter > 8 || longer < least_cut_rows) return false;
  // cuBLAS is as quick with one vector, and with a few unless the long matrix has aligned lines along the
  // inner axis.
  const kernel::blas::matrices x = call.m > call.n ? call.a : transposed(call).a;
  const bool aligned =
      (reinterpret_cast<std::intptr_t>(x.first) | x.row_stride * itemsize(call.input)) % 16 == 0;
  return is_integer(call.input) || (shorter > 1 && x.column_stride == 1 && aligned);
}

/// cuBLAS can leave the whole inner axis of a thin complex product to one block. 1 if that is no loss.
std::int64_t parts_for_thin_complex(const product_call& call) {
  if (!is_complex(call.input) || call.method.split_k != 0 || call.k < 8192 || std::min(call.m, call.n) > 8)
    return 1;
  return std::min(4 * processors_of(call) / tile_count(call, tile_size::medium), call.k / 256);
}

/// cuBLAS cuts a tall, skinny complex64 product into too few parts to keep memory busy. 1 for any other.
std::int64_t skinny_complex_parts(const product_call& call) {
  if (call.input != complex64 || call.method.split_k != 0 || call.items() > 1 || call.n <= 8 || call.n > 16 ||
      call.m < 4096)
    return 1;
  const auto parts = static_cast<std::int64_t>(
      std::bit_floor<std::uint64_t>(4 * processors_of(call) / divide_up(call.m, 128)));
  return parts >= 4 && call.k >= 256 * parts && call.k % parts == 0 ? parts : 1;
}

/// Whether writing c takes most of the time. The tiled kernel writes it once, and cuBLAS may not.
bool suits_tiles(const product_call& call) {
  if (std::min(call.m, call.n) < 64 || is_integer(call.input)) return false;
  if (!needs_second_pass(call)) return call.input == float32 && call.finish.is_linear() && call.k <= 16;
  const bool cheap = call.finish.function <= kernel::blas::activation::relu;
  if (call.input == float32) return call.k <= (cheap ? 128 : 64);
  return itemsize(call.input) == 8 && cheap && call.k <= 48;
}

/// False, with nothing done, where the plain cores are quicker.
bool multiply_integers_on_tensor_cores(const product& work, const product_call& call) {
  if (call.method.algorithm == product_algorithm::plain_cores) return false;
  // cuBLAS scales integers by 0 or 1 only.
  const bool bare =
      call.finish.is_linear() && is_exactly(work.finish.alpha, 1) && is_exactly(work.finish.beta, 0);
  if (bare && suits_int8_cores(call)) return multiply_by_library(work, call);

  // In picoseconds. Each digit costs launches and a pass over the arrays, and each pair of them a product.
  const int digits = itemsize(call.input);
  const auto elements = static_cast<double>(4 * work.c.size() + work.a.size() + work.b.size());
  const double in_digits = digits * (22e6 + 1.5 * elements + 0.0007 * (digits + 1) * call.multiplications());
  const double in_tiles = (digits == 8 ? 0.32 : 0.067) * call.multiplications();
  if (in_tiles < in_digits && call.method.algorithm != product_algorithm::tensor_cores) return false;

  const std::int64_t parts = divide_up(call.k * digits, longest_int8_sum / 2);
  if (parts == 1) return multiply_in_digits(work), true;
  if (call.method.split_k != 0) return false;
  return multiply_in_parts(work, parts), true;
}

/// The tiled kernel, with the inner axis in parts if c alone would leave most of the GPU idle.
void multiply_on_plain_cores(const product& work, const product_call& call) {
  constexpr std::int64_t shortest_part = 256;
  const std::int64_t parts =
      std::min(4 * processors_of(call) / tile_count(call, tile_size::medium), call.k / shortest_part);
  if (call.method.split_k == 0 && parts >= 4) return multiply_in_parts(work, parts);
  multiply_tiled(call);
}

}  // namespace

void multiply_on_gpu(const product& work, const product_call& call) {
  if (call.method.algorithm != product_algorithm::tensor_cores) {
    if (is_brief(call)) return multiply_tiled(call);
    if (suits_small_kernel(call) && multiply_small(call)) return;
    if (suits_thin_parts(call)) return multiply_in_parts_of(work, thin_depth);
    if (const std::int64_t parts = skinny_complex_parts(call); parts > 1)
      return multiply_in_parts(work, parts);
    if (suits_tiles(call)) return multiply_tiled(call);
  }
  if (const std::int64_t parts = parts_for_thin_complex(call); parts >= 4)
    return multiply_in_parts(work, parts);
  // Without its tensor cores, cuBLAS takes twice as long over float64.
  if (call.method.algorithm == product_algorithm::plain_cores && call.input == float64)
    return multiply_on_plain_cores(work, call);
  const bool done = is_integer(call.input) ? multiply_integers_on_tensor_cores(work, call)
                                           : multiply_by_library(work, call);
  if (!done) multiply_on_plain_cores(work, call);
}

}  // namespace ingot::detail
