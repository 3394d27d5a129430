#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "nn/cpu_scratch.hpp"
#include "nn/lines/cpu_loops.hpp"
#include "nn/lines/lines.hpp"
#include "nn/run_conversion.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::lines {
namespace {

using std::int64_t;

/// In elements: a tile of many short lines stays in the first cache, and the longest whole line in the
/// second.
constexpr int64_t usual_tile = 1 << 12;
constexpr int64_t largest_tile = 1 << 17;
constexpr int64_t piece_tile = 1 << 15;
/// Enough columns to read several cache lines from each position.
constexpr int64_t least_columns = 64;
/// Shorter rows would spend most of their time joining lanes.
constexpr int64_t least_row = 40;

enum class walk : std::uint8_t {
  rows,
  /// Turned into columns.
  short_rows,
  columns,
};

/// How the lines are cut into tiles. It depends on the shape alone, so no result depends on the threads.
struct tiling {
  explicit tiling(const extents& shape)
      : way(shape.inner > 1 ? walk::columns : (shape.length < least_row ? walk::short_rows : walk::rows)),
        side_by_side(way == walk::columns ? shape.inner : shape.outer) {
    lines = std::max<int64_t>(usual_tile / shape.length, way == walk::columns ? least_columns : 1);
    // An odd number of groups spreads a column over all the sets of the cache.
    if (way != walk::rows) lines = (lines / host::lanes | 1) * host::lanes;
    lines = std::min(lines, side_by_side);
    if (way != walk::rows) pitch = divide_up(lines, host::lanes) * host::lanes;
    const int64_t width = std::max(lines, pitch);
    piece_length = shape.length * width <= largest_tile ? shape.length : piece_tile / width;
    // A row's last piece must fill a vector too.
    while (way == walk::rows && (shape.length - 1) % piece_length + 1 < host::lanes) --piece_length;
    pieces = divide_up(shape.length, piece_length);
    size = piece_length * width;
    groups = divide_up(side_by_side, lines);
    count = (way == walk::columns ? shape.outer : 1) * groups * pieces;
  }

  walk way;
  /// The lines of which a tile takes a group.
  int64_t side_by_side;
  int64_t groups;
  int64_t lines;
  int64_t pitch = 0;
  int64_t piece_length;
  int64_t pieces;
  int64_t size;
  int64_t count;
};

struct one_thread {
  static constexpr int lanes = 1;
  static int lane() { return 0; }
  template <int Round, class Join>
  static double reduce(double value, Join /*join*/) {
    return value;
  }
};

template <class Real, line_kind Kind>
void merge_line(std::byte* summaries, int64_t length, int64_t piece_length) {
  auto* pieces = reinterpret_cast<kernel::nn::summary<Real>*>(summaries);
  *pieces = kernel::nn::line_rule<Kind>::template merge<one_thread>(pieces, length, piece_length);
}

template <class Real>
auto merger_for(line_kind kind) {
  return kind == line_kind::layer_norm ? merge_line<Real, line_kind::layer_norm>
                                       : merge_line<Real, line_kind::softmax>;
}

class cpu_lines {
 public:
  cpu_lines(const array& x, const array& y, const extents& shape, const layer& how)
      : call_(how.operation, cpu),
        shape_(shape),
        how_(how),
        tiles_(shape),
        type_(x.dtype()),
        real_(arithmetic_type(type_)),
        x_(call_.read<std::byte>(x)),
        y_(call_.write<std::byte>(y)) {
    if (how.weight || how.bias) {
      weight_ =
          call_.read<std::byte>(how.weight ? packed(*how.weight, real_) : ones({shape.length}, real_, cpu));
      bias_ = call_.read<std::byte>(how.bias ? packed(*how.bias, real_) : zeros({shape.length}, real_, cpu));
    }
  }

  void run() {
    if (tiles_.pieces == 1) return call_.on_cpu([&] { run_tiles(line_phase::whole); });
    const int64_t count = shape_.outer * shape_.inner;
    summaries_ = call_.write<std::byte>(empty({count, tiles_.pieces, 3}, real_, cpu));
    const auto merge = real_ == float32 ? merger_for<float>(how_.kind) : merger_for<double>(how_.kind);
    call_.on_cpu([&] {
      run_tiles(line_phase::measure);
      for_ranges(count, default_grain / 16 / tiles_.pieces + 1, [&](int64_t first, int64_t end) {
        for (int64_t line = first; line < end; ++line) {
          merge(summary_of(line, 0), shape_.length, tiles_.piece_length);
        }
      });
      run_tiles(line_phase::finish);
    });
  }

 private:
  std::byte* summary_of(int64_t line, int64_t piece) const {
    return summaries_ + (line * tiles_.pieces + piece) * 3 * itemsize(real_);
  }

