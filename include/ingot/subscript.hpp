#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

namespace ingot {

/// Python's slice. Write {} or ingot::none for an open end: slice({}, {}, -1) reverses.
struct slice {
  using bound = std::optional<std::int64_t>;

  bound start;
  bound stop;
  std::int64_t step = 1;

  slice() = default;
  explicit slice(bound stop_before) : stop(stop_before) {}
  slice(bound start_at, bound stop_before, std::int64_t step_by = 1)
      : start(start_at), stop(stop_before), step(step_by) {}
};

inline constexpr std::nullopt_t none = std::nullopt;

/// Inserts an axis of length 1.
inline constexpr struct newaxis_t {
} newaxis;

/// Stands for as many whole axes as the other subscripts leave.
inline constexpr struct ellipsis_t {
} ellipsis;

/// One argument of a(...).
struct subscript {
  enum class kind : std::uint8_t { position, range, new_axis, rest };

  kind what;
  std::int64_t position = 0;
  slice range;

  template <class Integer>
  requires(std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>) subscript(Integer at)
      : what(kind::position), position(static_cast<std::int64_t>(at)) {
    // A wrapped size_t is out of range; it must not count from the end.
    if (std::is_unsigned_v<Integer> && position < 0) position = INT64_MAX;
  }
  subscript(const slice& part) : what(kind::range), range(part) {}
  subscript(newaxis_t /*tag*/) : what(kind::new_axis) {}
  subscript(ellipsis_t /*tag*/) : what(kind::rest) {}
};

}  // namespace ingot
