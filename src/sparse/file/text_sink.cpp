#include "sparse/file/text_sink.hpp"

#define ZLIB_CONST
#include <strings.h>
#include <zlib.h>

#include <atomic>
#include <exception>
#include <memory>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"

namespace ingot::detail::sparse {
namespace {

/// A gzip file is a series of members, so pieces that are compressed apart can simply be joined.
std::string_view gzip_member(std::string_view operation, std::string_view text, std::string& space) {
  constexpr int with_gzip_wrapper = MAX_WBITS + 16;
  constexpr int level = 4;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, with_gzip_wrapper, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    fail<memory_error>(operation, "no memory for gzip");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  space.resize(deflateBound(&stream, text.size()));
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(space.data());
  stream.avail_out = static_cast<uInt>(space.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) fail<file_error>(operation, "gzip failed");
  return {space.data(), stream.total_out};
}

}  // namespace

void write_text(std::string_view operation, const std::string& path, std::int64_t count,
                const std::function<std::string_view(std::int64_t, std::string&)>& make) {
  const bool gzip = path.size() >= 3 && ::strcasecmp(&path[path.size() - 3], ".gz") == 0;
  const auto produce = [&](const piece_sink& append) {
    std::exception_ptr failure;
    std::atomic<bool> failed = false;
    const auto unless_failed = [&](const auto& step) {
      try {
        if (!failed) step();
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    };
#pragma omp parallel if (count > 2)
    {
      std::string text;
      std::string packed;
#pragma omp for ordered schedule(dynamic)
      for (std::int64_t index = 0; index < count; ++index) {
        std::string_view piece;
        unless_failed([&] {
          piece = make(index, text);
          if (gzip && !piece.empty()) piece = gzip_member(operation, piece, packed);
        });
#pragma omp ordered
        unless_failed([&] { append(piece); });
      }
    }
    if (failure) std::rethrow_exception(failure);
  };
  stream_by_rename(operation, path, produce, durability::user_data);
}

}  // namespace ingot::detail::sparse
