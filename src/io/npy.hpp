#pragma once

#include <string>
#include <string_view>

#include "ingot/array.hpp"
#include "io/byte_source.hpp"
#include "io/npy_header.hpp"

// One array in the .npy format, as a file or as a member of an archive.
namespace ingot::detail {

/// Leaves `bytes` at the data.
npy_header read_npy_header(byte_source& bytes, strings text = strings::refused);

/// The bytes of data that the header describes.
std::int64_t npy_data_size(const byte_source& bytes, const npy_header& header);
/// Throws unless exactly the data is left. It keeps a header from asking for more memory than that.
void check_npy_data_size(const byte_source& bytes, const npy_header& header);

array read_npy_data(byte_source& bytes, const npy_header& header, device where);

/// An array's file, in two pieces.
struct npy_image {
  std::string prefix;
  std::string_view data{};
  /// Keeps `data` alive.
  array stored{};
};

npy_image make_npy_image(const array& x);

}  // namespace ingot::detail
