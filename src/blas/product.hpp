#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "blas/epilogue.hpp"
#include "blas/product_call.hpp"
#include "ingot/matmul.hpp"

// The one path of every matrix product, from checked arguments to a kernel or a library.
namespace ingot::detail {

/// c = finish(a b). The arrays are on one device and have rank 2 or more, their lengths align, a's and b's
/// batch axes broadcast to c's, c is writable, and check_epilogue() has passed.
struct product {
  std::string_view operation;
  array a;
  array b;
  array c;
  epilogue finish{};
  product_method method{};
  /// Whether a and b stand for their conjugates.
  bool conjugate_a = false;
  bool conjugate_b = false;
  /// For the parts of a float32 product on the tensor cores: the length of the plain sums whose error it must
  /// not pass.
  double rival_depth = std::numeric_limits<double>::infinity();
};

/// The type of a product of these two: their common type, but int32 for int8.
dtype product_type(dtype a, dtype b);

/// Throws value_error for a field out of range.
void check_method(std::string_view operation, const product_method& method);

/// Takes any types, strides and overlaps. It copies only what the chosen kernel or library cannot read.
void multiply_into(product work);

/// The same for products that have no array in common with another's c, with small ones launched together.
void multiply_each(std::span<product> list);

// The rest is for the files that choose a kernel. A prepared product has no empty array and no overlap with
// c, and has the types that product_call allows.

/// Converts and copies what must be. A pending conj() is evaluated, not absorbed.
/// False if it has written c, and nothing is left to do.
bool prepare(product& work);

/// The addresses and strides of a prepared product, ordered on the current queue. Batch axes are joined with
/// each other, and with rows or columns, where they can be. Nothing if more than two remain.
std::optional<product_call> call_of(const product& work);

/// Runs a prepared product, or one that was derived from it.
void multiply_prepared(const product& work);

/// Cuts the inner axis into about so many parts, multiplies them as one batch, and adds the results.
void multiply_in_parts(const product& work, std::int64_t parts);
/// The same with parts of this length, which is no more than the axis's.
void multiply_in_parts_of(const product& work, std::int64_t depth);

/// A view of an operand with length 1 along each batch axis that only repeats it.
array distinct_items(const array& x);

/// Through the device's BLAS, with the copies and the pass afterwards that it needs. False, with c untouched,
/// if that has no routine for these types and this method. A kernel that needs no such pass may stand in.
bool multiply_by_library(const product& work, const product_call& call);

/// Each device's choice among its kernels and its library.
void multiply_on_cpu(const product& work, const product_call& call);
void multiply_on_gpu(const product& work, const product_call& call);

}  // namespace ingot::detail
