#include "direct/order/cpu/graph.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <numeric>

#include "core/fail.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail::direct {
namespace {

constexpr std::int64_t row_grain = 1 << 12;

struct rows {
  std::span<const vertex> offsets;
  std::span<const vertex> columns;

  vertex size() const { return static_cast<vertex>(offsets.size() - 1); }
  std::span<const vertex> operator[](std::int64_t row) const {
    return columns.subspan(offsets[row], offsets[row + 1] - offsets[row]);
  }
};

bool is_symmetric(const rows& a) {
  std::atomic<bool> symmetric = true;
  for_ranges(a.size(), row_grain, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end && symmetric.load(std::memory_order_relaxed); ++row) {
      for (const vertex column : a[row]) {
        if (!std::ranges::binary_search(a[column], row)) symmetric = false;
      }
    }
  });
  return symmetric;
}

/// Calls visit(column) for the union of two ascending rows, but for the diagonal.
template <class Visit>
void for_union(std::span<const vertex> a, std::span<const vertex> b, std::int64_t row, Visit visit) {
  auto other = b.begin();
  const auto take = [&](vertex column) {
    if (column != row) visit(column);
  };
  for (const vertex column : a) {
    for (; other != b.end() && *other <= column; ++other) {
      if (*other < column) take(*other);
    }
    take(column);
  }
  std::for_each(other, b.end(), take);
}

template <class Mirror>
graph joined(const rows& a, Mirror mirror) {
  graph g{vertices(a.size() + 1), {}, vertices(a.size(), 1), {}};
  for_ranges(a.size(), row_grain, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row) {
      for_union(a[row], mirror(row), row, [&](vertex) { ++g.offsets[row + 1]; });
    }
  });
  const std::int64_t edges = std::reduce(g.offsets.begin(), g.offsets.end(), std::int64_t{0});
  if (edges >= INT32_MAX)
    fail<size_error>("order", "a + a^T has {} entries, and the limit is 2^31 - 2", edges);
  std::partial_sum(g.offsets.begin(), g.offsets.end(), g.offsets.begin());
  g.neighbours.resize(edges);
  for_ranges(a.size(), row_grain, [&](std::int64_t first, std::int64_t end) {
    vertex* next = g.neighbours.data() + g.offsets[first];
    for (std::int64_t row = first; row < end; ++row) {
      for_union(a[row], mirror(row), row, [&](vertex column) { *next++ = column; });
    }
  });
  return g;
}

}  // namespace

graph graph_of(std::span<const vertex> offsets, std::span<const vertex> columns) {
  const rows a{offsets, columns};
  if (is_symmetric(a)) return joined(a, [](std::int64_t) { return std::span<const vertex>(); });

  // One place further on than usual, so that filling leaves the offsets.
  vertices mirror_offsets(offsets.size() + 1);
  vertices mirror_columns(columns.size());
  for (const vertex column : columns) ++mirror_offsets[column + 2];
  std::partial_sum(mirror_offsets.begin(), mirror_offsets.end(), mirror_offsets.begin());
  for (vertex row = 0; row < a.size(); ++row) {
    for (const vertex column : a[row]) mirror_columns[mirror_offsets[column + 1]++] = row;
  }
  return joined(a, [mirror = rows{mirror_offsets, mirror_columns}](std::int64_t row) { return mirror[row]; });
}

graph subgraph(const graph& whole, std::span<const vertex> members, const vertices& number) {
  std::size_t most = 1;
  for (const vertex v : members) most += whole.degree(v);
  graph part{vertices(members.size() + 1), vertices(most), vertices(members.size()), {}};
  vertex edges = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const vertex other : whole.around(members[i])) {
      part.neighbours[edges] = number[other];
      edges += number[other] >= 0 ? 1 : 0;
    }
    part.offsets[i + 1] = edges;
    part.weights[i] = whole.weights[members[i]];
  }
  part.neighbours.resize(edges);
  return part;
}

sweep sweep_from(const graph& g, vertex start) {
  // One spare place, so that the inner loop needs no branch.
  sweep done{vertices(g.size() + 1)};
  vertex* const order = done.order.data();
  std::vector<std::uint16_t> unseen(g.size(), 1);
  vertex found = 0;
  for (vertex next_start = 0; found < g.size(); start = next_start) {
    if (unseen[start] == 0) {
      ++next_start;
      continue;
    }
    unseen[start] = 0;
    order[found++] = start;
    while (done.levels.back() < found) {
      const vertex first = done.levels.back();
      const vertex end = done.levels.emplace_back(found);
      for (vertex i = first; i < end; ++i) {
        for (const vertex other : g.around(order[i])) {
          order[found] = other;
          found += unseen[other];
          unseen[other] = 0;
        }
      }
    }
    done.parts.push_back(found);
  }
  done.order.pop_back();
  return done;
}

vertex far_end(const graph& g, const sweep& done, vertex part_end) {
  const vertex first = *std::prev(std::ranges::lower_bound(done.levels, part_end));
  return std::ranges::min(std::span(done.order).subspan(first, part_end - first), {},
                          [&](vertex v) { return g.degree(v); });
}

}  // namespace ingot::detail::direct
