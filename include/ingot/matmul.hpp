#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingot/array.hpp"

// Matrix products, with their epilogues.
namespace ingot {

/// How exactly a GPU multiplies float32 and complex64. Anything but `full` only permits less: where it gains
/// nothing, as on the CPU, the product is done in full.
enum class product_precision {
  full,
  /// Each element as two float16 terms: 22 bits, counted from near the largest of its row or column.
  two_terms,
  /// Each element rounded to 11 bits.
  tf32,
};

/// Which of a GPU's units multiply. A type that the chosen units cannot take runs on the others.
enum class product_algorithm { automatic, plain_cores, tensor_cores };

struct product_method {
  product_precision precision = product_precision::full;
  product_algorithm algorithm = product_algorithm::automatic;
  /// The inner axis is cut into so many parts, which are multiplied side by side and then added. 0 chooses.
  int split_k = 0;
};

enum class activation {
  none,
  relu,
  /// x times the normal distribution function of x.
  gelu,
  /// The usual approximation of that by tanh.
  gelu_tanh,
  sigmoid,
};

/// The result is clip(activation(scale * product + bias), min, max).
struct matmul_options {
  /// The result's type. By default the operands' common type, but int32 for int8.
  std::optional<ingot::dtype> dtype{};
  /// A number, or an array of rank 0.
  operand scale = 1;
  /// Broadcast to the result's shape, and converted to its type.
  std::optional<array> bias{};
  ingot::activation activation = ingot::activation::none;
  std::optional<scalar> min{};
  std::optional<scalar> max{};
  product_method method{};
};

/// The matrix product, by NumPy's rules: a vector is a row on the left and a column on the right, and
/// leading axes are batch axes that broadcast. 16-bit floats are summed in float32. Integers are exact, and
/// wrap.
INGOT_API array matmul(const array& a, const array& b, const matmul_options& options = {});

/// matmul of each pair. The sizes may differ from pair to pair; small pairs share a launch.
INGOT_API std::vector<array> matmul(const std::vector<array>& a, const std::vector<array>& b,
                                    const matmul_options& options = {});

/// A complex array kept as two real ones of the same shape.
struct planar {
  array real;
  array imag;
};

/// The complex product, with no copy into interleaved form.
INGOT_API planar planar_matmul(const planar& a, const planar& b, const product_method& method = {});

namespace blas {

/// c = alpha a b + beta c, in place, for matrices whose batch axes broadcast to c's. alpha and beta are
/// numbers or arrays of rank 0. If beta is 0, what c held is ignored, and if alpha is 0, a and b are.
INGOT_API void gemm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                    const product_method& method = {});

}  // namespace blas

}  // namespace ingot
