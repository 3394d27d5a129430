#pragma once

#include <optional>

#include "blas/product_call.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "core/shape.hpp"
#include "fusion/conjugate.hpp"

// What the symmetric and triangular routines share: when to call the device's BLAS, and how.
namespace ingot::detail {

/// An input in the output's type and apart from it, with a pending conj() taken off.
class routine_input : public conjugate_source {
 public:
  routine_input(const array& x, const array& output);
};

/// Throws size_error if a matrix is too long for BLAS.
void check_blas_lengths(std::string_view operation, const array& x);

/// Whether c has so many matrices, for a square one of this order, that kernels over the whole batch beat
/// a library call for each.
bool is_many_small(const array& c, std::int64_t order);

/// Whether c is on a GPU, and of an order at which a quicker method is worth a second launch.
inline bool repays_a_launch(const array& c) { return c.device().is_gpu() && c.shape(-2) > 128; }

/// Whether c is on the CPU, and its matrices alone give every thread a library call to make.
bool has_matrix_for_each_thread(const array& c);

/// Whether a product of these lengths, for this output, runs so much faster than the library's other routines
/// that they are best cut into products.
bool has_fast_product(const array& c, std::int64_t m, std::int64_t n, std::int64_t k);

/// Whether a product by a square matrix on the left has much work, but too few columns of c for the CPU's
/// threads, which divide those.
bool leaves_threads_idle(const array& c);

/// An order cut in two near the middle, at a multiple of `granule`, which is below it. The block between the
/// halves that lies in the given triangle has one half's rows and the other's columns.
struct halves {
  band rows;
  band columns;

  halves(std::int64_t order, std::int64_t granule, bool lower) {
    const band top{0, divide_up(order / 2, granule) * granule};
    const band bottom{top.count, order - top.count};
    rows = lower ? bottom : top;
    columns = lower ? top : bottom;
  }
};

/// The matrices of an array as BLAS takes them.
struct library_view {
  const array* values;
  int leading;
  /// If so, BLAS sees the transposes.
  bool row_major;
};

std::optional<library_view> matrix_view(const array& x);
/// The same, but a single column is taken as a vector, with any increment.
std::optional<library_view> matrix_or_vector_view(const array& x);

/// Fills in the arrays and the scalars, and calls the routine for each matrix of c. b may be absent.
/// The scalars are numbers, because cuBLAS does not skip what a zero on the device multiplies.
void call_library(routine_call call, const scalar& alpha, const library_view& a,
                  const std::optional<library_view>& b, const scalar& beta, const library_view& c);

}  // namespace ingot::detail
