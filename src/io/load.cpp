#include <algorithm>
#include <cstdint>
#include <cstring>
#include <exception>
#include <span>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"
#include "ingot/io.hpp"
#include "ingot/memory.hpp"
#include "ingot/views.hpp"
#include "io/input_file.hpp"
#include "io/npy_header.hpp"

namespace ingot {
namespace {

using detail::fail;
using detail::input_file;
using detail::npy_header;
using detail::npy_magic;

constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
constexpr auto magic_bytes = static_cast<std::int64_t>(npy_magic.size());

void check_magic(const input_file& file) {
  const std::string start = file.read_at_most(0, magic_bytes);
  if (start == npy_magic) return;
  if (start.empty()) fail<file_error>(file.source(), "the file is empty");
  if (start.starts_with("PK")) fail<file_error>(file.source(), "a .npz or zip archive; unzip it first");
  if (start.starts_with("\x1f\x8b")) fail<file_error>(file.source(), "a gzip file; decompress it first");
  fail<file_error>(file.source(), "not a .npy file: it does not start with \\x93NUMPY");
}

/// The header's text. Leaves `offset` at the data.
std::string read_header_text(const input_file& file, std::int64_t& offset) {
  const auto take = [&](std::int64_t count) {
    if (count > file.size() - offset) fail<file_error>(file.source(), "truncated: it ends inside the header");
    if (count > mebibyte)
      fail<file_error>(file.source(), "a header of {} bytes is over the 1 MiB limit", count);
    offset += count;
    return file.read_at_most(offset - count, count);
  };
  const auto take_integer = [&](int bytes) {
    std::int64_t value = 0;
    for (int i = 0; i < bytes; ++i) value |= std::int64_t{static_cast<std::uint8_t>(take(1)[0])} << (8 * i);
    return value;
  };

  const std::int64_t major = take_integer(1);
  const std::int64_t minor = take_integer(1);
  if (major < 1 || major > 3 || minor != 0) {
    fail<file_error>(file.source(), "format version {}.{} is not one of 1.0, 2.0 and 3.0", major, minor);
  }
  return take(take_integer(major == 1 ? 2 : 4));
}

/// Runs before anything is allocated, so a header cannot ask for more memory than the file's size.
void check_data_size(const input_file& file, const npy_header& header, std::int64_t offset) {
  std::int64_t needed = 0;
  try {
    needed = detail::checked_size(file.source(), header.shape, header.type) * itemsize(header.type);
  } catch (const size_error& failure) {
    throw file_error(failure.what());
  }
  const std::int64_t held = file.size() - offset;
  // Only another array may follow. Other spare bytes mean a wrong shape, or a transfer in text mode.
  if (held == needed || (held > needed && file.read_at_most(offset + needed, magic_bytes) == npy_magic))
    return;
  fail<file_error>(file.source(), "{}: shape {} of {} takes {} bytes, and the file holds {}",
                   held < needed ? "truncated" : "damaged", header.shape, header.type, needed, held);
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

/// Fills a fresh CPU array. One core cannot keep up with the page cache, so all take a share, in blocks
/// that are still in the processor's cache when they are converted.
void read_into(const array& fresh, const input_file& file, std::int64_t offset, const npy_header& header) {
  constexpr std::int64_t block_bytes = mebibyte / 2;
  const std::int64_t total = fresh.size() * itemsize(header.type);
  char* const first = static_cast<char*>(detail::host_bytes(fresh));
  std::exception_ptr failure;
#pragma omp parallel for schedule(static) if (total >= 4 * mebibyte)
  for (std::int64_t start = 0; start < total; start += block_bytes) {
    try {
      const std::span<char> block(first + start,
                                  static_cast<std::size_t>(std::min(block_bytes, total - start)));
      file.read(offset + start, block);
      make_native(block, header);
    } catch (...) {
#pragma omp critical(ingot_load_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Fills a fresh GPU array in pieces, so the host never holds the whole file.
void upload_into(const array& fresh, const input_file& file, std::int64_t offset, const npy_header& header) {
  const std::int64_t piece_size = 64 * mebibyte / itemsize(header.type);
  const array flat = reshape(fresh, {fresh.size()});
  for (std::int64_t start = 0; start < flat.size(); start += piece_size) {
    const array piece = empty({std::min(piece_size, flat.size() - start)}, header.type, cpu);
    read_into(piece, file, offset + start * itemsize(header.type), header);
    copy_to(flat(slice(start, start + piece.size())), piece);
  }
}

}  // namespace

array load(const std::string& path, device where) {
  const input_file file("load", path);
  check_magic(file);
  std::int64_t offset = magic_bytes;
  const npy_header header = detail::parse_npy_header(file.source(), read_header_text(file, offset));
  check_data_size(file, header, offset);

  dims stored_shape = header.shape;
  if (header.fortran_order) std::ranges::reverse(stored_shape);
  const array stored = empty(stored_shape, header.type, where);
  if (where.is_gpu()) {
    upload_into(stored, file, offset, header);
  } else {
    read_into(stored, file, offset, header);
  }
  return header.fortran_order ? transpose(stored) : stored;
}

}  // namespace ingot
