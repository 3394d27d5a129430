#include <bit>

#include "core/fail.hpp"
#include "fusion/exact.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/random.hpp"
#include "parallel/failure_flag.hpp"
#include "random/checks.hpp"
#include "random/transforms.hpp"

namespace ingot::random {

using namespace detail;

namespace {

/// Counts stay well inside the integers that float64 holds.
constexpr double max_poisson_mean = 1e15;

int128 bound(const char* operation, const scalar& number) {
  if (!is_integer(number.type())) fail<type_error>(operation, "the bounds must be integers");
  return exact(number);
}

/// last - first, once both are known to be in order and in the type.
std::uint64_t checked_span(const char* operation, int128 first, int128 last, dtype type) {
  if (!is_integer(type)) fail<type_error>(operation, "{} is not an integer type", type);
  if (first > last) fail<value_error>(operation, "no integer lies from {} to {}", first, last);
  if (!fits(from_exact(first), type) || !fits(from_exact(last), type)) {
    fail<value_error>(operation, "{} does not hold every integer from {} to {}", type, first, last);
  }
  return static_cast<std::uint64_t>(last - first);
}

void require_within(const char* operation, const char* name, double value, double limit) {
  if (value >= 0 && value <= limit) return;
  fail<value_error>(operation, "the {} {} is not in [0, {:g}]", name, value, limit);
}

void require_within(const char* operation, const char* name, const array& values, double limit) {
  require_checkable(operation, values);
  // One wait for the device; the extremes take two, and only the message needs them.
  const array wide = values.astype(float64);
  if (holds_everywhere(wide >= 0 && wide <= limit)) return;
  const auto [least, greatest] = checked_extremes(operation, values);
  require_within(operation, name, least, limit);
  require_within(operation, name, greatest, limit);
}

array sample(const char* operation, opcode op, dtype type, operand a, operand b, operand c) {
  operand* const operands[] = {&a, &b, &c};
  return make_pending(operation, {op, type, type}, operands);
}

}  // namespace

array generator::below(const char* operation, operand range, const dims& shape, device where) {
  // Under 2^32, hardly a word is rejected and the position is salt enough.
  const bool narrow = range.is_number() && exact(range.number()) >> 32 == 0;
  array first_try = words(operation, shape, uint64, where);
  array salt = narrow ? positions(operation, shape, where) : words(operation, shape, uint64, where);
  return sample(operation, opcode::sample_below, uint64, std::move(first_try), std::move(range),
                std::move(salt));
}

array generator::integers_from(const char* operation, scalar low, std::uint64_t span, const dims& shape,
                               dtype type, device where) {
  array values;
  if ((span & (span + 1)) == 0) {
    // A power of two takes whole bits, and rejects nothing.
    const dtype word = span >> 32 == 0 ? uint32 : uint64;
    values = words(operation, shape, word, where) >> (8 * itemsize(word) - std::bit_width(span));
  } else {
    values = below(operation, span + 1, shape, where);
  }
  // The conversion and the sum may each wrap, and then cancel.
  values = as_type(std::move(values), type);
  return low.integer() == 0 ? std::move(values) : std::move(values) + low;
}

array generator::integers(scalar low, scalar high, const dims& shape, dtype type, device where) {
  const char* const name = "integers";
  return integers_from(name, low, checked_span(name, bound(name, low), bound(name, high) - 1, type), shape,
                       type, where);
}

array generator::integers_inclusive(scalar low, scalar high, const dims& shape, dtype type, device where) {
  const char* const name = "integers_inclusive";
  return integers_from(name, low, checked_span(name, bound(name, low), bound(name, high), type), shape, type,
                       where);
}

// With 53 bits a draw, so that rare events keep their probability.
array generator::bernoulli(double p, const dims& shape, device where) {
  require_within("bernoulli", "probability", p, 1);
  return unit_interval(words("bernoulli", shape, uint64, where), float64) < p;
}

array generator::bernoulli(const array& p) {
  require_within("bernoulli", "probability", p, 1);
  return unit_interval(words("bernoulli", p.shape(), uint64, p.device()), float64) < p;
}

array generator::poisson_counts(operand mean, const dims& shape, device where) {
  const array key = words("poisson", shape, uint64, where);
  return sample("poisson", opcode::sample_poisson, float64, std::move(mean), (key >> 32).astype(uint32),
                key.astype(uint32))
      .astype(int64);
}

array generator::poisson(double mean, const dims& shape, device where) {
  require_within("poisson", "mean", mean, max_poisson_mean);
  return poisson_counts(mean, shape, where);
}

array generator::poisson(const array& means) {
  require_within("poisson", "mean", means, max_poisson_mean);
  return poisson_counts(means, means.shape(), means.device());
}

}  // namespace ingot::random
