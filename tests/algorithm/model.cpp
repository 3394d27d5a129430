#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

std::int64_t inner_count(const ig::dims& shape, int axis) {
  return element_count({shape.begin() + axis + 1, shape.end()});
}
std::int64_t outer_count(const ig::dims& shape, int axis) {
  return element_count({shape.begin(), shape.begin() + axis});
}

integers positions_for(const ig::dims& shape, int axis, std::int64_t entries,
                       const std::function<std::int64_t(std::int64_t entry, std::int64_t place)>& index_at) {
  const std::int64_t inner = inner_count(shape, axis);
  integers result;
  for (std::int64_t place = 0; place < outer_count(shape, axis) * entries * inner; ++place) {
    const std::int64_t index = (index_at(place / inner % entries, place) + shape[axis]) % shape[axis];
    result.push_back((place / inner / entries * shape[axis] + index) * inner + place % inner);
  }
  return result;
}

}  // namespace

integers draw_integers(std::int64_t count, std::int64_t low, std::int64_t high, std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  integers values(count);
  for (std::int64_t& value : values) value = low + static_cast<std::int64_t>(bits() % (high - low));
  return values;
}

host_array host_of(const integers& values, ig::dtype type, const ig::dims& shape) {
  return tabulate(type, shape, [&](std::int64_t i) { return static_cast<long double>(values[i]); });
}

integers integers_of(const ig::array& x) { return x.to_vector<std::int64_t>(); }

number joined(ig::combine how, ig::dtype type, number a, number b) {
  if (how == ig::combine::min) return is_nan(a) || a.real() < b.real() ? a : b;
  if (how == ig::combine::max) return is_nan(a) || a.real() > b.real() ? a : b;
  if (is_inexact(type)) return how == ig::combine::sum ? a + b : a * b;
  const auto x = static_cast<std::uint64_t>(integer_of(a));
  const auto y = static_cast<std::uint64_t>(integer_of(b));
  return wrap_to(type, how == ig::combine::sum ? x + y : x * y);
}

host_array scanned(const host_array& x, ig::combine how, int axis, ig::dtype type, number initial,
                   bool exclusive, bool include_initial) {
  const std::int64_t inner = inner_count(x.shape, axis);
  const std::int64_t length = x.shape[axis];
  host_array result{type, x.shape, {}};
  result.shape[axis] += include_initial;
  result.values.resize(element_count(result.shape));
  for (std::int64_t line = 0; line < outer_count(x.shape, axis) * inner; ++line) {
    number total = initial;
    for (std::int64_t k = 0; k < result.shape[axis]; ++k) {
      const number before = total;
      if (k < length)
        total = joined(how, type, total,
                       convert(x.values[(line / inner * length + k) * inner + line % inner], x.type, type));
      result.values[(line / inner * result.shape[axis] + k) * inner + line % inner] =
          exclusive || include_initial ? before : total;
    }
  }
  return result;
}

integers taken(const ig::dims& shape, int axis, const integers& indices) {
  return positions_for(shape, axis, std::ssize(indices),
                       [&](std::int64_t entry, std::int64_t) { return indices[entry]; });
}

integers taken_along(const ig::dims& shape, int axis, const integers& indices) {
  return positions_for(shape, axis, std::ssize(indices) * shape[axis] / element_count(shape),
                       [&](std::int64_t, std::int64_t place) { return indices[place]; });
}

host_array picked(const host_array& x, const integers& positions, const ig::dims& shape) {
  host_array result{x.type, shape, {}};
  for (const std::int64_t position : positions) result.values.push_back(x.values[position]);
  return result;
}

}  // namespace ingot_test::algorithm
