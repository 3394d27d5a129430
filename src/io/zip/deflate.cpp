#include "io/zip/deflate.hpp"

#define ZLIB_CONST
#include <omp.h>
#include <zlib.h>

#include <algorithm>
#include <exception>

#include "core/shape.hpp"
#include "io/zip/parts.hpp"

namespace ingot::detail::archives {
namespace {

constexpr std::int64_t slice_bytes = std::int64_t{1} << 18;
constexpr std::size_t window_bytes = std::size_t{1} << MAX_WBITS;
/// On index arrays it is three to four times as fast as NumPy's level 6, for files up to 4% larger.
constexpr int level = 4;
constexpr int memory_level = 8;

const Bytef* bytes_of(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

/// `history` is what came just before, which matches may point into.
std::string pack(std::string_view history, std::string_view head, std::string_view slice, bool is_last) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  if (!history.empty()) deflateSetDictionary(&stream, bytes_of(history), history.size());
  constexpr std::size_t flush_bytes = 16;
  std::string packed(deflateBound(&stream, head.size() + slice.size()) + flush_bytes, '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  // With room for the bound, these calls cannot fail or stop short.
  for (const auto& [piece, flush] :
       {std::pair(head, Z_NO_FLUSH), {slice, is_last ? Z_FINISH : Z_SYNC_FLUSH}}) {
    stream.next_in = bytes_of(piece);
    stream.avail_in = piece.size();
    deflate(&stream, flush);
  }
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

std::string_view deflater::next() {
  if (handed_out_ == batch_.size()) pack_batch();
  return batch_.empty() ? std::string_view() : batch_[handed_out_++];
}

void deflater::pack_batch() {
  constexpr std::int64_t slices_for_each_thread = 8;
  const std::int64_t slices = std::max<std::int64_t>(divide_up(std::ssize(body_), slice_bytes), 1);
  const std::int64_t count =
      std::min(slices - slices_packed_, slices_for_each_thread * omp_get_max_threads());
  const auto slice_at = [&](std::int64_t i) {
    return body_.substr((slices_packed_ + i) * slice_bytes, slice_bytes);
  };
  batch_.assign(count, {});
  handed_out_ = 0;
  std::vector<std::uint32_t> crcs(count);
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t index = slices_packed_ + i;
    try {
      batch_[i] = index == 0 ? pack({}, head_, slice_at(i), slices == 1)
                             : pack(body_.substr(index * slice_bytes - window_bytes, window_bytes), {},
                                    slice_at(i), index + 1 == slices);
      crcs[i] = crc32_of(slice_at(i));
    } catch (...) {
#pragma omp critical(ingot_deflate_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  if (slices_packed_ == 0) crc_ = crc32_of(head_);
  for (std::int64_t i = 0; i < count; ++i) crc_ = crc32_combine(crc_, crcs[i], std::ssize(slice_at(i)));
  slices_packed_ += count;
}

}  // namespace ingot::detail::archives
