#pragma once

#include <cstdint>
#include <optional>

#include "ingot/algorithm.hpp"
#include "ingot/array.hpp"
#include "ingot/matmul.hpp"

// Vectors lie along the last axis and matrices along the last two. The axes before them are batch axes, which
// broadcast. No call here waits for the device.
namespace ingot {

struct vecdot_options {
  /// A negative axis counts from the last of each array, and any other in the shape that they broadcast to.
  int axis = -1;
};

/// The sum of conj(a) b along an axis, in their common type.
INGOT_API array vecdot(const array& a, const array& b, const vecdot_options& options = {});

/// The matrix of every a[i] b[j].
INGOT_API array outer(const array& a, const array& b);

/// The Kronecker product: the matrix of the blocks a[i, j] b. Beside a matrix, a vector is a row.
INGOT_API array kron(const array& a, const array& b);

struct trace_options {
  /// Above the main diagonal if positive.
  std::int64_t offset = 0;
  /// As for sum().
  std::optional<ingot::dtype> dtype{};
};

/// The sum of a diagonal.
INGOT_API array trace(const array& x, const trace_options& options = {});

/// The half of a square matrix, with its diagonal, that counts. The other may hold anything, and is kept.
enum class triangle { lower, upper };

// Each routine that returns nothing writes its last array, or both for swap and rot. Its scalars are numbers
// or arrays of rank 0. As in gemm, what a zero alpha or beta multiplies is ignored. For a transposed or
// conjugated input, pass matrix_transpose(a) or conj(a). Below, a' is the transpose and a* the conjugate
// transpose.
namespace blas {

/// The sum of x y.
INGOT_API array dot(const array& x, const array& y);
/// The sum of conj(x) y.
INGOT_API array dotc(const array& x, const array& y);
/// The Euclidean norm, which neither overflows nor underflows on the way.
INGOT_API array nrm2(const array& x);
/// The sum of |re| + |im|.
INGOT_API array asum(const array& x);
/// The int64 position, from 0, of the first NaN, else of the first greatest |re| + |im|. -1 if there is none.
INGOT_API array iamax(const array& x);

/// y = alpha x + y.
INGOT_API void axpy(const operand& alpha, const array& x, const array& y);
/// x = alpha x. Here alone a zero alpha multiplies like any other, so NaN stays.
INGOT_API void scal(const operand& alpha, const array& x);
/// y = x.
INGOT_API void copy(const array& x, const array& y);
/// Exchanges the elements of two arrays of one shape and type.
INGOT_API void swap(const array& x, const array& y);
/// (x, y) = (c x + s y, c y - conj(s) x), for two arrays of one shape and type. c is real.
INGOT_API void rot(const array& x, const array& y, const operand& c, const operand& s);

struct triangle_options {
  ingot::triangle triangle = ingot::triangle::lower;
};

struct triangular_vector_options {
  ingot::triangle triangle = ingot::triangle::lower;
  /// Take the diagonal as ones, whatever it holds.
  bool unit_diagonal = false;
};

/// y = alpha a x + beta y.
INGOT_API void gemv(const operand& alpha, const array& a, const array& x, const operand& beta,
                    const array& y);
/// a = alpha x y' + a.
INGOT_API void ger(const operand& alpha, const array& x, const array& y, const array& a);
/// y = alpha a x + beta y, for a symmetric a.
INGOT_API void symv(const operand& alpha, const array& a, const array& x, const operand& beta, const array& y,
                    const triangle_options& options = {});
/// The same for a Hermitian a, whose diagonal's imaginary parts are ignored.
INGOT_API void hemv(const operand& alpha, const array& a, const array& x, const operand& beta, const array& y,
                    const triangle_options& options = {});
/// x = a x, for a triangular a.
INGOT_API void trmv(const array& a, const array& x, const triangular_vector_options& options = {});
/// x = inverse(a) x, for a triangular a. A zero on the diagonal gives infinities or NaN, and no error.
INGOT_API void trsv(const array& a, const array& x, const triangular_vector_options& options = {});

struct symmetric_options {
  /// Where a stands in the product.
  ingot::side side = ingot::side::left;
  ingot::triangle triangle = ingot::triangle::lower;
};

struct triangular_options {
  /// Where a stands in the product.
  ingot::side side = ingot::side::left;
  ingot::triangle triangle = ingot::triangle::lower;
  /// Take the diagonal as ones, whatever it holds.
  bool unit_diagonal = false;
};

/// c = alpha a b + beta c, or with b a on the right side, for a symmetric a.
INGOT_API void symm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                    const symmetric_options& options = {});
/// The same for a Hermitian a, whose diagonal's imaginary parts are ignored.
INGOT_API void hemm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                    const symmetric_options& options = {});

/// c = alpha a a' + beta c, in one triangle.
INGOT_API void syrk(const operand& alpha, const array& a, const operand& beta, const array& c,
                    const triangle_options& options = {});
/// c = alpha a a* + beta c, in one triangle and with a real diagonal. alpha and beta are real.
INGOT_API void herk(const operand& alpha, const array& a, const operand& beta, const array& c,
                    const triangle_options& options = {});
/// c = alpha a b' + alpha b a' + beta c, in one triangle.
INGOT_API void syr2k(const operand& alpha, const array& a, const array& b, const operand& beta,
                     const array& c, const triangle_options& options = {});
/// c = alpha a b* + conj(alpha) b a* + beta c, in one triangle and with a real diagonal. beta is real.
INGOT_API void her2k(const operand& alpha, const array& a, const array& b, const operand& beta,
                     const array& c, const triangle_options& options = {});

/// b = alpha a b, or alpha b a on the right side, for a triangular a.
INGOT_API void trmm(const operand& alpha, const array& a, const array& b,
                    const triangular_options& options = {});
/// The same with the inverse of a. A zero on the diagonal gives infinities or NaN, and no error.
INGOT_API void trsm(const operand& alpha, const array& a, const array& b,
                    const triangular_options& options = {});

/// c = alpha a + beta b.
INGOT_API void geam(const operand& alpha, const array& a, const operand& beta, const array& b,
                    const array& c);

}  // namespace blas

}  // namespace ingot
