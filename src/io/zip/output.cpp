#include "io/zip/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace ingot::detail::archives {

void output::write(std::string_view bytes) {
  constexpr std::size_t buffer_bytes = std::size_t{2} << 20;
  if (position_ < start_) {
    const std::string_view patch = bytes.substr(0, start_ - position_);
    wait();
    write_at(position_, patch);
    position_ += std::ssize(patch);
    bytes.remove_prefix(patch.size());
    if (bytes.empty()) return;
  }
  filling_.replace(position_ - start_, bytes.size(), bytes);
  position_ += std::ssize(bytes);
  if (filling_.size() < buffer_bytes) return;
  wait();
  filling_.swap(leaving_);
  filling_.clear();
  written_ = std::async(std::launch::async, [this, offset = start_] {
    write_at(offset, leaving_);
    // Only a hint: the disk works meanwhile, which leaves little for fsync to wait for.
    ::sync_file_range(descriptor_, offset, std::ssize(leaving_), SYNC_FILE_RANGE_WRITE);
  });
  start_ += std::ssize(leaving_);
}

void output::finish() {
  wait();
  write_at(start_, filling_);
}

void output::write_at(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw std::system_error(errno, std::generic_category());
    bytes.remove_prefix(count);
    offset += count;
  }
}

void output::wait() {
  if (written_.valid()) written_.get();
}

}  // namespace ingot::detail::archives
