#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingot/array.hpp"

namespace ingot::random {

enum class engine : std::uint8_t {
  /// Philox4x32-10. Its draws are pending arrays, which fuse with what uses them.
  philox,
  // These three need cuRAND, on the CPU too, and store their bits before use.
  xorwow,
  mrg32k3a,
  mtgp32,
};

struct generator_options {
  /// Generators with one seed and different substreams are independent. Philox only.
  std::uint64_t substream = 0;
  /// Where to start, in blocks of 128 bits.
  std::uint64_t offset = 0;
  random::engine engine = engine::philox;
};

/// A stream of random numbers. Its values depend on the seed, the options and the element index alone.
/// A copy continues by itself from the same place. Use a generator from one thread at a time.
class INGOT_API generator {
 public:
  explicit generator(std::uint64_t seed, const generator_options& options = {});
  generator(const generator&) = default;
  generator& operator=(const generator&) = default;
  ~generator();

  /// The raw output, as uint32 or uint64.
  array bits(const dims& shape, dtype type = uint32, device where = default_device());

  /// Uniform in [0, 1), in a real floating-point type.
  array uniform(const dims& shape, dtype type = float64, device where = default_device());
  /// Uniform in [low, high), with the bounds rounded to the type.
  array uniform(double low, double high, const dims& shape, dtype type = float64,
                device where = default_device());
  /// Standard normal.
  array normal(const dims& shape, dtype type = float64, device where = default_device());
  array normal(double mean, double deviation, const dims& shape, dtype type = float64,
               device where = default_device());
  /// The exponential of a normal with this mean and deviation.
  array lognormal(double mean, double deviation, const dims& shape, dtype type = float64,
                  device where = default_device());
  /// `scale` is the mean: the reciprocal of the rate.
  array exponential(double scale, const dims& shape, dtype type = float64, device where = default_device());

  /// The next unused block. Each draw starts on a fresh one.
  std::uint64_t offset() const { return offset_; }
  void set_offset(std::uint64_t offset);

 private:
  /// The engine's next output, as uint32 or uint64.
  array words(const char* operation, const dims& shape, dtype type, device where);
  /// Standard normals, as float32 or float64.
  array normals(const char* operation, const dims& shape, dtype type, device where);
  array draw_philox(const char* operation, const dims& shape, dtype type, device where);
  array draw_curand(const char* operation, const dims& shape, dtype type, device where);

  std::uint64_t seed_;
  std::uint64_t substream_;
  std::uint64_t offset_;
  engine engine_;
};

}  // namespace ingot::random
