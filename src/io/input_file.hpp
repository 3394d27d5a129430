#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ingot/export.hpp"

namespace ingot::detail {

/// A regular file, open for reading at any offset from any thread. Every failure is a file_error.
class INGOT_API input_file {
 public:
  input_file(std::string_view operation, const std::string& path);
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file();

  /// The start of each error message: the operation and the path.
  const std::string& source() const { return source_; }
  std::int64_t size() const { return size_; }

  int descriptor() const { return descriptor_; }

  /// Fills all of `destination`.
  void read(std::int64_t offset, std::span<char> destination) const;
  /// `count` bytes, or fewer where the file ends.
  std::string read_at_most(std::int64_t offset, std::int64_t count) const;

 private:
  std::string source_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
};

}  // namespace ingot::detail
