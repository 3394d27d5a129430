#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/matmul.hpp"

// Tensor contraction, with its plans.
namespace ingot {

namespace detail::tensor {
struct plan;
}

inline constexpr int max_einsum_operands = 4096;

/// In a list of integer modes, what "..." is in text.
inline constexpr std::int64_t ellipsis_mode = -1;

/// The labels of each operand's axes, and of the result's.
class INGOT_API einsum_expression {
 public:
  /// Letters, as NumPy takes them: "ij,jk->ik".
  template <std::convertible_to<std::string_view> Text>
  einsum_expression(const Text& letters) : text_(std::string_view(letters)) {}
  /// Any integers that are not negative: {{{0, 1}, {1, 2}}, {0, 2}}.
  einsum_expression(const std::vector<dims>& operands, const dims& result);
  /// The result has the modes that appear once, in rising order.
  static einsum_expression implicit(const std::vector<dims>& operands);

  /// As errors show it. Modes are written "0 1,1 2->0 2".
  const std::string& text() const { return text_; }
  bool has_modes() const { return has_modes_; }

 private:
  std::string text_;
  bool has_modes_ = false;
};

enum class einsum_goal { time, memory };

struct einsum_options {
  /// The result's type. By default the operands' common type, but int32 for two or more of int8.
  std::optional<ingot::dtype> dtype{};
  einsum_goal minimize = einsum_goal::time;
  product_method method{};
};

/// d = alpha * contraction + beta * c. Each scalar is a number or an array of rank 0. If beta is 0, c is
/// ignored, and if alpha is 0, the operands are.
struct einsum_update {
  operand alpha = 1;
  operand beta = 0;
  /// It broadcasts to d. By default it is d.
  std::optional<array> c{};
};

/// The sum of products over the labels that the result lacks, by NumPy's rules, as a new array.
INGOT_API array einsum(const einsum_expression& expression, const std::vector<array>& operands,
                       const einsum_options& options = {});

template <std::convertible_to<array>... Arrays>
array einsum(const einsum_expression& expression, const Arrays&... operands) {
  return einsum(expression, std::vector<array>{operands...});
}

/// Writes it into d, which gives the result's type and may overlap any other argument.
INGOT_API void einsum_into(const array& d, const einsum_expression& expression,
                           const std::vector<array>& operands, const einsum_update& update = {},
                           const einsum_options& options = {});

enum class einsum_route {
  /// Element-wise products and a sum, in one pass.
  fused,
  matrix_product,
  /// The GPU's kernel for a large tensor and a thin one.
  direct,
};

/// Of n operands, tensor i is operand i, and tensor n + i is the result of step i.
struct einsum_step {
  int left;
  /// Absent if the step only sums or copies `left`.
  std::optional<int> right;
  einsum_route route;
  /// Multiplications and additions of elements.
  double flops;
  /// The size of its result.
  std::int64_t elements;
  /// How many of its operands and its result pass through a copy in another layout or type.
  int copies;
};

/// An einsum worked out once, for operands of given shapes and types on one device. Threads may share it.
class INGOT_API einsum_plan {
 public:
  /// It neither evaluates nor keeps the arrays.
  einsum_plan(const einsum_expression& expression, const std::vector<array>& like,
              const einsum_options& options = {});
  einsum_plan(const einsum_plan& other);
  einsum_plan& operator=(const einsum_plan& other);
  ~einsum_plan();

  /// The operands may have other strides than those planned for.
  array operator()(const std::vector<array>& operands) const;
  template <std::convertible_to<array>... Arrays>
  array operator()(const Arrays&... operands) const {
    return (*this)(std::vector<array>{operands...});
  }
  /// As einsum_into.
  void into(const array& d, const std::vector<array>& operands, const einsum_update& update = {}) const;

  /// The result's shape and type.
  const dims& shape() const;
  ingot::dtype dtype() const;
  /// The steps as they run. There is none if an operand is empty.
  std::vector<einsum_step> order() const;
  double flops() const;
  /// The most that intermediate results and copies hold at one time.
  std::int64_t workspace_bytes() const;

 private:
  const detail::tensor::plan* plan_;
};

/// Sums over the last `count` axes of a and the first `count` of b. The result has a's other axes, then b's.
INGOT_API array tensordot(const array& a, const array& b, int count = 2, const einsum_options& options = {});
/// The same over axis a_axes[i] of a and b_axes[i] of b, for each i.
INGOT_API array tensordot(const array& a, const array& b, const dims& a_axes, const dims& b_axes,
                          const einsum_options& options = {});

}  // namespace ingot
