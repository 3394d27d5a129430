#include <isa-l.h>

#include <algorithm>

#include "core/fail.hpp"
#include "io/zip/parts.hpp"

namespace ingot::detail::archives {
namespace {

class inflated_member final : public byte_source {
 public:
  inflated_member(std::string source, const input_file& file, const zip_entry& entry)
      : byte_source(std::move(source), entry.size),
        file_(file),
        position_(entry.start),
        end_(entry.start + entry.packed_size),
        expected_crc_(entry.crc),
        packed_(std::min(entry.packed_size, block_bytes / 2), '\0') {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR;  // no wrapper, but a CRC-32
  }

 private:
  void fill(std::span<char> destination, const block_action& each) override {
    while (!destination.empty()) {
      const std::span<char> block = destination.first(std::min(block_bytes, std::ssize(destination)));
      if (!inflate_into(block)) fail<file_error>(source(), "damaged: it is shorter than the archive says");
      if (each) each(block);
      destination = destination.subspan(block.size());
    }
    if (left() > 0) return;
    if (char more = 0; inflate_into({&more, 1})) {
      fail<file_error>(source(), "damaged: it is longer than the archive says");
    }
    if (state_.crc != expected_crc_) fail_checksum(*this);
  }

  /// False if the data ends first.
  bool inflate_into(std::span<char> block) {
    state_.next_out = reinterpret_cast<std::uint8_t*>(block.data());
    state_.avail_out = static_cast<std::uint32_t>(block.size());
    while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
      if (state_.avail_in == 0) refill();
      const auto before = std::pair(state_.avail_in, state_.avail_out);
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) fail<file_error>(source(), "damaged: it does not inflate");
      if (before == std::pair(state_.avail_in, state_.avail_out)) break;
    }
    return state_.avail_out == 0;
  }

  void refill() {
    const std::int64_t count = std::min(std::ssize(packed_), end_ - position_);
    file_.read(position_, std::span(packed_).first(count));
    position_ += count;
    state_.next_in = reinterpret_cast<std::uint8_t*>(packed_.data());
    state_.avail_in = static_cast<std::uint32_t>(count);
  }

  const input_file& file_;
  std::int64_t position_;
  std::int64_t end_;
  std::uint32_t expected_crc_;
  std::string packed_;
  inflate_state state_;
};

}  // namespace

std::unique_ptr<byte_source> inflate(std::string source, const input_file& file, const zip_entry& entry) {
  return std::make_unique<inflated_member>(std::move(source), file, entry);
}

}  // namespace ingot::detail::archives
