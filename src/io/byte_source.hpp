#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include "ingot/export.hpp"
#include "io/input_file.hpp"

namespace ingot::detail {

/// A known number of bytes, read in order. Every failure is a file_error.
class INGOT_API byte_source {
 public:
  /// Gets each block of a read, from any thread, while that is still in the processor's cache.
  using block_action = std::function<void(std::span<char>)>;
  /// A multiple of every element's size.
  static constexpr std::int64_t block_bytes = std::int64_t{1} << 19;

  byte_source(std::string source, std::int64_t size) : source_(std::move(source)), left_(size) {}
  byte_source(const byte_source&) = delete;
  byte_source& operator=(const byte_source&) = delete;
  virtual ~byte_source() = default;

  /// The start of each error message.
  const std::string& source() const { return source_; }
  std::int64_t left() const { return left_; }

  /// Fills `destination`, which is no longer than left().
  void read(std::span<char> destination, const block_action& each = {}) {
    left_ -= std::ssize(destination);
    fill(destination, each);
  }

 private:
  /// By now left() does not count these bytes.
  virtual void fill(std::span<char> destination, const block_action& each) = 0;

  std::string source_;
  std::int64_t left_;
};

/// What a CRC-32 must come to, and a function that works out that of one block.
struct checksum {
  std::uint32_t expected = 0;
  std::uint32_t (*of_block)(std::span<const char>) = nullptr;
};

[[noreturn]] INGOT_API void fail_checksum(const byte_source& bytes);

/// A stretch of a file. One core cannot keep up with the page cache, so all take a share of a long read.
class file_stretch final : public byte_source {
 public:
  file_stretch(std::string source, const input_file& file, std::int64_t start, std::int64_t size,
               checksum check = {})
      : byte_source(std::move(source), size), file_(file), position_(start), check_(check) {}

  std::int64_t position() const { return position_; }

 private:
  void fill(std::span<char> destination, const block_action& each) override;

  const input_file& file_;
  std::int64_t position_;
  checksum check_;
  std::uint32_t crc_ = 0;
};

}  // namespace ingot::detail
