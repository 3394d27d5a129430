#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <iosfwd>
#include <vector>

#include "support/compare.hpp"
#include "support/host_array.hpp"

namespace ingot_test {

enum class layout : std::uint8_t {
  contiguous,
  transposed,  ///< Column-major.
  reversed,    ///< Every stride negative.
  offset,      ///< A misaligned first element, and a gap after each row.
  stepped,     ///< Every other element.
  broadcast,   ///< Stride 0 along the first axis.
  empty,       ///< Length 0 along the first axis.
  scalar,      ///< Rank 0.
};

/// Those that keep the shape and can be written.
inline constexpr layout writable_layouts[] = {layout::contiguous, layout::transposed, layout::reversed,
                                              layout::offset, layout::stepped};
inline constexpr layout all_layouts[] = {layout::contiguous, layout::transposed, layout::reversed,
                                         layout::offset,     layout::stepped,    layout::broadcast,
                                         layout::empty,      layout::scalar};

std::ostream& operator<<(std::ostream& out, layout how);

/// `shape`, unless the layout is empty or scalar.
ig::dims shape_in(layout how, ig::dims shape);

/// Values on the default device in a given layout, with guard bands before, after and between them.
class guarded_array {
 public:
  /// In the broadcast layout, the last slice along the first axis stands for all.
  guarded_array(const host_array& values, layout how);

  const ig::array& view() const { return view_; }
  ig::array& view() { return view_; }
  /// What the view held at the start.
  const host_array& initial() const { return initial_; }

  /// The view holds `expected` and every guard is as it was. It reads the memory with no kernel.
  testing::AssertionResult holds(const host_array& expected, tolerance within = {}) const;
  testing::AssertionResult unchanged() const { return holds(initial_); }

 private:
  host_array gather(const host_array& memory) const;

  std::vector<std::int64_t> positions_;
  host_array initial_;
  ig::array memory_;
  ig::array view_;
};

}  // namespace ingot_test
