#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::sparse {

/// Checks the shapes, types and offsets of a caller's compressed rows, or columns. `shape` is that of the
/// lines.
void require_compressed(const char* operation, const char* line, const dims& shape, const array& offsets,
                        const array& indices, const array& values);

}  // namespace ingot::detail::sparse
