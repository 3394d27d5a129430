#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/queue.hpp"
#include "core/static_vector.hpp"
#include "core/trace.hpp"
#include "fusion/ops.hpp"
#include "ingot/dims.hpp"
#include "ingot/math_mode.hpp"

// One kernel's worth of work: a flat program, the memory that it reads and writes, and the axes to run over.
namespace ingot::detail {

/// A pending expression past either limit splits itself.
inline constexpr int max_operations = 96;
inline constexpr int max_inputs = 32;
inline constexpr int max_outputs = 16;

// Room for the limits, for the operation that passes them, and for the conversions round each operation.
inline constexpr int max_accessors = max_operations + max_inputs + max_outputs + 8;
inline constexpr int max_instructions = 14 * (max_operations + max_outputs);
inline constexpr int max_constants = 6 * (max_operations + max_outputs);
/// A back end may add two axes of length 1.
inline constexpr int max_axes = max_rank + 2;

struct instruction {
  opcode op;
  dtype type : 8;
  /// Earlier instructions. For load and index, an accessor; for constant, its first word; for draw, both;
  /// for custom, its function, its first entry in call_arguments, and their count.
  std::uint16_t arguments[3];
};
static_assert(sizeof(instruction) == 8, "programs are compared as bytes");

/// An affine function of the position: an address in memory, or an element index.
struct accessor {
  /// The element at position 0; null for an index.
  std::byte* address;
  /// The index at position 0.
  std::int64_t origin;
  dtype type;
  std::int64_t strides[max_axes];

  bool is_index() const { return address == nullptr; }
};

struct reduction_step {
  reducer_kind kind;
  double divisor;
  /// For argmin, argmax and find, the accessor that numbers the reduced elements.
  int position_accessor;
};

struct custom_definition;

struct job {
  queue* stream = nullptr;
  math_mode mode;
  static_vector<std::int64_t, max_axes> lengths;
  static_vector<instruction, max_instructions> program;
  /// The program's cost for one element, in additions.
  int cost = 0;
  /// The instruction that gives each output. Output i is accessor i.
  static_vector<std::uint16_t, max_outputs> results;
  static_vector<accessor, max_accessors> accessors;
  static_vector<std::uint64_t, max_constants> constants;
  static_vector<const custom_definition*, max_operations + max_outputs> functions;
  static_vector<std::uint16_t, max_constants> call_arguments;
  /// If set, the one result is reduced along each axis on which the output's stride is 0.
  std::optional<reduction_step> reduction;

  int rank() const { return lengths.size(); }
  bool is_reduced(int axis) const { return reduction && accessors[0].strides[axis] == 0; }
  /// The instructions that one reads.
  std::span<const std::uint16_t> operands_of(const instruction& code) const {
    if (code.op == opcode::custom) return {&call_arguments[code.arguments[1]], code.arguments[2]};
    return {code.arguments, static_cast<std::size_t>(info(code.op).arity)};
  }
  INGOT_API std::int64_t size() const;

  /// Drops axes of length 1, puts the fastest in memory last, and joins those that every accessor can.
  /// At least one axis is left.
  INGOT_API void simplify_axes();
  /// Adds a last axis of length 1.
  INGOT_API void append_axis();
  INGOT_API void move_axis(int from, int to);
  /// The axis, if not the last, along which the accessor runs through memory fastest.
  INGOT_API std::optional<int> crossing_axis(const accessor& input) const;
};

traffic traffic_of(const job& work);
/// Such as "multiply exp sum over (4, 100) to float32".
INGOT_API std::string describe(const job& work);

}  // namespace ingot::detail
