#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "ingot/tensor.hpp"

// One step, c = a b, described axis by axis, for the code that chooses how to run it.
namespace ingot::detail::tensor {

/// Indices into what a step has for each of its tensors.
enum side : std::uint8_t { side_a, side_b, side_c };
inline constexpr side all_sides[] = {side_a, side_b, side_c};

/// Which tensors have an axis, as a bit for each side. A step with one operand has rows, and axes of a alone.
enum class role : std::uint8_t { depth = 0b011, row = 0b101, column = 0b110, batch = 0b111 };

struct step_axis {
  std::int64_t label;
  std::int64_t length;
  role part;
  /// 0 in a tensor that lacks it.
  std::array<std::int64_t, 3> strides;

  void add_to(side tensor, std::int64_t stride) {
    part = static_cast<role>(static_cast<int>(part) | 1 << tensor);
    strides[tensor] = stride;
  }
  bool is_in(side tensor) const { return (static_cast<int>(part) >> tensor & 1) != 0; }
  /// Whether one stride of this tensor runs over `inner` and then over this axis.
  bool continues(const step_axis& inner, side tensor) const {
    return strides[tensor] == inner.strides[tensor] * inner.length;
  }
};

using axis_list = std::vector<step_axis>;

inline double size_of(const axis_list& axes) {
  double size = 1;
  for (const step_axis& axis : axes) size *= static_cast<double>(axis.length);
  return size;
}

/// From the innermost in this tensor outwards. An axis that only repeats elements comes last.
inline void sort_by_stride(axis_list& axes, side tensor) {
  std::ranges::sort(axes, {}, [&](const step_axis& axis) {
    return std::pair(static_cast<std::uint64_t>(std::abs(axis.strides[tensor]) - 1), -axis.label);
  });
}

/// Whether a tensor may pass through a dense copy, whose layout the step chooses.
enum class staging : std::uint8_t {
  optional,
  /// It has another type.
  required,
  /// It does not exist yet, so any layout is free.
  free,
};

struct step_problem {
  axis_list axes;
  std::array<staging, 3> stagings;
  /// The type in which a and b are multiplied.
  dtype type;
  bool on_gpu;
  einsum_options options;
  /// Whether an operand is a pending product, which only the fused route absorbs.
  bool reads_deferred = false;

  bool has(role part) const { return std::ranges::find(axes, part, &step_axis::part) != axes.end(); }
  axis_list with(role part) const {
    axis_list found;
    for (const step_axis& axis : axes) {
      if (axis.part == part) found.push_back(axis);
    }
    return found;
  }
  /// A tensor's axes, from the innermost outwards.
  axis_list of(side tensor) const {
    axis_list found = axes;
    std::erase_if(found, [&](const step_axis& axis) { return !axis.is_in(tensor); });
    sort_by_stride(found, tensor);
    return found;
  }
  double bytes_of(side tensor) const {
    double bytes = itemsize(type);
    for (const step_axis& axis : axes) bytes *= axis.is_in(tensor) ? static_cast<double>(axis.length) : 1;
    return bytes;
  }
};

/// Rough figures for a kind of device. Only their ratios matter, and only to speed.
struct machine {
  double launch_seconds;
  double bytes_per_second;
  double cache_bytes;
  /// Products of float32 elements, in a matrix product and in fused array code.
  double products_per_second;
  double fused_products_per_second;
  /// A matrix product works on tiles of this side, and takes this long for each item of a batch.
  double tile;
  double item_seconds;
};

inline const machine& machine_for(const step_problem& problem) {
  static constexpr machine cpu{3e-7, 4e10, 2e6, 2e11, 5e9, 8, 1e-8};
  static constexpr machine gpu{4e-6, 2.7e12, 2e7, 2.2e13, 2e12, 32, 5e-10};
  return problem.on_gpu ? gpu : cpu;
}

/// How many products of float32 elements one of this type costs on plain cores.
inline double product_weight(dtype type) {
  return (is_complex(type) ? 4 : 1) * (itemsize(real_type(type)) == 8 ? 2 : 1);
}

}  // namespace ingot::detail::tensor
