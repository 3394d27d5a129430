#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

#include "ingot/export.hpp"

namespace ingot::detail {

/// Whether the new content must survive a power cut before it takes the old one's place.
enum class durability : bool { cache, user_data };

/// Writes the pieces to a new file beside `path` and renames it there. Throws file_error.
INGOT_API void write_by_rename(std::string_view operation, const std::filesystem::path& path,
                               std::initializer_list<std::string_view> pieces, durability level);

}  // namespace ingot::detail
