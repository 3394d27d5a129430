#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "ingot/export.hpp"

namespace ingot::detail {

/// Compiled kernels on disk, one file each. A file holds its whole key and a checksum, so a damaged file or a
/// clash of names is a miss. Nothing here throws: a folder that cannot be used costs only speed.
class INGOT_API disk_cache {
 public:
  disk_cache(const std::filesystem::path& folder, std::uintmax_t byte_limit);

  /// In INGOT_CACHE_DIR, else in the user's cache folder.
  static disk_cache for_user();

  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view code) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void prune() const;

  std::filesystem::path folder_;
  std::uintmax_t byte_limit_;
};

}  // namespace ingot::detail
