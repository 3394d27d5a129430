#include "support/samples.hpp"

#include <random>

namespace ingot_test {
namespace {

long double draw_part(ig::dtype type, domain from, std::mt19937_64& engine) {
  const std::uint64_t bits = engine();
  const long double fraction = static_cast<long double>(bits) * 0x1p-64L;
  if (type == ig::boolean) return from == domain::positive || bits % 2 == 0 ? 1 : 0;
  if (from == domain::positive) return ig::is_integer(type) ? 1 + 4 * fraction : 0.125L + 3.875L * fraction;
  if (from == domain::small) return static_cast<int>(bits % 7) - 3;
  if (!ig::is_integer(type)) return 8 * fraction - 4;
  return wrap_to(type, engine() % 2 == 0 ? __int128{bits} : __int128{bits % 16} - 5).real();
}

}  // namespace

host_array sample(ig::dtype type, const ig::dims& shape, std::uint64_t seed, domain from) {
  std::mt19937_64 engine(seed);
  return tabulate(type, shape, [&](std::int64_t) {
    return number{draw_part(type, from, engine), ig::is_complex(type) ? draw_part(type, from, engine) : 0};
  });
}

host_array special_values(ig::dtype type) {
  const auto [lowest, highest, epsilon, tiniest] = limits_of(type);
  numbers values = {0, 1, -1, 2, -3, 7, lowest, highest};
  if (is_inexact(type)) {
    values.insert(values.end(), {-0.0, 0.5, -2.5, 1 + epsilon, tiniest, -tiniest, tiniest / epsilon, infinity,
                                 -infinity, quiet_nan});
  } else {
    const long double width = 8 * ig::itemsize(type);
    values.insert(values.end(), {lowest + 1, highest - 1, width - 1, width, width + 1});
  }
  if (ig::is_complex(type)) values.insert(values.end(), {{0, 1}, {1, -1}, {1, infinity}, {0, quiet_nan}});
  return tabulate(type, {values.size()}, [&](std::int64_t i) { return values[i]; });
}

host_array counting(const ig::dims& shape, ig::dtype type) {
  return tabulate(type, shape, [&](std::int64_t i) { return convert(i, ig::int64, type); });
}

std::vector<ig::dtype> types_where(bool (*wanted)(ig::dtype)) {
  std::vector<ig::dtype> types;
  for (const ig::dtype type : ig::all_dtypes) {
    if (wanted(type)) types.push_back(type);
  }
  return types;
}

}  // namespace ingot_test
