#include "io/byte_source.hpp"

#include <zlib.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace ingot::detail {

void fail_checksum(const byte_source& bytes) {
  fail<file_error>(bytes.source(), "damaged: the data does not match its CRC-32");
}

void file_stretch::fill(std::span<char> destination, const block_action& each) {
  constexpr std::int64_t fewest_blocks_to_share = 8;
  const std::int64_t blocks = divide_up(std::ssize(destination), block_bytes);
  const auto block_at = [&](std::int64_t index) {
    const std::int64_t start = index * block_bytes;
    return destination.subspan(start, std::min(block_bytes, std::ssize(destination) - start));
  };
  std::vector<std::uint32_t> crcs(check_.of_block != nullptr ? blocks : 0);
  std::exception_ptr failure;
#pragma omp parallel for schedule(static) if (blocks >= fewest_blocks_to_share)
  for (std::int64_t index = 0; index < blocks; ++index) {
    try {
      const std::span<char> block = block_at(index);
      file_.read(position_ + index * block_bytes, block);
      if (!crcs.empty()) crcs[index] = check_.of_block(block);
      if (each) each(block);
    } catch (...) {
#pragma omp critical(ingot_load_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  position_ += std::ssize(destination);

  for (std::int64_t index = 0; index < std::ssize(crcs); ++index) {
    crc_ = crc32_combine(crc_, crcs[index], std::ssize(block_at(index)));
  }
  if (check_.of_block != nullptr && left() == 0 && crc_ != check_.expected) fail_checksum(*this);
}

}  // namespace ingot::detail
