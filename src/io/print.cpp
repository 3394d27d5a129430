#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ingot/io.hpp"
#include "ingot/views.hpp"
#include "io/element_text.hpp"

namespace ingot {
namespace {

constexpr std::int64_t most_unsummarised = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::int64_t most_shown = 100'000;
constexpr std::size_t line_width = 75;

/// What is printed of one axis: its first `head` items and its last `tail`, which is 0 or `head`.
struct shown_part {
  std::int64_t head = 0;
  std::int64_t tail = 0;
  bool has_gap = false;
};

std::vector<shown_part> choose_parts(const array& x) {
  std::vector<shown_part> parts(static_cast<std::size_t>(x.ndim()));
  std::int64_t count = 1;
  for (int axis = x.ndim() - 1; axis >= 0; --axis) {
    const std::int64_t length = x.shape(axis);
    shown_part part{length, 0, false};
    if (x.size() > most_unsummarised && length > 2 * edge_items) part = {edge_items, edge_items, true};
    // With many axes, even the edges are too many.
    if (count * (part.head + part.tail) > most_shown) part = {1, 0, true};
    count *= part.head + part.tail;
    parts[static_cast<std::size_t>(axis)] = part;
  }
  return parts;
}

/// One view of all the printed elements, so that they alone leave the device, in one transfer.
array shown_elements(const array& x, const std::vector<shown_part>& parts) {
  dims shape;
  dims strides;
  const auto add_axis = [&](std::int64_t length, std::int64_t stride) {
    if (length == 1) return;  // keeps the rank within the limit
    shape.push_back(length);
    strides.push_back(stride);
  };
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const shown_part& part = parts[static_cast<std::size_t>(axis)];
    const std::int64_t stride = x.strides()[axis];
    if (part.tail > 0) add_axis(2, (x.shape(axis) - part.tail) * stride);
    add_axis(part.head, stride);
  }
  return as_strided(x, shape, strides);
}

/// Sets words out in nested brackets.
class bracket_writer {
 public:
  bracket_writer(std::vector<shown_part> parts, std::vector<std::string> words)
      : parts_(std::move(parts)), words_(std::move(words)) {}

  std::string write() && {
    write_axis(0);
    return std::move(text_);
  }

 private:
  void write_axis(std::size_t axis) {  // NOLINT(misc-no-recursion): at most max_rank deep
    const shown_part& part = parts_[axis];
    const std::size_t axes_below = parts_.size() - axis - 1;
    text_ += '[';
    for (std::int64_t item = 0; item < part.head + part.tail + (part.has_gap ? 1 : 0); ++item) {
      const bool is_gap = item == part.head;
      if (axes_below == 0) {
        const std::string_view word = is_gap ? gap : std::string_view(words_[next_word_++]);
        if (item > 0) make_room_for(word);
        text_ += word;
        continue;
      }
      if (item > 0) start_line(axes_below, axis + 1);
      if (is_gap) {
        text_ += gap;
      } else {
        write_axis(axis + 1);
      }
    }
    text_ += ']';
  }

  void make_room_for(std::string_view word) {
    const std::size_t brackets = parts_.size();
    text_ += ' ';
    if (text_.size() - line_start_ + word.size() + brackets <= line_width) return;
    text_.erase(text_.find_last_not_of(' ') + 1);
    start_line(1, brackets);
  }

  void start_line(std::size_t newlines, std::size_t indent) {
    text_.append(newlines, '\n');
    line_start_ = text_.size();
    text_.append(indent, ' ');
  }

  static constexpr std::string_view gap = "...";

  std::vector<shown_part> parts_;
  std::vector<std::string> words_;
  std::size_t next_word_ = 0;
  std::string text_;
  std::size_t line_start_ = 0;
};

}  // namespace

std::string to_string(const array& x) {
  if (x.size() == 0) return "[]";
  if (x.ndim() == 0) return detail::lone_element(x);
  const std::vector<shown_part> parts = choose_parts(x);
  return bracket_writer(parts, detail::aligned_elements(shown_elements(x, parts))).write();
}

std::ostream& operator<<(std::ostream& out, const array& x) { return out << to_string(x); }

}  // namespace ingot
