#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace ingot::detail::sparse {

/// Writes `count` pieces of text in order, by rename, and with gzip if the path ends in ".gz". They are made
/// and compressed on all cores, and each thread holds only one. make(index, space) returns a piece, which it
/// may keep in `space`.
void write_text(std::string_view operation, const std::string& path, std::int64_t count,
                const std::function<std::string_view(std::int64_t, std::string&)>& make);

}  // namespace ingot::detail::sparse
