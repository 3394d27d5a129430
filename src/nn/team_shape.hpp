#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

#include "core/shape.hpp"

// What the host knows of the GPU's kernel::nn::team.
namespace ingot::detail {

struct team_shape {
  int across = 1;
  int lanes = 1;
  int blocks = 1;

  int threads() const { return across * lanes > 32 ? across * lanes : 256; }
  int teams_in_block() const { return threads() / (across * lanes); }
  std::int64_t blocks_for(std::int64_t teams) const { return divide_up(teams, teams_in_block()) * blocks; }
  std::string name() const { return fmt::format("nn::team<{}, {}, {}>", across, lanes, blocks); }
};

/// The most elements, a power of two up to `limit`, that divide `length` into equal packs.
inline int pack_width(std::int64_t length, int limit) {
  return static_cast<int>(std::min<std::int64_t>(length & -length, limit));
}

}  // namespace ingot::detail
