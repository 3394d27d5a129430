#include "sparse/file/text_source.hpp"

#include <zlib.h>

#include "io/input_file.hpp"

namespace ingot::detail::sparse {

text_source::buffer text_source::make_buffer() { return buffer(new char[block_bytes]); }

text_source::text_source(std::string_view operation, const std::string& path) : file_(nullptr, gzclose) {
  input_file opened(operation, path);
  name_ = opened.source();
  file_.reset(gzdopen(opened.descriptor(), "rb"));
  if (!file_) fail<memory_error>(name_, "no memory to open it");
  opened.release();
  gzbuffer(file_.get(), 1 << 16);
}

std::size_t text_source::read(char* destination, std::size_t count) {
  const int got = gzread(file_.get(), destination, static_cast<unsigned>(count));
  // A stream that is cut short reads without failing, and only the status tells.
  int status = Z_OK;
  const std::string_view message = gzerror(file_.get(), &status);
  if (status == Z_OK) return static_cast<std::size_t>(got);
  // zlib starts its message with its own name for the descriptor.
  fail<file_error>(name_, "{}: {}", status == Z_ERRNO ? "cannot read it" : "the gzip data is damaged",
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

}  // namespace ingot::detail::sparse
