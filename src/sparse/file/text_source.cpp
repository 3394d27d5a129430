#include "sparse/file/text_source.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

namespace ingot::detail::sparse {

text_source::buffer text_source::make_buffer() { return buffer(new char[block_bytes]); }

text_source::text_source(std::string_view operation, const std::string& path)
    : opened_(operation, path), file_(nullptr, gzclose) {
  const int copy = ::fcntl(opened_.descriptor(), F_DUPFD_CLOEXEC, 0);
  file_.reset(gzdopen(copy, "rb"));
  if (!file_) {
    ::close(copy);
    fail<file_error>(name(), "too many open files, or no memory");
  }
  gzbuffer(file_.get(), 1 << 16);
}

std::size_t text_source::read(char* destination, std::size_t count) {
  const int got = gzread(file_.get(), destination, static_cast<unsigned>(count));
  // A stream that is cut short reads without failing, and only the status tells.
  int status = Z_OK;
  const std::string_view message = gzerror(file_.get(), &status);
  if (status == Z_OK) return static_cast<std::size_t>(got);
  // zlib starts its message with its own name for the descriptor.
  fail<file_error>(name(), "{}: {}", status == Z_ERRNO ? "cannot read it" : "the gzip data is damaged",
                   message.substr(message.find(": ") + 2));
}

std::string_view text_source::next(const buffer& space) {
  std::size_t size = held_.copy(space.get(), block_bytes);
  held_.clear();
  if (!ended_) {
    size += read(space.get() + size, block_bytes - size);
    ended_ = size < block_bytes;
    if (ended_ && size > 0 && space[size - 1] != '\n') space[size++] = '\n';
  }
  const std::string_view text(space.get(), size);
  const std::size_t last = text.rfind('\n');
  if (last == std::string_view::npos) return text;
  held_ = text.substr(last + 1);
  return text.substr(0, last + 1);
}

std::string_view text_source::next(const buffer& space, std::unique_lock<std::mutex> sharing) {
  // Copying plain text from the page cache in turn would keep eight cores busy and no more. Only the end of a
  // block is needed to tell where the next one starts.
  constexpr std::size_t end_bytes = 1024;
  constexpr std::size_t body_bytes = block_bytes - end_bytes;
  const std::int64_t start = gztell(file_.get()) - std::ssize(held_);
  const bool is_inside = !ended_ && opened_.size() - start > static_cast<std::int64_t>(block_bytes);
  if (!is_inside || gzdirect(file_.get()) == 0) return next(space);

  opened_.read(start + static_cast<std::int64_t>(body_bytes), {space.get() + body_bytes, end_bytes});
  const std::size_t last = std::string_view(space.get() + body_bytes, end_bytes).rfind('\n');
  if (last == std::string_view::npos) return next(space);
  const std::size_t size = body_bytes + last + 1;
  held_.clear();
  if (gzseek(file_.get(), start + static_cast<std::int64_t>(size), SEEK_SET) < 0) {
    fail<file_error>(name(), "cannot seek in it");
  }
  sharing.unlock();
  opened_.read(start, {space.get(), body_bytes});
  return {space.get(), size};
}

}  // namespace ingot::detail::sparse
