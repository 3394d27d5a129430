// Entries reach their rows in two stable passes that both stay in cache: each block is grouped by bands of
// rows as it is parsed, and then each band is spread over its rows.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <tuple>

#include "parallel/threads.hpp"
#include "sparse/csr.hpp"
#include "sparse/file/band_rows.hpp"
#include "sparse/file/block_store.hpp"
#include "sparse/file/body.hpp"
#include "sparse/file/scan.hpp"

namespace ingot::detail::sparse {
namespace {

constexpr int band_bits = 8;
constexpr std::size_t bands = std::size_t{1} << band_bits;

template <class Index, class Value>
class row_sorter {
 public:
  explicit row_sorter(const file_header& header)
      : header_(header),
        shift_(std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(header.rows))) - band_bits,
                        0)) {}

  void add(const entry_block& block) {
    if (block.entries.empty()) return;
    const std::span<std::uint32_t> ends = band_ends_.add(block.entries_before, bands);
    std::array<std::uint32_t, bands> next{};
    bool above = false;
    bool below = false;
    for (const file_entry& entry : block.entries) {
      ++next[band_of(entry.row)];
      if (!is_mirrored(entry)) continue;
      ++next[band_of(entry.col)];
      (entry.row < entry.col ? above : below) = true;
    }
    if (above) above_ = true;
    if (below) below_ = true;
    std::inclusive_scan(next.begin(), next.end(), ends.begin());
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);

    const std::span<placed> grouped = triplets_.add(block.entries_before, ends.back());
    for (const file_entry& entry : block.entries) {
      const auto row = static_cast<Index>(entry.row);
      const auto col = static_cast<Index>(entry.col);
      const auto value = entry.value<Value>();
      grouped[next[band_of(row)]++] = {row, col, value};
      if (is_mirrored(entry)) grouped[next[band_of(col)]++] = {col, row, mirror(header_.symmetry, value)};
    }
  }

  listed_rows finish() const {
    const std::int64_t size = triplets_.size();
    listed_rows out{.offsets = empty({header_.rows + 1}, dtype_of<Index>, cpu),
                    .columns = empty({size}, dtype_of<Index>, cpu),
                    .values = empty({size}, dtype_of<Value>, cpu),
                    .in_both_triangles = above_ && below_};
    auto* const offsets = static_cast<Index*>(host_bytes(out.offsets));
    auto* const columns = static_cast<Index*>(host_bytes(out.columns));
    auto* const values = static_cast<Value*>(host_bytes(out.values));
    offsets[0] = 0;

    std::array<Index, bands> starts{};
    std::array<Index, bands> sizes{};
    each_band([&](std::size_t band, std::int64_t first, std::int64_t end) {
      std::vector<std::span<const placed>> parts;
      auto grouped = triplets_.blocks().begin();
      for (const auto& [position, ends] : band_ends_.blocks()) {
        const std::uint32_t before = band == 0 ? 0 : ends[band - 1];
        starts[band] += static_cast<Index>(before);
        parts.push_back((grouped++)->second.subspan(before, ends[band] - before));
      }
      sizes[band] =
          band_rows(offsets + 1, columns, values).fill(parts, first, end, starts[band]) - starts[band];
    });
    const std::int64_t kept = std::reduce(sizes.begin(), sizes.end());
    if (kept == size) return out;

    // Repeats have left gaps between the bands.
    const array gapped[] = {std::exchange(out.columns, empty({kept}, dtype_of<Index>, cpu)),
                            std::exchange(out.values, empty({kept}, dtype_of<Value>, cpu))};
    auto* const closed_columns = static_cast<Index*>(host_bytes(out.columns));
    auto* const closed_values = static_cast<Value*>(host_bytes(out.values));
    each_band([&](std::size_t band, std::int64_t first, std::int64_t end) {
      const Index to = std::reduce(sizes.begin(), sizes.begin() + band);
      std::copy_n(columns + starts[band], sizes[band], closed_columns + to);
      std::copy_n(values + starts[band], sizes[band], closed_values + to);
      for (std::int64_t row = first; row < end; ++row) offsets[row + 1] -= starts[band] - to;
    });
    return out;
  }

 private:
  using placed = placed_value<Index, Value>;

  /// Calls body(band, first row, end row) for each band that has rows.
  template <class Body>
  void each_band(const Body& body) const {
    const std::int64_t used = header_.rows == 0 ? 0 : ((header_.rows - 1) >> shift_) + 1;
    const bool is_large = triplets_.size() + header_.rows > default_grain;
    for_ranges(used, is_large ? 1 : used, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t band = first; band < end; ++band) {
        body(static_cast<std::size_t>(band), band << shift_, std::min(header_.rows, (band + 1) << shift_));
      }
    });
  }

  std::size_t band_of(std::int64_t row) const { return static_cast<std::size_t>(row >> shift_); }

  bool is_mirrored(const file_entry& entry) const {
    return header_.symmetry != file_symmetry::general && entry.row != entry.col;
  }

  const file_header& header_;
  int shift_;
  block_store<placed> triplets_;
  block_store<std::uint32_t> band_ends_;
  std::atomic<bool> above_ = false;
  std::atomic<bool> below_ = false;
};

template <class Index, class Value>
listed_rows sort_into_rows(market_file& file, std::int64_t max_unlisted) {
  row_sorter<Index, Value> sorter(file.header);
  scan_entries(file, [&](const entry_block& block) { sorter.add(block); });
  // Only now is the header's count of entries known to be true.
  check_unlisted(file, static_cast<double>(file.header.rows), "rows", max_unlisted);
  return sorter.finish();
}

template <class Index>
listed_rows sort_by_field(market_file& file, std::int64_t max_unlisted) {
  return file.header.field == file_field::complex
             ? sort_into_rows<Index, std::complex<double>>(file, max_unlisted)
             : sort_into_rows<Index, double>(file, max_unlisted);
}

}  // namespace

listed_rows read_coordinates(market_file& file, std::int64_t max_unlisted) {
  const file_header& header = file.header;
  const std::int64_t copies = header.symmetry == file_symmetry::general ? 1 : 2;
  const std::int64_t most_entries = std::min<std::int64_t>(header.entries, INT32_MAX) * copies;
  return index_type_for(header.rows, header.cols, most_entries) == int32
             ? sort_by_field<std::int32_t>(file, max_unlisted)
             : sort_by_field<std::int64_t>(file, max_unlisted);
}

void refuse_mirrored_pairs(market_file& file) {
  struct place {
    std::int64_t row;
    std::int64_t col;
    std::int64_t line;

    auto key() const { return std::tuple(std::max(row, col), std::min(row, col), line); }
  };
  std::vector<place> places;
  std::mutex adding;
  scan_entries(file, [&](const entry_block& block) {
    const std::lock_guard lock(adding);
    for (const file_entry& entry : block.entries) {
      if (entry.row != entry.col) places.push_back({entry.row, entry.col, block.lines_before + entry.line});
    }
  });
  std::ranges::sort(places, {}, &place::key);
  const auto pair = std::ranges::adjacent_find(
      places, [](const place& a, const place& b) { return a.row == b.col && a.col == b.row; });
  if (pair == places.end()) return;
  file.text.fail_at(pair[1].line,
                    "entry ({0}, {1}) mirrors entry ({1}, {0}) of line {2}, but a {3} file lists only one of "
                    "each pair; if this one lists both, call it 'general'",
                    pair[1].row + 1, pair[1].col + 1, pair->line, to_string(file.header.symmetry));
}

}  // namespace ingot::detail::sparse
