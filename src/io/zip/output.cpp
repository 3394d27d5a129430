#include "io/zip/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace ingot::detail::archives {

void output::write(std::string_view bytes) {
  constexpr std::size_t buffer_bytes = std::size_t{8} << 20;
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
  written_ = std::async(std::launch::async, [this, offset = start_] { append_at(offset, leaving_); });
  start_ += std::ssize(leaving_);
}

void output::finish() {
  wait();
  append_at(start_, filling_);
}

void output::write_at(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(target_.descriptor, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw std::system_error(errno, std::generic_category());
    bytes.remove_prefix(count);
    offset += count;
  }
}

// The two system calls here are only hints.
void output::append_at(std::int64_t offset, std::string_view bytes) const {
  // Writing is quicker into blocks that were reserved together.
  ::fallocate(target_.descriptor, FALLOC_FL_KEEP_SIZE, offset, std::ssize(bytes));
  write_at(offset, bytes);
  // The disk works meanwhile, which leaves little for fsync to wait for.
  if (target_.will_flush)
    ::sync_file_range(target_.descriptor, offset, std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
}

void output::wait() {
  if (written_.valid()) written_.get();
}

}  // namespace ingot::detail::archives
