#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "core/fail.hpp"
#include "io/input_file.hpp"

struct gzFile_s;

namespace ingot::detail::sparse {

/// The text of a plain or gzip file, in order and in whole lines. Every failure is a file_error.
class text_source {
 public:
  /// The most that next() returns, and so the longest line. A block and its entries fit a core's cache.
  static constexpr std::size_t block_bytes = std::size_t{1} << 19;
  using buffer = std::unique_ptr<char[]>;  // NOLINT(modernize-avoid-c-arrays): left uninitialised.

  static buffer make_buffer();

  text_source(std::string_view operation, const std::string& path);

  /// The next lines, put in `space`; nothing at the end. Each ends in a newline, but for one that is too
  /// long.
  std::string_view next(const buffer& space);
  /// The same for threads that share the source under a lock, which it releases as early as it can.
  std::string_view next(const buffer& space, std::unique_lock<std::mutex> sharing);
  /// Has the next call start with the end of what the last one returned.
  void put_back(std::string_view lines) { held_.insert(0, lines); }
  /// Whether all that is left fits one block.
  bool in_last_block() const { return ended_; }

  /// The start of each error message: the operation and the path.
  const std::string& name() const { return opened_.source(); }

  template <class... Arguments>
  [[noreturn]] void fail_at(std::int64_t line, fmt::format_string<Arguments...> cause,
                            Arguments&&... arguments) const {
    fail<file_error>(name(), "line {}: {}", line, fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

 private:
  std::size_t read(char* destination, std::size_t count);

  input_file opened_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string held_;
  bool ended_ = false;
};

inline constexpr std::string_view line_too_long = "the line is longer than the limit of 512 KiB";

}  // namespace ingot::detail::sparse
