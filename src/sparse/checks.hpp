#pragma once

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "sparse/csr.hpp"

// What the builders and the operations on entries ask of their arguments.
namespace ingot::detail::sparse {

/// It leaves sums of a few indices far from overflow.
inline constexpr std::int64_t longest_side = std::int64_t{1} << 56;

inline void require_matrix_shape(const char* operation, const dims& shape) {
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) {
    fail<shape_error>(operation, "{} is not the shape of a matrix", shape);
  }
  if (shape[0] > longest_side || shape[1] > longest_side) {
    fail<size_error>(operation, "shape {} has a length above 2^56", shape);
  }
}

inline void require_value_type(const char* operation, dtype type) {
  if (type != value_type_for(type)) fail<type_error>(operation, "a sparse matrix cannot hold {}", type);
}

inline void require_values(const char* operation, const array& x, const dims& shape, device where,
                           const char* name = "values") {
  require_same_device(operation, where, x.device());
  if (x.shape() != shape)
    fail<shape_error>(operation, "the {} have shape {}, not {}", name, x.shape(), shape);
}

inline void require_indices(const char* operation, const array& x, const dims& shape, device where,
                            const char* name) {
  require_values(operation, x, shape, where, name);
  if (!is_integer(x.dtype())) fail<type_error>(operation, "the {} are {}, not integers", name, x.dtype());
}

inline void require_block(const char* operation, const dims& shape, const dims& block) {
  const auto divides = [&](int axis) {
    return block[axis] > 0 && block[axis] < INT32_MAX && shape[axis] % block[axis] == 0;
  };
  if (block.size() != 2 || !divides(0) || !divides(1)) {
    fail<shape_error>(operation, "blocks of shape {} do not tile shape {}", block, shape);
  }
}

/// For a result whose size depends on the data.
inline void refuse_recording(const char* operation) {
  refuse_if_recording(operation, "it waits for the size of its result");
}

/// A copy of a caller's compressed rows, or columns, checked and put in order. `shape` is that of the lines.
csr from_compressed(const char* operation, const char* line, const dims& shape, const array& offsets,
                    const array& indices, const array& values);
/// The same for a caller's triplets.
csr from_entries(const char* operation, const dims& shape, const array& rows, const array& columns,
                 const array& values);

}  // namespace ingot::detail::sparse
