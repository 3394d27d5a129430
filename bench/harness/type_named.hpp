#pragma once

#include <stdexcept>
#include <string>

#include "ingot/ingot.hpp"

namespace bench {

inline ingot::dtype type_named(const std::string& name) {
  for (const ingot::dtype type : ingot::all_dtypes) {
    if (name == ingot::to_string(type)) return type;
  }
  throw std::runtime_error("no such type");
}

}  // namespace bench
