#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "core/fail.hpp"
#include "io/zip/parts.hpp"

namespace ingot::detail::archives {
namespace {

[[noreturn]] void fail_damaged(const input_file& file, zip_error_t* cause) {
  if (zip_error_code_zip(cause) == ZIP_ER_NOZIP) {
    fail<file_error>(file.source(), "truncated or damaged: the archive has no directory at its end");
  }
  fail<file_error>(file.source(), "damaged: {}", zip_error_strerror(cause));
}

/// The file as it was opened, whatever has taken its name since.
zip_source_t* source_over(const input_file& file) {
  const int copy = ::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  std::FILE* stream = ::fdopen(copy, "rb");
  error_slot cause;
  if (zip_source_t* source = zip_source_filep_create(stream, 0, file.size(), &cause)) return source;
  stream != nullptr ? std::fclose(stream) : ::close(copy);
  fail<file_error>(file.source(), "cannot open it a second time");
}

zip_method method_of(const zip_stat_t& facts) {
  if (facts.encryption_method != ZIP_EM_NONE) return zip_method::encrypted;
  if (facts.comp_method == ZIP_CM_STORE) return zip_method::stored;
  return facts.comp_method == ZIP_CM_DEFLATE ? zip_method::deflated : zip_method::other;
}

/// libzip has no call that says where a member's bytes start, but reading the first leaves the file just past
/// it. With that, all cores can read a stored member, and a faster library can inflate one.
std::int64_t start_of(const input_file& file, zip_t* archive, zip_source_t* source, zip_uint64_t index) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_fopen_index(archive, index, ZIP_FL_COMPRESSED), zip_fclose);
  if (!member) fail_damaged(file, zip_get_error(archive));
  char first = 0;
  if (zip_fread(member.get(), &first, 1) != 1) {
    fail<file_error>(file.source(), "damaged: a member starts past the end of the file");
  }
  return zip_source_tell(source) - 1;
}

}  // namespace

std::vector<zip_entry> list(const input_file& file) {
  zip_source_t* source = source_over(file);
  error_slot cause;
  const archive_handle archive(zip_open_from_source(source, ZIP_RDONLY, &cause), zip_discard);
  if (!archive) {
    zip_source_free(source);
    fail_damaged(file, &cause);
  }
  std::vector<zip_entry> entries(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t index = 0; index < entries.size(); ++index) {
    zip_stat_t facts;
    if (zip_stat_index(archive.get(), index, 0, &facts) != 0)
      fail_damaged(file, zip_get_error(archive.get()));
    if (facts.size > INT64_MAX || facts.comp_size > static_cast<zip_uint64_t>(file.size())) {
      fail<file_error>(file.source(),
                       "damaged: a file of {} bytes cannot hold a member of {}, packed into {}", file.size(),
                       facts.size, facts.comp_size);
    }
    zip_entry& entry = entries[index];
    entry = {.name = facts.name,
             .method = method_of(facts),
             .size = static_cast<std::int64_t>(facts.size),
             .crc = facts.crc};
    if (entry.method > zip_method::deflated || facts.comp_size == 0) continue;
    entry.start = start_of(file, archive.get(), source, index);
    entry.packed_size = static_cast<std::int64_t>(facts.comp_size);
  }
  return entries;
}

}  // namespace ingot::detail::archives
