#include <algorithm>

#include "distributed/mpi/rank_grid.hpp"
#include "distributed/mpi/scalapack.hpp"

// ScaLAPACK's copy buffers a rectangle that reaches back to the start of its first block, counts those bytes
// in 32 bits, and stops the program past that. So it gets pieces that are small, and that start near a
// block's edge.
namespace ingot::detail::distributed {
namespace {

constexpr std::int64_t most_buffered = 1 << 26;
constexpr std::int64_t widest_piece = 1 << 14;
/// A piece of a longer block is described as a matrix of its own.
constexpr int longest_kept_block = 1024;

/// The rows (0) or the columns (1) of an operand.
class axis_of {
 public:
  axis_of(operand& x, int axis)
      : first_(axis == 0 ? x.row : x.column),
        length_(x.descriptor[2 + axis]),
        block_(x.descriptor[4 + axis]),
        source_(x.descriptor[6 + axis]) {}

  bool has_long_blocks() const { return block_ > longest_kept_block; }
  /// How far the buffer reaches back.
  std::int64_t lead() const { return has_long_blocks() ? 0 : offset(); }
  std::int64_t longest_piece() const { return has_long_blocks() ? block_ - offset() : INT32_MAX; }

  /// Narrows the axis to a piece in one block. Returns where that starts in this place's memory.
  std::int64_t narrow(std::int64_t length, int place, int places) const {
    if (!has_long_blocks()) return 0;
    const int number = (first_ - 1) / block_;
    const std::int64_t start = std::int64_t{number / places} * block_ + offset();
    source_ = (source_ + number) % places;
    first_ = 1;
    length_ = block_ = static_cast<int>(length);
    return source_ == place ? start : 0;
  }

 private:
  int offset() const { return (first_ - 1) % block_; }

  int& first_;
  int& length_;
  int& block_;
  int& source_;
};

}  // namespace

void rank_grid::move(dtype type, const region& shape, const operand& to, const operand& from) const {
  constexpr int leading = 8;
  for (std::int64_t column = 0, width = 0; column < shape.columns; column += width) {
    for (std::int64_t row = 0, height = 0; row < shape.rows; row += height) {
      operand ends[] = {shifted(to, row, column), shifted(from, row, column)};
      width = std::min(shape.columns - column, widest_piece);
      for (operand& x : ends) width = std::min(width, axis_of(x, 1).longest_piece());
      height = shape.rows - row;
      for (operand& x : ends) {
        const std::int64_t room = most_buffered / (axis_of(x, 1).lead() + width) - axis_of(x, 0).lead();
        height = std::min({height, room, axis_of(x, 0).longest_piece()});
      }
      for (operand& x : ends) {
        const std::int64_t start =
            axis_of(x, 0).narrow(height, places[0].row, rows) +
            axis_of(x, 1).narrow(width, places[0].column, columns) * x.descriptor[leading];
        x.values = static_cast<std::byte*>(x.values) + start * itemsize(type);
      }
      const int sides[] = {static_cast<int>(height), static_cast<int>(width)};
      INGOT_SCALAPACK(type, gemr2d)
      (sides, sides + 1, INGOT_OPERAND(ends[1]), INGOT_OPERAND(ends[0]), &context_);
    }
  }
}

}  // namespace ingot::detail::distributed
