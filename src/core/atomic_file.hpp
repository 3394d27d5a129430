#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string_view>

#include "ingot/export.hpp"

namespace ingot::detail {

/// Whether the new content must survive a power cut before it takes the old one's place.
/// Only a cache replaces a write-protected file.
enum class durability : std::uint8_t { cache, unflushed_user_data, user_data };

/// Writes the pieces to a new file beside `path` and renames it there. Throws file_error.
INGOT_API void write_by_rename(std::string_view operation, const std::filesystem::path& path,
                               std::initializer_list<std::string_view> pieces, durability level);

using piece_sink = std::function<void(std::string_view)>;

/// The same for content that is made as it is written: `produce` hands each piece in turn to its argument.
void stream_by_rename(std::string_view operation, const std::filesystem::path& path,
                      const std::function<void(const piece_sink&)>& produce, durability level);

/// The same for content that is not written in order: `fill` gets the file's descriptor, and reports the
/// system's failures as std::system_error.
void fill_by_rename(std::string_view operation, const std::filesystem::path& path,
                    const std::function<void(int)>& fill, durability level);

/// Throws the file_error that writing `path` now would, without touching it. For use before long work.
INGOT_API void check_writable(std::string_view operation, const std::filesystem::path& path);

}  // namespace ingot::detail