  /// With room for whole blocks when rows are turned.
  int64_t tile_bytes() const { return (tiles_.size + host::lanes * tiles_.pitch) * itemsize(real_); }

  bool in_place() const { return tiles_.way == walk::rows && type_ == real_; }

  void run_tiles(line_phase phase) const {
    for_ranges(tiles_.count, divide_up(default_grain, tiles_.size), [&](int64_t first, int64_t end) {
      cpu_scratch scratch(in_place() ? 0 : tile_bytes() * (tiles_.way == walk::short_rows ? 2 : 1));
      for (int64_t index = first; index < end; ++index) run_tile(index, phase, scratch.data());
    });
  }

  void run_tile(int64_t index, line_phase phase, std::byte* scratch) const {
    // Tiles that are neighbours in memory follow each other.
    const bool columns = tiles_.way == walk::columns;
    const int64_t group = columns ? index % tiles_.groups : index / tiles_.pieces;
    const int64_t piece = (columns ? index / tiles_.groups : index) % tiles_.pieces;
    const int64_t outer = columns ? index / tiles_.groups / tiles_.pieces : group * tiles_.lines;
    const int64_t column = columns ? group * tiles_.lines : 0;
    const int64_t position = piece * tiles_.piece_length;
    const int64_t offset = ((outer * shape_.length + position) * shape_.inner + column) * itemsize(type_);
    const host::line_tile tile = {
        .x = in_place() ? x_ + offset : scratch,
        .y = in_place() ? y_ + offset : scratch,
        .lines = std::min(tiles_.lines, tiles_.side_by_side - group * tiles_.lines),
        .length = std::min(tiles_.piece_length, shape_.length - position),
        .pitch = tiles_.pitch,
        .weight = weight_ == nullptr ? nullptr : weight_ + position * itemsize(real_),
        .bias = bias_ == nullptr ? nullptr : bias_ + position * itemsize(real_),
        .share = 1 / static_cast<double>(shape_.length),
        .epsilon = how_.epsilon,
        .phase = phase,
        .summaries = phase == line_phase::whole ? nullptr
                                                : summary_of(outer * shape_.inner + column,
                                                             phase == line_phase::measure ? piece : 0),
        .pieces = tiles_.pieces};
    if (!in_place()) gather(scratch, x_ + offset, tile);
    loops_.run(tile);
    if (!in_place() && phase != line_phase::measure) scatter(y_ + offset, scratch, tile);
  }

  /// Calls visit(in the array, in the scratch) for the bytes at which each position's columns start.
  template <class Visit>
  void for_each_position(const std::byte* first, const host::line_tile& tile, Visit visit) const {
    // A jump this long defeats the processor's own prefetching.
    constexpr int ahead = 8;
    const int64_t step = shape_.inner * itemsize(type_);
    for (int64_t i = 0; i < tile.length; ++i) {
      for (int64_t at = 0; i + ahead < tile.length && at < tile.lines * itemsize(type_); at += 64) {
        __builtin_prefetch(first + (i + ahead) * step + at);
      }
      visit(i * step, i * tile.pitch * itemsize(real_));
    }
  }

  void gather(std::byte* scratch, const std::byte* x, const host::line_tile& tile) const {
    if (tiles_.way == walk::columns) {
      return for_each_position(x, tile,
                               [&](int64_t at, int64_t held) { widen_(scratch + held, x + at, tile.lines); });
    }
    if (tiles_.way == walk::rows) return widen_(scratch, x, tile.lines * tile.length);
    std::byte* rows = scratch + tile_bytes();
    widen_(rows, x, tile.lines * tile.length);
    loops_.rows_to_columns(rows, tile);
  }

  void scatter(std::byte* y, std::byte* scratch, const host::line_tile& tile) const {
    if (tiles_.way == walk::columns) {
      return for_each_position(
          y, tile, [&](int64_t at, int64_t held) { narrow_(y + at, scratch + held, tile.lines); });
    }
    if (tiles_.way == walk::rows) return narrow_(y, scratch, tile.lines * tile.length);
    std::byte* rows = scratch + tile_bytes();
    loops_.columns_to_rows(rows, tile);
    narrow_(y, rows, tile.lines * tile.length);
  }

  step call_;
  const extents& shape_;
  const layer& how_;
  tiling tiles_;
  dtype type_;
  dtype real_;
  const std::byte* x_;
  std::byte* y_;
  const std::byte* weight_ = nullptr;
  const std::byte* bias_ = nullptr;
  std::byte* summaries_ = nullptr;
  run_conversion widen_{real_, type_};
  run_conversion narrow_{type_, real_};
  host::line_loops loops_ = INGOT_FOR_THIS_CPU(host, find_line_loops)(how_.kind, real_);
};

}  // namespace

void run_on_cpu(const array& x, const array& y, const extents& shape, const layer& how) {
  cpu_lines(x, y, shape, how).run();
}

}  // namespace ingot::detail::lines
