#pragma once

#include <cstdint>
#include <vector>

namespace ingot::detail::fourier {

/// Whether n has no prime factor above `limit`.
bool is_smooth(std::int64_t n, int limit);

/// Whether n has a prime factor so large that its transform is best done as a convolution.
inline bool is_awkward(std::int64_t n) { return !is_smooth(n, 127); }

/// The least length from `target` up that is a power of two times 1, 3, 5 or 7. They are few, so that many
/// sizes of problem share a kernel.
std::int64_t padded_length(std::int64_t target);

/// The divisors of a length that is not awkward, in no order.
std::vector<std::int64_t> divisors_of(std::int64_t n);

}  // namespace ingot::detail::fourier
