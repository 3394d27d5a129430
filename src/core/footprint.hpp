#pragma once

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <span>

namespace ingot::detail {

/// The bytes that a strided layout may touch: runs of one length, which start a multiple of a period apart.
class footprint {
 public:
  footprint(const void* address, std::int64_t element_bytes, std::span<const std::int64_t> lengths,
            const std::int64_t* strides)
      : first_(reinterpret_cast<std::intptr_t>(address)), end_(first_ + element_bytes), run_(element_bytes) {
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      if (lengths[axis] == 1) continue;
      const std::int64_t distance = (lengths[axis] - 1) * strides[axis] * element_bytes;
      (distance < 0 ? first_ : end_) += distance;
      if (std::abs(strides[axis]) == 1) {
        run_ += std::abs(distance);
      } else {
        period_ = std::gcd(period_, strides[axis] * element_bytes);
      }
    }
  }

  /// False only if they are certainly apart, as two halves, interleaved elements or column blocks are.
  bool may_overlap(const footprint& other) const {
    if (end_ <= other.first_ || other.end_ <= first_) return false;
    const std::int64_t period = std::gcd(period_, other.period_);
    if (period == 0) return true;
    const std::int64_t gap = ((other.first_ - first_) % period + period) % period;
    return gap < run_ || gap + other.run_ > period;
  }

 private:
  std::intptr_t first_;
  std::intptr_t end_;
  std::int64_t run_;
  std::int64_t period_ = 0;
};

}  // namespace ingot::detail
