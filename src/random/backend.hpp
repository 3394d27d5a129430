#pragma once

#include <cstdint>

#include "core/module.hpp"
#include "core/queue.hpp"
#include "ingot/random.hpp"

namespace ingot::detail {

/// A stretch of an engine's output, in 32-bit words.
struct word_range {
  random::engine engine;
  std::uint64_t seed;
  std::uint64_t first;
  std::int64_t count;
};

/// The engines other than Philox, on either device.
class INGOT_API random_backend : public backend {
 public:
  virtual void generate(const char* operation, queue& stream, const word_range& range,
                        std::uint32_t* out) = 0;
};

}  // namespace ingot::detail
