#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include "core/fail.hpp"

namespace ingot::detail {
namespace {

namespace fs = std::filesystem;
using piece_list = std::initializer_list<std::string_view>;

/// How much is written between two hints to the disk.
constexpr std::size_t step = std::size_t{8} << 20;
constexpr mode_t permission_bits = 0777;
constexpr mode_t new_file_mode = 0666;  // less the umask

[[noreturn]] void throw_code(int code) { throw std::system_error(code, std::generic_category()); }

void check(int status) {
  if (status < 0) throw_code(errno);
}

class descriptor {
 public:
  explicit descriptor(int number) : number_(number) { check(number); }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  /// Network file systems report a failed write only here.
  void close() { check(::close(std::exchange(number_, -1))); }

 private:
  int number_;
};

using content = std::function<void(const descriptor&)>;

void write_pieces(const descriptor& file, piece_list pieces, durability level) {
  std::size_t total = 0;
  for (const std::string_view piece : pieces) total += piece.size();
  // Only a hint: a large file is written much faster into blocks that were reserved all at once.
  if (total > step) ::fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(total));

  for (std::string_view rest : pieces) {
    while (!rest.empty()) {
      const ssize_t written = ::write(file.get(), rest.data(), std::min(rest.size(), step));
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) throw_code(errno);
      rest.remove_prefix(static_cast<std::size_t>(written));
      // Another hint: the disk works while the rest is copied, which leaves little for fsync to wait for.
      if (level == durability::user_data && !rest.empty()) {
        ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
      }
    }
  }
}

/// Unlike fs::canonical, this also follows a link whose target does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // the kernel's own limit
  for (int count = 0; fs::is_symlink(path); ++count) {
    if (count == most_links) throw_code(ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// Creates a file that no other thread or process has, and sets `name` to its path.
descriptor create_unique(const fs::path& folder, mode_t mode, fs::path& name) {
  static std::atomic<std::uint64_t> serial{0};
  while (true) {
    name = folder / fmt::format(".ingot-{}-{}.tmp", ::getpid(), serial++);
    const int number = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (number >= 0 || errno != EEXIST) return descriptor(number);
  }
}

/// Best effort: only root may give a file away, and some file systems have no owners or modes.
void copy_permissions(const descriptor& file, const struct stat& old) {
  const bool same_group = ::fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                          ::fchown(file.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
  // What the old group was allowed must not pass to a different one.
  ::fchmod(file.get(), old.st_mode & (same_group ? permission_bits : permission_bits & ~mode_t{S_IRWXG}));
}

/// Best effort: the new content is already in place, so it is too late to report failure.
void sync_folder(const fs::path& folder) {
  const int number = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number >= 0) ::fsync(descriptor(number).get());
}

void replace_file(const fs::path& target, const struct stat* old, const content& fill, durability level) {
  fs::path temporary;
  descriptor file =
      create_unique(target.parent_path(), old != nullptr ? S_IRUSR | S_IWUSR : new_file_mode, temporary);
  try {
    if (old != nullptr) copy_permissions(file, *old);
    fill(file);
    if (level == durability::user_data) check(::fsync(file.get()));
    file.close();
    fs::rename(temporary, target);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
  if (level == durability::user_data) sync_folder(target.parent_path());
}

void write_path(const fs::path& path, const content& fill, durability level) {
  struct stat old {};
  if (::stat(path.c_str(), &old) != 0) {
    if (errno != ENOENT || path.empty()) throw_code(errno);
    replace_file(follow_links(path), nullptr, fill, level);
  } else if (S_ISREG(old.st_mode)) {
    // A rename asks only the folder's permission, and would replace a write-protected file.
    if (level != durability::cache) check(::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
    replace_file(follow_links(path), &old, fill, level);
  } else {
    // A pipe or a device has no content to keep, and a rename would destroy it. A folder fails to open.
    descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    fill(file);
    file.close();
  }
}

void check_path(const fs::path& path) {
  struct stat old {};
  if (::stat(path.c_str(), &old) == 0) {
    if (S_ISDIR(old.st_mode)) throw_code(EISDIR);
    check(::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
    if (!S_ISREG(old.st_mode)) return;
  } else if (errno != ENOENT || path.empty()) {
    throw_code(errno);
  }
  fs::path trial;
  create_unique(follow_links(path).parent_path(), new_file_mode, trial);
  ::unlink(trial.c_str());
}

void as_file_error(std::string_view operation, const fs::path& path, const std::function<void()>& action) {
  if (path.native().find('\0') != std::string::npos) fail<file_error>(operation, "the path holds a NUL byte");
  try {
    action();
  } catch (const std::system_error& failure) {
    fail<file_error>(operation, "cannot write '{}': {}", path.native(), failure.code().message());
  }
}

}  // namespace

void write_by_rename(std::string_view operation, const fs::path& path, piece_list pieces, durability level) {
  const auto fill = [&](const descriptor& file) { write_pieces(file, pieces, level); };
  as_file_error(operation, path, [&] { write_path(path, fill, level); });
}

void stream_by_rename(std::string_view operation, const fs::path& path,
                      const std::function<void(const piece_sink&)>& produce, durability level) {
  const auto fill = [&](const descriptor& file) {
    std::size_t waiting = 0;
    produce([&](std::string_view piece) {
      write_pieces(file, {piece}, level);
      waiting += piece.size();
      if (level == durability::user_data && waiting >= step) {
        ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
        waiting = 0;
      }
    });
  };
  as_file_error(operation, path, [&] { write_path(path, fill, level); });
}

void fill_by_rename(std::string_view operation, const fs::path& path, const std::function<void(int)>& fill,
                    durability level) {
  const auto by_number = [&](const descriptor& file) { fill(file.get()); };
  as_file_error(operation, path, [&] { write_path(path, by_number, level); });
}

void check_writable(std::string_view operation, const fs::path& path) {
  as_file_error(operation, path, [&] { check_path(path); });
}

}  // namespace ingot::detail
