#pragma once

#include "ingot/sparse/formats.hpp"

// Sparse matrices over arrays that other code has made, and back. The adapters in this folder use it.
namespace ingot::detail::sparse {

/// A matrix over these arrays, checked. It copies only those whose order or type it cannot use.
INGOT_API ingot::sparse::matrix share_compressed(const char* operation, ingot::sparse::format kind,
                                                 const dims& shape,
                                                 const ingot::sparse::compressed_arrays& parts);
/// The arrays of a CPU matrix, which must already have this format and these types.
INGOT_API ingot::sparse::compressed_arrays lend_compressed(const char* operation,
                                                           const ingot::sparse::matrix& a,
                                                           ingot::sparse::format kind, dtype type,
                                                           dtype index);
/// Those of any matrix, converted to this format and type. No size may be over `greatest`.
INGOT_API ingot::sparse::compressed_arrays convert_compressed(const char* operation,
                                                              const ingot::sparse::matrix& a,
                                                              ingot::sparse::format kind, dtype type,
                                                              std::int64_t greatest);
[[noreturn]] INGOT_API void fail_uncompressed(const char* operation);

}  // namespace ingot::detail::sparse
