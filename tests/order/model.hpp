#pragma once

#include "support/test.hpp"

// Inputs for sorting, and the order that std::stable_sort gives them.
namespace ingot_test::order {

using positions_list = std::vector<std::int64_t>;

enum class pattern : std::uint8_t {
  any_bits,  ///< Floats of every size, and NaNs of many kinds.
  spread,    ///< Ordinary numbers, with few ties.
  tied,      ///< A few values: the ends of the range, both zeros and several NaNs.
  two_valued,
  constant,
  rising,
  falling,
  /// Wherever a selection looks for its sample, the value is unlike the rest.
  low_sample,
  high_sample,
};

inline constexpr pattern all_patterns[] = {pattern::any_bits,   pattern::spread,     pattern::tied,
                                           pattern::two_valued, pattern::constant,   pattern::rising,
                                           pattern::falling,    pattern::low_sample, pattern::high_sample};

std::vector<ig::dtype> ordered_types();

/// Seeded values on the default device.
ig::array patterned(pattern kind, ig::dtype type, const ig::dims& shape);

/// The first `kept` positions of each row along the last axis, in stable order with NaN last.
positions_list stable_order(const ig::array& x, bool descending, std::int64_t kept);

/// Each row of `actual` holds, bit for bit, the elements at these positions in that row of `source`.
testing::AssertionResult gathered(const ig::array& actual, const ig::array& source,
                                  const positions_list& order);

/// `actual` is int64 and holds these positions.
testing::AssertionResult lists(const ig::array& actual, const positions_list& order);

std::string label(const ig::array& x, pattern kind);

}  // namespace ingot_test::order
