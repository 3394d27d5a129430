#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/fail.hpp"

namespace ingot::detail {
namespace {

[[noreturn]] void fail_with_code(std::string_view source, int code) {
  fail<file_error>(source, "{}", std::generic_category().message(code));
}

}  // namespace

input_file::input_file(std::string_view operation, const std::string& path)
    : source_(fmt::format("{}: '{}'", operation, path)) {
  if (path.find('\0') != std::string::npos) fail<file_error>(operation, "the path holds a NUL byte");
  // Without O_NONBLOCK, opening a pipe that has no writer would wait for ever.
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (descriptor_ < 0) fail_with_code(source_, errno);

  struct stat status {};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    fail<file_error>(source_, "{}",
                     S_ISDIR(status.st_mode) ? "a directory, not a file" : "not a regular file");
  }
  size_ = status.st_size;
}

input_file::~input_file() { ::close(descriptor_); }

void input_file::read(std::int64_t offset, std::span<char> destination) const {
  while (!destination.empty()) {
    const ssize_t count = ::pread(descriptor_, destination.data(), destination.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_code(source_, errno);
    if (count == 0) fail<file_error>(source_, "the file shrank while it was being read");
    destination = destination.subspan(static_cast<std::size_t>(count));
    offset += count;
  }
}

std::string input_file::read_at_most(std::int64_t offset, std::int64_t count) const {
  std::string bytes(static_cast<std::size_t>(std::clamp<std::int64_t>(size_ - offset, 0, count)), '\0');
  read(offset, bytes);
  return bytes;
}

}  // namespace ingot::detail
