#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::detail::archives {

/// One deflate stream, made by all cores in slices that each end on a byte. It is the same for any number.
class deflater {
 public:
  /// Both pieces must outlive it.
  deflater(std::string_view head, std::string_view body) : head_(head), body_(body) {}

  /// The next packed bytes, which last until the next call. Empty at the end.
  std::string_view next();
  /// Of the input, once all has been packed.
  std::uint32_t crc() const { return crc_; }

 private:
  void pack_batch();

  std::string_view head_;
  std::string_view body_;
  std::int64_t slices_packed_ = 0;
  std::vector<std::string> batch_;
  std::size_t handed_out_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace ingot::detail::archives
