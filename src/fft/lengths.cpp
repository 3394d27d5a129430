#include "fft/lengths.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/fft.hpp"

namespace ingot::detail::fourier {
namespace {

/// The least of odd, 2 odd, 4 odd, ... that is at least `target`.
std::int64_t doubled_up_to(std::int64_t odd, std::int64_t target) {
  return odd * static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(divide_up(target, odd)));
}

}  // namespace

bool is_smooth(std::int64_t n, int limit) {
  n >>= std::countr_zero<std::uint64_t>(n);
  for (int factor = 3; factor <= limit && n > 1; factor += 2) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

std::int64_t padded_length(std::int64_t target) {
  return std::min({doubled_up_to(1, target), doubled_up_to(3, target), doubled_up_to(5, target),
                   doubled_up_to(7, target)});
}

std::vector<std::int64_t> divisors_of(std::int64_t n) {
  std::vector<std::int64_t> found{1};
  for (std::int64_t prime = 2; n > 1; ++prime) {
    const std::size_t known = found.size();
    for (std::int64_t power = prime; n % prime == 0; n /= prime, power *= prime) {
      for (std::size_t i = 0; i < known; ++i) found.push_back(found[i] * power);
    }
  }
  return found;
}

}  // namespace ingot::detail::fourier

std::int64_t ingot::fft::next_fast_len(std::int64_t target) {
  if (target < 0 || target > std::int64_t{1} << 59)
    detail::fail<value_error>("next_fast_len", "the length must be from 0 to 2^59, not {}", target);
  if (target == 0) return 0;
  std::int64_t best = detail::fourier::doubled_up_to(1, target);
  for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
    for (std::int64_t fives = sevens; fives < best; fives *= 5) {
      for (std::int64_t odd = fives; odd < best; odd *= 3)
        best = std::min(best, detail::fourier::doubled_up_to(odd, target));
    }
  }
  return best;
}
