#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"
#include "ingot/matmul.hpp"
#include "ingot/nn/activation.hpp"

// The input has shape (batch, channels, space...) and the weights (filters, channels / groups, window...). A
// new result has its channels last in memory if either operand does.
namespace ingot::nn {

enum class conv_mode {
  /// What networks call convolution.
  cross_correlation,
  /// With the window reversed along each axis of space.
  convolution,
};

enum class conv_algorithm {
  /// oneDNN, cuDNN, a kernel for filters that see one channel, or `matmul`, as the case suits.
  automatic,
  /// Gathers the windows into matrices and multiplies them. It has no plan to make on its first call.
  matmul,
};

/// The result is activation(alpha * sums + beta * residual + bias).
struct conv_options {
  /// Each of these four has one entry for every axis of space, or one for all.
  dims stride = 1;
  /// Zeros before each axis, and after it too unless `padding_after` is given.
  dims padding = 0;
  dims padding_after{};
  dims dilation = 1;
  /// The channels and the filters are cut into so many groups, each of which sees only its own.
  std::int64_t groups = 1;
  conv_mode mode = conv_mode::cross_correlation;

  /// One value for each filter.
  std::optional<array> bias{};
  nn::activation activation{};
  double alpha = 1;
  /// By default 1 if there is a residual, else 0. If it is 0, the residual is not read.
  std::optional<double> beta{};
  /// An array of the result's shape. By default, what `out` holds.
  std::optional<array> residual{};
  /// Where to write the result, which the call then returns.
  std::optional<array> out{};
  /// The result's type. By default `out`'s, else the operands' common type, but int32 for narrower integers.
  std::optional<ingot::dtype> dtype{};

  product_precision precision = product_precision::full;
  /// Gives the same bits each time, on one machine.
  bool deterministic = false;
  conv_algorithm algorithm = conv_algorithm::automatic;
};

/// A convolution over one, two or three axes of space. 16-bit floats are summed in float32, and integers
/// exactly.
INGOT_API array conv1d(const array& x, const array& weights, const conv_options& options = {});
INGOT_API array conv2d(const array& x, const array& weights, const conv_options& options = {});
INGOT_API array conv3d(const array& x, const array& weights, const conv_options& options = {});

/// The gradient for a convolution's input, given that for its result: the transposed convolution. The
/// options are the convolution's, with no bias or activation.
INGOT_API array conv_input_gradient(const array& gradient, const array& weights, const dims& input_shape,
                                    const conv_options& options = {});
/// The same for its weights.
INGOT_API array conv_weight_gradient(const array& gradient, const array& x, const dims& weight_shape,
                                     const conv_options& options = {});

/// A copy of x with the same shape, whose axis 1 is innermost in memory. copy() puts channels first again.
INGOT_API array channels_last(const array& x);

}  // namespace ingot::nn
