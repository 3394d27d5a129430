#pragma once

#include <span>
#include <string_view>

#include "core/node.hpp"
#include "fusion/custom.hpp"
#include "fusion/ops.hpp"

// Makes pending arrays. `operation` names the caller in errors.
namespace ingot::detail {

/// Why a pending array is made.
enum class purpose : bool {
  /// For the program. It is evaluated at once if it reads external memory, or if fusion is off.
  result,
  /// For the caller to use up at once.
  intermediate,
};

struct signature {
  opcode op;
  /// The type that the operands are converted to.
  dtype input;
  dtype result;
  /// For a custom operation, the node that holds its definition.
  node* function = nullptr;

  dtype type_of_operand(int i) const {
    if (function != nullptr) return definition_in(*function).host.parameters[i];
    return op == opcode::where && i == 0 ? boolean : input;
  }
};

/// The type that an operand counts as when it is written into `target`. An integer suits any integer type,
/// whose range is checked when it is encoded.
inline dtype written_type(const operand& x, dtype target) {
  if (!x.is_number()) return x.values().dtype();
  return is_integer(x.number().type()) && is_integer(target) ? target : x.number().type();
}

/// The operation on broadcast operands, at least one of which is an array. It takes their handles.
array make_pending(std::string_view operation, const signature& types, std::span<operand* const> operands,
                   purpose why = purpose::result);

/// A fill (opcode::convert of one constant), opcode::index, or opcode::draw.
array make_generator(std::string_view operation, opcode op, const dims& shape, dtype type, device where,
                     std::span<const constant> constants = {});

/// Each element's row-major position, as int64.
inline array positions(std::string_view operation, const dims& shape, device where) {
  return make_generator(operation, opcode::index, shape, int64, where);
}

/// The operation, with its types chosen by the table. It takes the operands' handles.
array apply(opcode op, std::span<operand* const> operands, purpose why = purpose::result);

/// x in another type, as a new array.
array convert(array x, dtype type, purpose why = purpose::result);

}  // namespace ingot::detail
