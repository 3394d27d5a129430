#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/module.hpp"
#include "ingot/array.hpp"
#include "io/byte_source.hpp"

// Zip archives. They are in a module because libzip brings a cryptography library with it.
namespace ingot::detail {

enum class zip_method : std::uint8_t { stored, deflated, encrypted, other };

/// What an archive's directory says of a member. No size is negative, but any may be a lie.
struct zip_entry {
  std::string name;
  zip_method method = zip_method::other;
  /// Where its packed bytes lie in the file. There are none unless it is stored or deflated.
  std::int64_t start = 0;
  std::int64_t packed_size = 0;
  std::int64_t size = 0;
  std::uint32_t crc = 0;
};

/// A member's bytes, in two pieces.
struct zip_content {
  std::string head;
  std::string_view body;
  /// Keeps `body` alive.
  array holder;
};

struct zip_member {
  std::string name;
  /// Called when its turn comes, so that the host holds one at a time.
  std::function<zip_content()> make;
};

struct zip_target {
  /// Of an empty file.
  int descriptor;
  /// Whether the caller will wait for the disk.
  bool will_flush;
};

class INGOT_API zip_backend : public backend {
 public:
  virtual std::vector<zip_entry> list(const input_file& file) const = 0;
  /// A deflated member. Its last read checks its length and its CRC-32.
  virtual std::unique_ptr<byte_source> inflate(std::string source, const input_file& file,
                                               const zip_entry& entry) const = 0;
  virtual decltype(checksum::of_block) crc32_function() const = 0;
  /// The system's failures are std::system_error.
  virtual void write(std::string_view operation, zip_target target, std::span<const zip_member> members,
                     bool compressed) const = 0;
};

inline const zip_backend& zip_library() { return load<zip_backend>(module_id::zip_cpu); }

}  // namespace ingot::detail
