#pragma once

#include <string>
#include <string_view>

#include "ingot/dims.hpp"
#include "ingot/dtype.hpp"

// A .npy file is the magic, two version bytes, the header's length, the header (a Python dict), and the data.
namespace ingot::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct npy_header {
  dtype type = float64;
  dims shape;
  bool fortran_order = false;
  /// Whether the data's byte order is the opposite of this machine's.
  bool byte_swapped = false;
};

/// An array of strings can be read as one of their letters' codes, with one more axis.
enum class strings : bool { refused, as_letters };

/// Reads the dict. Throws file_error, with `source` before the cause.
npy_header parse_npy_header(std::string_view source, std::string_view text, strings as);

/// All that precedes the data, byte for byte as NumPy writes it. The type is not bfloat16.
std::string format_npy_prefix(dtype type, const dims& shape, bool fortran_order);
/// The same for a type as NumPy spells it.
std::string format_npy_prefix(std::string_view descr, const dims& shape, bool fortran_order);

/// The start of some text from a file, safe to show on a terminal.
INGOT_API std::string excerpt(std::string_view text);
bool has_control_character(std::string_view text);

}  // namespace ingot::detail
