#pragma once

#include <utility>

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail {

inline void require_floating(const char* operation, dtype type) {
  if (!is_floating(type)) fail<type_error>(operation, "{} is not a real floating-point type", type);
}

/// Throws unless an array of parameters can be read back and compared.
inline void require_checkable(const char* operation, const array& values) {
  if (is_complex(values.dtype())) fail<type_error>(operation, "{} is not a real type", values.dtype());
  refuse_if_recording(operation, "it reads an array of parameters back to check them");
}

/// The least and greatest of an array of parameters, read back to be checked: NaN if any is, 0 for none.
inline std::pair<double, double> checked_extremes(const char* operation, const array& values) {
  require_checkable(operation, values);
  if (values.size() == 0) return {0, 0};
  const array least = min(values);
  const array greatest = max(values);
  return {least.item<double>(), greatest.item<double>()};
}

}  // namespace ingot::detail
