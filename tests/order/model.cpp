#include "model.hpp"

#include <cstring>
#include <numeric>

#include "algorithm/order/kernel/arguments.hpp"

namespace ingot_test::order {
namespace {

std::string bytes_of(const ig::array& x) {
  if (x.size() == 0) return {};
  const ig::array local = x.to(ig::cpu);
  return {static_cast<const char*>(local.data<const void>()),
          static_cast<std::size_t>(x.size() * ig::itemsize(x.dtype()))};
}

ig::array from_bits(pattern kind, ig::dtype type, const ig::dims& shape) {
  const int width = ig::itemsize(ig::real_type(type));
  const std::uint64_t sign = std::uint64_t{1} << (8 * width - 1);
  const std::uint64_t few[] = {
      0, sign, 1, sign + 1, sign - 1, sign - 2, ~std::uint64_t{0}, ~std::uint64_t{2}, sign / 2};
  std::mt19937_64 engine(element_count(shape));
  std::string bytes(element_count(shape) * ig::itemsize(type), '\0');
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::uint64_t bits = kind == pattern::tied ? few[engine() % std::size(few)] : engine();
    if (type == ig::boolean) bits %= 2;
    std::memcpy(&bytes[at], &bits, width);
  }
  return ig::detail::from_host(bytes.data(), shape, type, {}, ig::default_device());
}

/// Writes `value` where either device would sample the row.
void mislead(double* row, std::int64_t length, double value) {
  for (const std::int64_t count : {length / 64, std::int64_t{256}, std::int64_t{512}, std::int64_t{1024}}) {
    for (std::int64_t i = 0; i < count; ++i)
      row[ig::kernel::order::sample_position(i, length / count)] = value;
  }
}

}  // namespace

std::vector<ig::dtype> ordered_types() {
  return types_where([](ig::dtype type) { return !ig::is_complex(type); });
}

ig::array patterned(pattern kind, ig::dtype type, const ig::dims& shape) {
  if (kind == pattern::any_bits || kind == pattern::tied) return from_bits(kind, type, shape);
  std::mt19937_64 engine(element_count(shape));
  const bool misleads = kind == pattern::low_sample || kind == pattern::high_sample;
  std::vector<double> values(element_count(shape), 7);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (kind == pattern::spread || misleads)
      values[i] = std::ldexp(static_cast<double>(engine() >> 11), -38) - 10000;
    if (kind == pattern::two_valued) values[i] = i % 2 == 0 ? 1 : 100;
    if (kind == pattern::rising) values[i] = static_cast<double>(i);
    if (kind == pattern::falling) values[i] = static_cast<double>(values.size() - i);
  }
  if (misleads) mislead(values.data(), shape.back(), kind == pattern::low_sample ? -20000 : 30000);
  return ig::reshape(ig::asarray(values, type, ig::cpu), shape).to(ig::default_device());
}

positions_list stable_order(const ig::array& x, bool descending, std::int64_t kept) {
  std::vector<long double> values;
  for (const number value : download(x).values) values.push_back(descending ? -value.real() : value.real());
  positions_list order;
  positions_list row(x.shape(-1));
  for (const long double* first = values.data(); first < values.data() + values.size(); first += row.size()) {
    std::iota(row.begin(), row.end(), 0);
    std::stable_sort(row.data(), row.data() + row.size(), [first](std::int64_t a, std::int64_t b) {
      return first[a] < first[b] || (__builtin_isnan(first[b]) && !__builtin_isnan(first[a]));
    });
    order.insert(order.end(), row.begin(), row.begin() + kept);
  }
  return order;
}

testing::AssertionResult gathered(const ig::array& actual, const ig::array& source,
                                  const positions_list& order) {
  if (actual.dtype() != source.dtype() || actual.size() != std::ssize(order)) {
    return testing::AssertionFailure() << "the result is " << actual.dtype() << actual.shape();
  }
  const std::string got = bytes_of(actual);
  const std::string from = bytes_of(source);
  const int width = ig::itemsize(source.dtype());
  const std::int64_t kept = actual.shape(-1);
  const std::int64_t length = source.shape(-1);
  for (std::int64_t i = 0; i < std::ssize(order); ++i) {
    if (std::memcmp(&got[i * width], &from[(i / kept * length + order[i]) * width], width) != 0) {
      return testing::AssertionFailure() << "element " << i << " is not the one from " << order[i];
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult lists(const ig::array& actual, const positions_list& order) {
  if (actual.dtype() != ig::int64 || actual.size() != std::ssize(order)) {
    return testing::AssertionFailure() << "the positions are " << actual.dtype() << actual.shape();
  }
  const positions_list got = actual.to_vector<std::int64_t>();
  const auto [wrong, right] = std::mismatch(got.begin(), got.end(), order.begin());
  if (wrong == got.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "position " << wrong - got.begin() << " is " << *wrong << ", not "
                                     << *right;
}

std::string label(const ig::array& x, pattern kind) {
  return to_string(x.dtype()) + to_string(x.shape()) + " in pattern " +
         std::to_string(static_cast<int>(kind));
}

}  // namespace ingot_test::order
