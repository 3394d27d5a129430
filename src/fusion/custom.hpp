#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/node.hpp"
#include "ingot/custom.hpp"

namespace ingot::detail {

struct custom_definition {
  std::unique_ptr<void, void (*)(void*)> callable;
  host_function host;
  std::string name;
  std::string source;
  /// Equal for two definitions exactly when their names and sources are.
  std::uint32_t source_number;
};

static_assert(max_custom_arguments <= max_operands);

inline const custom_definition& definition_in(const node& holder) {
  return *static_cast<const custom_definition*>(holder.memory->owner);
}

}  // namespace ingot::detail
