#include <algorithm>

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "ingot/npz.hpp"
#include "io/npz.hpp"

namespace ingot::detail {
namespace {

constexpr std::string_view npy_ending = ".npy";

/// Deflate's longest match is 258 bytes, and takes at least two bits.
constexpr std::int64_t greatest_ratio = 1032;

/// A size is believed, as far as to allocate it, if it is small or the file is not much smaller.
constexpr std::int64_t believed_bytes = std::int64_t{64} << 20;
constexpr std::int64_t believed_ratio = 16;

std::vector<zip_entry> list_entries(const input_file& file) {
  const std::string start = file.read_at_most(0, std::ssize(npy_magic));
  if (start.empty()) fail<file_error>(file.source(), "the file is empty");
  if (start == npy_magic) fail<file_error>(file.source(), "a .npy file; read it with load");
  if (!start.starts_with("PK")) fail<file_error>(file.source(), "not a .npz file: it is not a zip archive");
  return zip_library().list(file);
}

/// Members that share their bytes would let a small file fill any memory.
void check_places(const input_file& file, std::vector<zip_entry> entries) {
  std::erase_if(entries, [](const zip_entry& entry) { return entry.packed_size == 0; });
  std::ranges::sort(entries, {}, &zip_entry::start);
  std::int64_t end = 0;
  for (const zip_entry& entry : entries) {
    if (entry.start < end || entry.packed_size > file.size() - entry.start) {
      fail<file_error>(file.source(), "damaged: '{}' {}", excerpt(entry.name),
                       entry.start < end ? "overlaps another member" : "runs past the end of the file");
    }
    end = entry.start + entry.packed_size;
  }
}

/// Reads to the end and keeps nothing.
void drain(byte_source& bytes) {
  std::string block(byte_source::block_bytes, '\0');
  while (bytes.left() > 0) bytes.read(std::span(block).first(std::min(bytes.left(), std::ssize(block))));
}

}  // namespace

npz_reader::npz_reader(std::string_view operation, const std::string& path) : file_(operation, path) {
  refuse_if_recording(operation, "it reads a file");
  std::vector<zip_entry> entries = list_entries(file_);
  check_places(file_, entries);
  for (zip_entry& entry : entries) {
    if (entry.name.ends_with('/') && entry.size == 0) continue;  // a folder
    std::string name = entry.name;
    if (name.ends_with(npy_ending)) name.resize(name.size() - npy_ending.size());
    if (has_control_character(name)) {
      fail<file_error>(source(), "the name '{}' holds a control character", excerpt(name));
    }
    if (!entries_.emplace(name, std::move(entry)).second) {
      fail<file_error>(source(), "two members are named '{}'", excerpt(name));
    }
    names_.push_back(std::move(name));
  }
}

const zip_entry& npz_reader::entry_of(const std::string& name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  constexpr std::size_t most_shown = 8;
  std::string known;
  for (std::size_t i = 0; i < std::min(names_.size(), most_shown); ++i) {
    known += fmt::format("{}'{}'", i == 0 ? "; it has " : ", ", excerpt(names_[i]));
  }
  fail<file_error>(source(), "the archive has no array named '{}'{}{}", name, known,
                   names_.size() > most_shown ? ", ..." : "");
}

std::unique_ptr<byte_source> npz_reader::open(const zip_entry& entry) const {
  std::string member = fmt::format("{}: '{}'", source(), excerpt(entry.name));
  if (entry.method == zip_method::encrypted) fail<file_error>(member, "it is encrypted");
  if (entry.method == zip_method::other) fail<file_error>(member, "it is neither stored nor deflated");
  const bool is_stored = entry.method == zip_method::stored;
  if (is_stored ? entry.size != entry.packed_size : entry.size / greatest_ratio > entry.packed_size) {
    fail<file_error>(member, "damaged: {} bytes cannot unpack to {}", entry.packed_size, entry.size);
  }
  if (!is_stored) return zip_library().inflate(std::move(member), file_, entry);
  return std::make_unique<file_stretch>(std::move(member), file_, entry.start, entry.size,
                                        checksum{entry.crc, zip_library().crc32_function()});
}

npy_header npz_reader::header(const std::string& name) const {
  const auto bytes = open(entry_of(name));
  npy_header found = read_npy_header(*bytes);
  check_npy_data_size(*bytes, found);
  return found;
}

array npz_reader::load(const std::string& name, device where, strings text) const {
  const zip_entry& entry = entry_of(name);
  const auto bytes = open(entry);
  const npy_header found = read_npy_header(*bytes, text);
  check_npy_data_size(*bytes, found);
  if (entry.size > believed_bytes && entry.size / believed_ratio > entry.packed_size) {
    if (const std::int64_t room = properties(where).memory_bytes; entry.size > room) {
      fail<memory_error>(bytes->source(), "it unpacks to {} bytes, and {} has {}", entry.size, where, room);
    }
    drain(*open(entry));
  }
  return read_npy_data(*bytes, found, where);
}

}  // namespace ingot::detail

namespace ingot {

npz_file::npz_file(const std::string& path)
    : reader_(std::make_shared<detail::npz_reader>("npz_file", path)) {}

std::vector<std::string> npz_file::names() const { return reader_->names(); }
bool npz_file::contains(const std::string& name) const { return reader_->contains(name); }
dims npz_file::shape(const std::string& name) const { return reader_->header(name).shape; }
dtype npz_file::dtype(const std::string& name) const { return reader_->header(name).type; }
array npz_file::load(const std::string& name, device where) const { return reader_->load(name, where); }

named_arrays load_npz(const std::string& path, device where) {
  const detail::npz_reader file("load_npz", path);
  named_arrays arrays;
  for (const std::string& name : file.names()) arrays.emplace(name, file.load(name, where));
  return arrays;
}

}  // namespace ingot
