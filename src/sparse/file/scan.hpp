#pragma once

#include <functional>

#include "sparse/file/entries.hpp"

namespace ingot::detail::sparse {

/// Parses the rest of the file on all cores, and hands each block to `keep`, in any order and from several
/// threads at once. Throws for the first bad line, or if the entries are not as many as the header says.
void scan_entries(market_file& file, const std::function<void(const entry_block&)>& keep);

}  // namespace ingot::detail::sparse
