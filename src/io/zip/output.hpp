#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <string_view>

#include "io/zip/backend.hpp"

namespace ingot::detail::archives {

/// A file that grows at its end, with a few steps back to patch a header. Another thread writes each full
/// buffer, while this one fills the next. Failures are std::system_error.
class output {
 public:
  explicit output(zip_target target) : target_(target) {}

  std::int64_t size() const { return start_ + std::ssize(filling_); }
  std::int64_t position() const { return position_; }
  /// To no further than size().
  void seek(std::int64_t position) { position_ = position; }
  void write(std::string_view bytes);
  /// Writes what is left.
  void finish();

 private:
  void write_at(std::int64_t offset, std::string_view bytes) const;
  void append_at(std::int64_t offset, std::string_view bytes) const;
  void wait();

  zip_target target_;
  std::int64_t position_ = 0;
  /// Where `filling_` goes in the file.
  std::int64_t start_ = 0;
  std::string filling_;
  std::string leaving_;
  /// Last, so that its thread ends before the buffers go.
  std::future<void> written_;
};

}  // namespace ingot::detail::archives
