#include <fmt/os.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "bench/harness/workload.hpp"

// Matrix Market files of order 10^6, in the page cache. Their values have all 17 digits.
namespace bench {
namespace {

namespace sp = ig::sparse;

constexpr std::int64_t order = 1'000'000;
/// Enough real entries for 200 MB.
constexpr std::int64_t many = 6'200'000;

struct scratch_file {
  ~scratch_file() { ::unlink(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / fmt::format("ingot-bench-{}.mtx", ::getpid());
};

struct contents {
  std::int64_t entries = many / 2;
  std::string field = "real";
  bool symmetric = false;
  /// Otherwise the entries come by columns, as in the public collections.
  bool shuffled = false;
};

/// Returns the sum of the matrix's real parts.
double make_file(const std::string& path, const contents& wanted) {
  std::mt19937_64 engine(1);
  std::uniform_int_distribution<std::int64_t> index(1, order);
  std::uniform_real_distribution<double> value(1, 10);
  auto file = fmt::output_file(path);
  file.print("%%MatrixMarket matrix coordinate {0} {1}\n{2} {2} {3}\n", wanted.field,
             wanted.symmetric ? "symmetric" : "general", order, wanted.entries);
  double total = 0;
  for (std::int64_t entry = 0; entry < wanted.entries; ++entry) {
    std::int64_t row = index(engine);
    std::int64_t col = wanted.shuffled ? index(engine) : 1 + entry * order / wanted.entries;
    if (wanted.symmetric && row < col) std::swap(row, col);
    const double real = wanted.field == "pattern" ? 1 : value(engine);
    total += wanted.symmetric && row != col ? 2 * real : real;
    if (wanted.field == "pattern") file.print("{} {}\n", row, col);
    if (wanted.field == "real") file.print("{} {} {}\n", row, col, real);
    if (wanted.field == "complex") file.print("{} {} {} {}\n", row, col, real, value(engine));
  }
  return total;
}

ig::array times_ones(const sp::matrix& a) { return ig::matmul(a, ig::ones({order}, a.dtype())); }

void expect_total(const ig::array& x, double total) {
  expect_near(ig::real(ig::sum(x)).item<double>(), total, 1e-11);
}

figure read(const contents& wanted, bool then_use = false) {
  const scratch_file file;
  const double total = make_file(file.path, wanted);
  const double seconds = median_seconds([&] {
    const sp::matrix a = sp::read(file.path);
    if (then_use) ig::eval(times_ones(a));
  });
  expect_total(times_ones(sp::read(file.path)), total);
  return {.value = seconds, .bytes = static_cast<std::int64_t>(std::filesystem::file_size(file.path))};
}

figure read_dense() {
  const scratch_file file;
  const ig::array x = ig::eval(1 + 9 * uniform({2000, 2000}, ig::float64));
  sp::write(file.path, x);
  return measure({.reads = {},
                  .call = [&] { return sp::read_dense(file.path); },
                  .check = [&](const ig::array& y) { expect_total(y != x, 0); }});
}

figure write() {
  const scratch_file file;
  const double total = make_file(file.path, {});
  const sp::matrix a = sp::read(file.path);
  const double seconds = median_seconds([&] { sp::write(file.path, a); });
  expect_total(times_ones(sp::read(file.path)), total);
  return {.value = seconds};
}

const cases market{
    {"C7.read", [] { return read({.entries = many}); }},
    {"C7.use", [] { return read({.entries = many}, true); }},
    {"shapes.file.shuffled", [] { return read({.shuffled = true}); }},
    {"shapes.file.pattern", [] { return read({.field = "pattern", .symmetric = true}); }},
    {"shapes.file.complex", [] { return read({.field = "complex"}); }},
    {"shapes.file.dense", read_dense},
    {"shapes.file.write", write},
};

}  // namespace
}  // namespace bench
