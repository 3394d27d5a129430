#include <cmath>

#include "core/fail.hpp"
#include "fusion/pending.hpp"
#include "ingot/random.hpp"

namespace ingot::random {

using namespace detail;

namespace {

/// Raw bits for an integer type, normals for a floating-point one.
array draw(const char* operation, const dims& shape, dtype type, device where, std::uint64_t seed,
           std::uint64_t substream, std::uint64_t& offset) {
  const constant stream[] = {{{seed, substream}}, {{offset, 0}}};
  array values = make_generator(operation, opcode::draw, shape, type, where, stream);
  offset += (values.size() * itemsize(type) + 15) / 16;
  return values;
}

void require_floating(const char* operation, dtype type) {
  if (!is_floating(type)) fail<type_error>(operation, "{} is not a real floating-point type", type);
}

int significand_bits(dtype type) {
  if (type == float16) return 11;
  if (type == bfloat16) return 8;
  return type == float32 ? 24 : 53;
}

}  // namespace

array generator::bits(const dims& shape, dtype type, device where) {
  if (type != uint32 && type != uint64) fail<type_error>("bits", "{} is neither uint32 nor uint64", type);
  return draw("bits", shape, type, where, seed_, substream_, offset_);
}

array generator::uniform(const dims& shape, dtype type, device where) {
  require_floating("uniform", type);
  const dtype word = type == float64 ? uint64 : uint32;
  // No more bits than the type holds, so that nothing rounds up to 1.
  const int kept = significand_bits(type);
  array top = draw("uniform", shape, word, where, seed_, substream_, offset_) >> (8 * itemsize(word) - kept);
  // Signed integers convert faster.
  array values = std::move(top).astype(word == uint64 ? int64 : int32).astype(arithmetic_type(type)) *
                 std::ldexp(1.0, -kept);
  return values.dtype() == type ? values : std::move(values).astype(type);
}

array generator::normal(const dims& shape, dtype type, device where) {
  require_floating("normal", type);
  array values = draw("normal", shape, arithmetic_type(type), where, seed_, substream_, offset_);
  return values.dtype() == type ? values : std::move(values).astype(type);
}

}  // namespace ingot::random
