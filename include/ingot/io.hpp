#pragma once

#include <iosfwd>
#include <string>

#include "ingot/array.hpp"

// Saving, loading and printing arrays.
namespace ingot {

/// Reads a NumPy .npy file.
INGOT_API array load(const std::string& path, device where = default_device());
/// Writes a NumPy .npy file. The path holds either its old content or all of the new.
INGOT_API void save(const std::string& path, const array& x);

/// The values as NumPy prints them, with the middle of a large array left out.
INGOT_API std::string to_string(const array& x);
INGOT_API std::ostream& operator<<(std::ostream& out, const array& x);

}  // namespace ingot
