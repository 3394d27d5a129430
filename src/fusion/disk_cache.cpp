#include "fusion/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "core/atomic_file.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"

namespace ingot::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t default_byte_limit = std::uintmax_t{256} << 20;
constexpr std::string_view extension = ".kernel";

/// A file is this line, the key, and the code.
std::string first_line(std::string_view key, std::string_view code) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(code.data()), code.size());
  return fmt::format("ingot kernel {:016x} {:016x} {:08x}\n", key.size(), code.size(), checksum);
}

}  // namespace

disk_cache::disk_cache(const fs::path& folder, std::uintmax_t byte_limit) : byte_limit_(byte_limit) {
  std::error_code ignored;
  if (!folder.empty()) folder_ = fs::absolute(folder, ignored);
}

disk_cache disk_cache::for_user() {
  if (const auto chosen = environment_text("INGOT_CACHE_DIR")) return {*chosen, default_byte_limit};
  const fs::path caches = environment_text("XDG_CACHE_HOME").value_or("");
  if (caches.is_absolute()) return {caches / "ingot", default_byte_limit};
  const fs::path home = environment_text("HOME").value_or("");
  return {home.is_absolute() ? home / ".cache" / "ingot" : fs::path(), default_byte_limit};
}

fs::path disk_cache::path_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", std::hash<std::string_view>()(key), extension);
}

std::optional<std::string> disk_cache::find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = path_of(key);
  struct stat status {};
  // The file will be run, so it must be this user's own.
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
    return std::nullopt;
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  const std::size_t code_start = first_line({}, {}).size() + key.size();
  if (size < code_start || size > byte_limit_) return std::nullopt;

  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), status.st_size)) return std::nullopt;
  std::string code = content.substr(code_start);
  if (!content.starts_with(first_line(key, code).append(key))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return code;
}

void disk_cache::store(std::string_view key, std::string_view code) const {
  if (folder_.empty()) return;
  try {
    if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
    // A link left in the file's place must be replaced, not written through.
    if (fs::is_symlink(path_of(key))) fs::remove(path_of(key));
    write_by_rename("kernel cache", path_of(key), {first_line(key, code), key, code}, durability::cache);
    // Listing a full folder takes as long as a build, so do it for one store in many, chosen by the key.
    const std::uintmax_t period =
        std::max<std::uintmax_t>(byte_limit_ / (64 * (key.size() + code.size() + 1)), 1);
    if (std::hash<std::string_view>()(key) % period == 0) prune();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the kernel is built again next time.
  }
}

/// Removes the files that have gone unused longest, down to three quarters of the limit.
void disk_cache::prune() const {
  struct entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<entry> entries;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != extension) continue;
    std::error_code gone;
    const std::uintmax_t bytes = file.file_size(gone);
    if (!gone) entries.push_back({file.last_write_time(gone), bytes, file.path()});
  }
  std::sort(entries.begin(), entries.end(), [](const entry& a, const entry& b) { return a.used > b.used; });
  std::uintmax_t total = 0;
  for (const entry& file : entries) {
    total += file.bytes;
    std::error_code ignored;
    if (total > byte_limit_ / 4 * 3) fs::remove(file.path, ignored);
  }
}

}  // namespace ingot::detail
