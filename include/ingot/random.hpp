#pragma once

#include <cstdint>

#include "ingot/array.hpp"

namespace ingot::random {

struct generator_options {
  /// Generators with one seed and different substreams are independent.
  std::uint64_t substream = 0;
  /// Where to start, in blocks of 128 bits.
  std::uint64_t offset = 0;
};

/// Philox4x32-10. A draw is a pending array that fuses with what uses it. Its values depend on the seed,
/// substream, offset and element index alone. Use a generator from one thread at a time.
class INGOT_API generator {
 public:
  explicit generator(std::uint64_t seed, const generator_options& options = {})
      : seed_(seed), substream_(options.substream), offset_(options.offset) {}

  /// The raw output, as uint32 or uint64.
  array bits(const dims& shape, dtype type = uint32, device where = default_device());
  /// Uniform in [0, 1), in a real floating-point type.
  array uniform(const dims& shape, dtype type = float64, device where = default_device());
  /// Standard normal, in a real floating-point type.
  array normal(const dims& shape, dtype type = float64, device where = default_device());

  /// The next unused block. Each draw starts on a fresh one.
  std::uint64_t offset() const { return offset_; }
  void set_offset(std::uint64_t offset) { offset_ = offset; }

 private:
  std::uint64_t seed_;
  std::uint64_t substream_;
  std::uint64_t offset_;
};

}  // namespace ingot::random
