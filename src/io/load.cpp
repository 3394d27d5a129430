#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"
#include "ingot/io.hpp"
#include "ingot/memory.hpp"
#include "ingot/views.hpp"
#include "io/npy.hpp"

namespace ingot::detail {
namespace {

constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
constexpr std::int64_t magic_bytes = std::ssize(npy_magic);

std::string take(byte_source& bytes, std::int64_t count) {
  if (count > bytes.left()) fail<file_error>(bytes.source(), "truncated: it ends inside the header");
  if (count > mebibyte)
    fail<file_error>(bytes.source(), "a header of {} bytes is over the 1 MiB limit", count);
  std::string text(count, '\0');
  bytes.read(text);
  return text;
}

std::int64_t take_integer(byte_source& bytes, int width) {
  const std::string digits = take(bytes, width);
  std::int64_t value = 0;
  for (int i = 0; i < width; ++i) value |= std::int64_t{static_cast<std::uint8_t>(digits[i])} << (8 * i);
  return value;
}

void check_magic(byte_source& bytes) {
  const std::string start = take(bytes, std::min(magic_bytes, bytes.left()));
  if (start == npy_magic) return;
  if (start.empty()) fail<file_error>(bytes.source(), "the file is empty");
  if (start.starts_with("PK"))
    fail<file_error>(bytes.source(), "a .npz or zip archive; read it with load_npz");
  if (start.starts_with("\x1f\x8b")) fail<file_error>(bytes.source(), "a gzip file; decompress it first");
  fail<file_error>(bytes.source(), "not a .npy file: it does not start with \\x93NUMPY");
}

template <class Word, class Change>
void change_words(std::span<char> bytes, Change change) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = change(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

void make_native(std::span<char> bytes, const npy_header& header) {
  if (header.type == boolean) change_words<std::uint8_t>(bytes, [](auto byte) { return byte != 0; });
  if (!header.byte_swapped) return;
  const int width = itemsize(real_type(header.type));
  if (width == 2) change_words<std::uint16_t>(bytes, [](auto word) { return __builtin_bswap16(word); });
  if (width == 4) change_words<std::uint32_t>(bytes, [](auto word) { return __builtin_bswap32(word); });
  if (width == 8) change_words<std::uint64_t>(bytes, [](auto word) { return __builtin_bswap64(word); });
}

/// Fills a fresh CPU array.
void read_into(const array& fresh, byte_source& bytes, const npy_header& header) {
  bytes.read(
      {static_cast<char*>(host_bytes(fresh)), static_cast<std::size_t>(fresh.size() * itemsize(header.type))},
      [&](std::span<char> block) { make_native(block, header); });
}

/// Fills a fresh GPU array in pieces, so the host never holds the whole file.
void upload_into(const array& fresh, byte_source& bytes, const npy_header& header) {
  const std::int64_t piece_size = 64 * mebibyte / itemsize(header.type);
  const array flat = reshape(fresh, {fresh.size()});
  for (std::int64_t start = 0; start < flat.size(); start += piece_size) {
    const array piece = empty({std::min(piece_size, flat.size() - start)}, header.type, cpu);
    read_into(piece, bytes, header);
    copy_to(flat(slice(start, start + piece.size())), piece);
  }
}

}  // namespace

npy_header read_npy_header(byte_source& bytes, strings text) {
  check_magic(bytes);
  const std::int64_t version = take_integer(bytes, 2);
  if (version < 1 || version > 3) {
    fail<file_error>(bytes.source(), "format version {}.{} is not one of 1.0, 2.0 and 3.0", version % 256,
                     version / 256);
  }
  return parse_npy_header(bytes.source(), take(bytes, take_integer(bytes, version == 1 ? 2 : 4)), text);
}

std::int64_t npy_data_size(const byte_source& bytes, const npy_header& header) {
  try {
    return checked_size(bytes.source(), header.shape, header.type) * itemsize(header.type);
  } catch (const size_error& failure) {
    throw file_error(failure.what());
  }
}

void check_npy_data_size(const byte_source& bytes, const npy_header& header) {
  const std::int64_t needed = npy_data_size(bytes, header);
  if (bytes.left() == needed) return;
  fail<file_error>(bytes.source(), "{}: shape {} of {} takes {} bytes, and the file holds {}",
                   bytes.left() < needed ? "truncated" : "damaged", header.shape, header.type, needed,
                   bytes.left());
}

array read_npy_data(byte_source& bytes, const npy_header& header, device where) {
  dims stored_shape = header.shape;
  if (header.fortran_order) std::ranges::reverse(stored_shape);
  const array stored = empty(stored_shape, header.type, where);
  where.is_gpu() ? upload_into(stored, bytes, header) : read_into(stored, bytes, header);
  return header.fortran_order ? transpose(stored) : stored;
}

}  // namespace ingot::detail

namespace ingot {

array load(const std::string& path, device where) {
  using namespace detail;
  const input_file file("load", path);
  file_stretch bytes(file.source(), file, 0, file.size());
  const npy_header header = read_npy_header(bytes);
  const std::int64_t needed = npy_data_size(bytes, header);
  // Only another array may follow. Other spare bytes mean a wrong shape, or a transfer in text mode.
  if (bytes.left() <= needed || file.read_at_most(bytes.position() + needed, magic_bytes) != npy_magic) {
    check_npy_data_size(bytes, header);
  }
  return read_npy_data(bytes, header, where);
}

}  // namespace ingot
